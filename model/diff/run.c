#include "model/diff/gathering.h"
#include "model/state/saved_history.h"
#include "model/stats/event_counts.h"

struct measure *run_measure(struct run *run, struct measure_key key)
{
	uint64_t hash =
		hash_mixed(hash_mixed(0, (uint64_t)key.topic << 32 | key.within), (uint64_t)key.name << 32 | key.task);
	uint32_t number = idmap_add(&run->measure_numbers, hash);

	if (UNLIKELY(number == run->measures.count))
		vec_push(run->measures, (struct measure){ .key = key });
	return &run->measures.at[number];
}

void measure_add(struct measure *measure, const struct span *span, int64_t duration)
{
	if (UNLIKELY(!measure->has_worst || span_duration(span) > span_duration(&measure->worst))) {
		measure->worst = *span;
		measure->has_worst = true;
	}
	measure->count++;
	samples_add(&measure->samples, span->end.time, duration);
	measure->total = (int64_t)((uint64_t)measure->total + (uint64_t)duration);
}

/* A selection that owns its filter. */
struct narrowing {
	struct filter *filter;
	struct selection *selection;
	bool is_own;
};

static void narrowing_free(struct narrowing *narrowing)
{
	if (narrowing->is_own)
		selection_free(narrowing->selection);
	filter_free(narrowing->filter);
}

static struct narrowing narrow(struct trace *trace, struct selection *parent, struct slice filter)
{
	struct narrowing narrowing = { .selection = parent, .is_own = filter.len };

	if (filter.len) {
		narrowing.filter = filter_parse_or_none(trace, filter, &(struct error){ 0 });
		narrowing.selection =
			selection_new(trace, parent, &(struct selection_rule){ .filter = narrowing.filter });
	}
	return narrowing;
}

static void write_filter(const struct run *run, bool has_period, struct text *out)
{
	bool is_in_ticks = trace_is_in_ticks(run->trace);

	if (recording_has_several(run->trace->recording)) {
		text_string(out, "FILE == ");
		filter_quote(slice_of(run->source->name), out);
	}
	if (has_period)
		text_printf(out, "%sTIME >= %s && TIME <= %s", out->len ? " && " : "",
			    time_text(run->period.first, is_in_ticks).text,
			    time_text(run->period.last, is_in_ticks).text);
}

/* Returns how much of the run's period lies in none of the CPU's gaps. */
static int64_t time_covered(const struct run *run, uint16_t cpu)
{
	const struct gap_sets *sets = coverage_gaps(run_coverage(run), cpu);
	SCOPED(gap_set) all = { 0 };
	int64_t covered = run->length;

	for (unsigned kinds = LOST_ANY | CONTRADICTED; kinds; kinds &= kinds - 1)
		vec_each(gap, gaps_of_kind(sets, kinds)->gaps)
			gap_set_add(&all, *gap, SIZE_MAX);
	vec_each(gap, all.gaps) {
		int64_t from = MAX(gap->from.time, run->period.first), to = MIN(gap->to.time, run->period.last);

		covered -= from < to ? time_difference(to, from) : 0;
	}
	return MAX(covered, 0);
}

static void find_extent(struct run *run, struct period wanted)
{
	struct stream_totals totals = event_map_totals(run->history->event_map, run->source);
	size_t cpus = run_coverage(run)->cpus.count;
	double sum = 0;

	run->is_part = wanted.first != INT64_MIN || wanted.last != INT64_MAX;
	if (totals.events)
		run->period = (struct period){ .first = MAX(wanted.first, totals.first_time),
					       .last = MIN(wanted.last, totals.last_time) };
	run->length =
		run->period.last > run->period.first ? MAX(time_difference(run->period.last, run->period.first), 0) : 0;
	run->covered = time_covered(run, CPU_UNKNOWN);
	for (size_t cpu = 0; cpu < cpus; cpu++)
		sum += (double)(run->length - time_covered(run, (uint16_t)cpu));
	run->mean_covered = cpus ? run->length - (int64_t)(sum / (double)cpus) : run->covered;
	write_filter(run, run->is_part, &run->filter);
}

