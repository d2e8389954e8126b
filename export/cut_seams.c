#include "export/cut_seams.h"

#include "model/coverage/cut_record.h"

enum {
	LOST_STATE_EVENTS = LOST_SCHEDULING | LOST_CONTEXTS | LOST_CALLS,
	LOST_ALL_EVENTS = LOST_STATE_EVENTS | LOST_ANY,
};

/* The gap ends just before the events of time @first. */
static struct gap gap_until(struct position from, int64_t first)
{
	return (struct gap){ .from = from, .to = position_at_time(first) };
}

/* The gap begins just after the events of time @last, and never ends. */
static struct gap gap_after(int64_t last)
{
	return (struct gap){ .from = position_of_absent_event(last), .to = POSITION_END };
}

/* The gap takes in the events of both times. */
static struct gap gap_around(int64_t first, int64_t last)
{
	return (struct gap){ .from = position_of_absent_event(time_just_before(first)),
			     .to = position_of_absent_event(last) };
}

void cut_add_own_ends(struct trace *trace, uint16_t source, struct coverage *coverage)
{
	struct stream_totals own = trace_source_totals(trace, trace->recording->sources.at[source]);

	coverage_add_gap(coverage, LOST_STATE_EVENTS, CPU_UNKNOWN, gap_until(POSITION_START, own.first_time));
	coverage_add_gap(coverage, LOST_STATE_EVENTS, CPU_UNKNOWN, gap_after(own.last_time));
}

static int by_first_time(const void *left, const void *right)
{
	int64_t a = ((const struct stream_totals *)left)->first_time;
	int64_t b = ((const struct stream_totals *)right)->first_time;

	return COMPARE(a, b);
}

/* Adds the seam as a gap, and a hole at its end that makes a reader forget all that it knew before. */
static void add_seam(struct coverage *merged, struct gap gap, struct time_map times)
{
	int64_t end = time_mapped((struct time_map){ .step = times.step }, gap.to.time);
	bool includes_end = gap.to.stream == NOT_IN_RECORDING;

	coverage_add_gap(merged, LOST_ALL_EVENTS, CPU_UNKNOWN, gap);
	vec_push(merged->holes, (struct hole){ .time = includes_end ? end : time_just_before(end), .kind = HOLE_ALL });
}

static struct gap gap_within(const struct gap *gap, const struct gap *extent)
{
	return (struct gap){ .from = position_before(&gap->from, &extent->from) ? extent->from : gap->from,
			     .to = position_min(gap->to, extent->to) };
}

static void add_own_gaps(struct coverage *merged, const struct coverage *own, const struct gap *extent)
{
	for (size_t cpu = 0; cpu < own->cpus.count; cpu++)
		for (size_t kind = 0; kind < GAP_KIND_COUNT; kind++)
			vec_each(gap, own->cpus.at[cpu].gaps.by_kind[kind].gaps)
				coverage_add_gap(merged, 1U << kind, (uint16_t)cpu, gap_within(gap, extent));
}

void cut_write_seams(const struct event_map *event_map, const struct gap *extent, struct time_map times,
		     struct text *out)
{
	struct trace *trace = event_map->trace;
	SCOPED(coverage) merged = { 0 };
	VEC(struct stream_totals) files = { 0 };

	coverage_cpu(&merged, MAX(trace->recording->cpu_count, 1) - 1);
	vec_each(source, trace->recording->sources) {
		const struct coverage *own = &event_map->sources[(*source)->number];
		struct stream_totals totals = trace_source_totals(trace, *source);
		struct gap own_extent = gap_around(totals.first_time, totals.last_time);

		if (!coverage_has_state_events(own))
			continue;
		vec_push(files, totals);
		merged.has_unrecorded_cpus |= own->has_unrecorded_cpus;
		add_own_gaps(&merged, own, &own_extent);
		/* A file that had a filter lacks events all through, and its own holes are not carried over. */
		if ((*source)->cut_filter)
			add_seam(&merged, own_extent, times);
	}
	vec_sort(files, by_first_time);
	int64_t covered = INT64_MIN;

	/* @covered is the end of the files so far. The next begins either after a pause, or in an overlap. */
	vec_each(file, files) {
		if (file->first_time > covered)
			add_seam(&merged, gap_until(position_of_absent_event(covered), file->first_time), times);
		else
			add_seam(&merged, gap_around(file->first_time, MIN(covered, file->last_time)), times);
		covered = MAX(covered, file->last_time);
	}
	coverage_add_gap(&merged, LOST_ALL_EVENTS, CPU_UNKNOWN, gap_after(covered));
	coverage_sort(&merged);
	cut_record_write(&merged, &merged, &(struct cut_renames){ 0 }, extent, times, out);
	vec_free(files);
}