static void list_recorded_events(struct run *run, const struct event_counts *counts)
{
	vec_each(entry, counts->entries[DIMENSION_EVENT])
		string_table_add(&run->recorded, slice_of(event_common_name(recording_type(run->trace->recording,
											   (uint16_t)entry->value))));
}

static void add_events(struct run *run, const struct event_counts *counts)
{
	run->can_tell[TOPIC_EVENT] = true;
	vec_each(entry, counts->entries[DIMENSION_EVENT]) {
		const char *name = event_common_name(recording_type(run->trace->recording, (uint16_t)entry->value));
		struct measure *measure =
			run_measure(run, (struct measure_key){ .topic = TOPIC_EVENT,
							       .name = group_names_add(&run->names, slice_of(name),
										       IGNORES_NO_NUMBERS) });

		measure->count += entry->events;
		measure->event = group_names_key(&run->names, measure->key.name);
	}
}

static bool count_events(struct gathering *gathering, const struct progress *progress)
{
	struct run *run = gathering->run;
	struct event_counts *counts = event_counts_gather(run->trace, gathering->range.selection, progress);
	SCOPED(text) filter = { 0 };

	if (counts && !task_choice_narrows(&gathering->query->tasks))
		add_events(run, counts);
	write_filter(run, false, &filter);
	SCOPED(narrowing) source = narrow(run->trace, NULL, text_slice(&filter));

	if (counts && (gathering->query->selection || run->is_part)) {
		event_counts_free(counts);
		counts = event_counts_gather(run->trace, source.selection, progress);
	}
	if (!counts)
		return false;
	list_recorded_events(run, counts);
	event_counts_free(counts);
	return true;
}

static bool gather_all(struct gathering *gathering, const struct progress *progress)
{
	struct progress first = progress_part(progress, 0.3, 0.3), spans = progress_part(progress, 0.3, 0.9),
			last = progress_part(progress, 0.9, 1);
	struct event_range *range = &gathering->range;

	if ((range->selection && !selection_wait_counted(range->trace, range->selection, &first)) ||
	    !count_events(gathering, &first))
		return false;
	gathering_list_tasks(gathering);
	if (!gathering_add_spans(gathering, &spans) || !gathering_add_task_totals(gathering, &last))
		return false;
	return task_choice_narrows(&gathering->query->tasks) || gathering_add_calls(gathering, &last);
}

bool run_gather(struct run *run, const struct run_query *query, const struct progress *progress)
{
	struct progress history = progress_part(progress, 0, 0.3);

	*run = (struct run){ .trace = query->trace,
			     .source = query->source,
			     .history =
				     state_history_share(query->history) ?: state_history_get(query->trace, &history),
			     .can_tell = NEW_ARRAY(bool, topic_count()) };
	if (!run->history || !indexer_wait_done(&run->trace->indexer, &history))
		return false;
	find_extent(run, query->period);
	SCOPED(narrowing) own = narrow(run->trace, query->selection, text_slice(&run->filter));
	struct gathering gathering = { .run = run,
				       .query = query,
				       .range = event_range_whole(run->trace, own.selection) };
	bool is_done = gather_all(&gathering, progress);

	vec_free(gathering.tasks);
	vec_free(gathering.latest_tasks);
	idmap_free(&gathering.task_ids);
	return is_done;
}

void run_free(struct run *run)
{
	vec_each(measure, run->measures)
		samples_free(&measure->samples);
	vec_each(group, run->task_groups)
		vec_free(group->run_by_cpu);
	vec_free(run->measures);
	vec_free(run->task_groups);
	idmap_free(&run->measure_numbers);
	group_names_free(&run->names);
	string_table_free(&run->recorded);
	text_free(&run->filter);
	free(run->can_tell);
	calls_free(run->calls);
	state_history_free(run->history);
}
