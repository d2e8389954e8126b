#include "model/coverage/cut_record.h"

#include <stddef.h>

/* The record has a bit for each of these members of the coverage. Their order never changes. */
static const size_t stored_flags[] = {
	offsetof(struct coverage, has_kind[STATE_SWITCH]),
	offsetof(struct coverage, has_kind[STATE_MIGRATION]),
	offsetof(struct coverage, has_context[EXEC_SYSCALL]),
	offsetof(struct coverage, has_context[EXEC_WORK]),
	offsetof(struct coverage, has_context[EXEC_SOFTIRQ]),
	offsetof(struct coverage, has_context[EXEC_HARDIRQ]),
	offsetof(struct coverage, has_context[EXEC_TIMER]),
	offsetof(struct coverage, has_context[EXEC_FUNCTION]),
	offsetof(struct coverage, has_all_syscalls),
	offsetof(struct coverage, wakes_early),
	offsetof(struct coverage, has_wakeups),
	offsetof(struct coverage, lacks_prev_state),
	offsetof(struct coverage, has_unrecorded_cpus),
	offsetof(struct coverage, seems_filtered),
};

enum { TYPE_USED = 1, TYPE_COMPLETE = 2, TYPE_COMPLETE_BY_CPU = 4, TYPE_COMPLETE_BY_TASK = 8 };

/* These bits follow those of stored_flags. */
enum { HAS_NO_DESCRIPTION = 1 << 14, HAS_RENAMES = 1 << 15 };

static void put_flags(const struct coverage *coverage, uint64_t flags, struct text *out)
{
	for (size_t i = 0; i < COUNT_OF(stored_flags); i++)
		flags |= (uint64_t) * (const bool *)((const char *)coverage + stored_flags[i]) << i;
	text_varint(out, flags);
}

static void set_flags(struct coverage *coverage, uint64_t flags)
{
	for (size_t i = 0; i < COUNT_OF(stored_flags); i++)
		*(bool *)((char *)coverage + stored_flags[i]) = flags >> i & 1;
}

static void put_renames(const struct cut_renames *renames, struct time_map times, struct text *out)
{
	text_varint(out, renames->count);
	vec_each(rename, *renames) {
		text_signed_varint(out, time_mapped(times, rename->time));
		text_signed_varint(out, rename->task);
		text_counted(out, slice_of(rename->name.text));
	}
}

static struct cut_renames take_renames(struct varints *in, uint64_t flags, struct time_map times)
{
	struct cut_renames renames = { 0 };

	for (size_t left = flags & HAS_RENAMES ? varint_take_count(in, 3) : 0; left; left--) {
		struct cut_rename rename = { .time = time_mapped(times, varint_take_signed(in)) };

		rename.task = (int32_t)varint_take_signed(in);
		rename.name = task_name_from(varint_take_counted(in));
		if (!in->has_failed)
			vec_push(renames, rename);
	}
	return renames;
}

static void put_types(const struct coverage *coverage, struct text *out)
{
	text_varint(out, coverage->types.count);
	vec_each(type, coverage->types) {
		text_counted(out, coverage->type_names.all.at[type - coverage->types.at]);
		text_varint(out, type->events);
		text_varint(out, type->is_used * TYPE_USED | type->is_complete * TYPE_COMPLETE |
					 type->is_complete_by_cpu * TYPE_COMPLETE_BY_CPU |
					 type->is_complete_by_task * TYPE_COMPLETE_BY_TASK);
	}
}

static void take_types(struct varints *in, struct coverage *coverage)
{
	for (size_t left = varint_take_count(in, 3); left; left--) {
		struct cut_type *type = coverage_add_type(coverage, varint_take_counted(in));

		type->events = varint_take(in);
		uint64_t flags = varint_take(in);

		type->is_used = flags & TYPE_USED;
		type->is_complete = flags & TYPE_COMPLETE;
		type->is_complete_by_cpu = flags & TYPE_COMPLETE_BY_CPU;
		type->is_complete_by_task = flags & TYPE_COMPLETE_BY_TASK;
	}
}

/*
 * A stored gap excludes the events at both its times. Where times are rounded, those may be inside it, so it is
 * widened.
 */
static void put_gap(const struct gap *gap, struct time_map times, struct text *out)
{
	struct time_map earlier = times, later = times;

	earlier.shift -= times.step > 0;
	later.shift += times.step > 0;
	text_signed_varint(out, time_mapped(earlier, gap->from.time));
	text_signed_varint(out, time_mapped(later, gap->to.time));
}

static void put_gaps(const struct gap_sets *sets, const struct gap *extent, struct time_map times, struct text *out)
{
	for (size_t kind = 0; kind < GAP_KIND_COUNT; kind++) {
		vec_each(gap, sets->by_kind[kind].gaps) {
			if (!gap_overlaps(gap, &extent->from, &extent->to))
				continue;
			text_varint(out, kind + 1);
			put_gap(gap, times, out);
		}
	}
	text_varint(out, 0);
}

struct stored_gap {
	struct gap gap;
	unsigned kind;
	uint16_t cpu;
};

static int by_end(const void *left, const void *right)
{
	int64_t a = ((const struct stored_gap *)left)->gap.to.time, b = ((const struct stored_gap *)right)->gap.to.time;

	return COMPARE(a, b);
}

static struct gap take_gap(struct varints *in, struct time_map times)
{
	int64_t from = time_mapped(times, varint_take_signed(in));
	int64_t to = time_mapped(times, varint_take_signed(in));
	struct gap gap = { .from = position_of_absent_event(from), .to = position_at_time(to) };

	if (from == INT64_MIN)
		gap.from = POSITION_START;
	if (to == INT64_MAX)
		gap.to = POSITION_END;
	if (to <= from)
		gap = (struct gap){ .from = position_at_time(to), .to = position_of_absent_event(from) };
	return gap;
}

/* The gaps of all CPUs are sorted first, as a gap set is quickest to add to at its end. */
static void take_gaps(struct varints *in, struct time_map times, struct coverage *coverage)
{
	VEC(struct stored_gap) all = { 0 };

	for (size_t count = varint_take_below(in, MAX_CPUS + 1), cpu = 0; cpu < count && !in->has_failed; cpu++) {
		coverage_cpu(coverage, cpu);
		for (uint64_t kind; (kind = varint_take_below(in, GAP_KIND_COUNT + 1));) {
			struct gap gap = take_gap(in, times);

			vec_push(all,
				 (struct stored_gap){ .gap = gap, .kind = 1U << (kind - 1), .cpu = (uint16_t)cpu });
		}
	}
	vec_sort(all, by_end);
	vec_each(stored, all)
		coverage_add_gap(coverage, stored->kind, stored->cpu, stored->gap);
	vec_free(all);
}

/* The holes' times are rounded already. */
static void put_holes(const struct coverage *coverage, int64_t shift, struct text *out)
{
	int64_t previous = 0;

	text_varint(out, coverage->holes.count);
	vec_each(hole, coverage->holes) {
		int64_t time = time_mapped((struct time_map){ .shift = shift }, hole->time);

		text_varint(out, (uint64_t)time_difference(time, previous));
		text_varint(out, ((uint64_t)hole->depth * 2 + hole->is_tied) * 16 + hole->kind);
		text_signed_varint(out, hole->subject);
		previous = time;
	}
}

static void take_holes(struct varints *in, struct time_map times, struct coverage *coverage)
{
	uint64_t time = 0;

	for (size_t left = varint_take_count(in, 3); left; left--) {
		time += varint_take(in);
		uint64_t depth_and_kind = varint_take(in);
		struct hole hole = { .time = time_mapped(times, (int64_t)time),
				     .depth = (uint16_t)(depth_and_kind / 32),
				     .kind = depth_and_kind % 16,
				     .is_tied = depth_and_kind / 16 % 2 };

		hole.subject = (int32_t)varint_take_signed(in);
		if (hole.kind >= HOLE_KIND_COUNT)
			varints_fail(in);
		vec_push(coverage->holes, hole);
	}
	coverage_sort(coverage);
}

void cut_record_write(const struct coverage *whole, const struct coverage *part, const struct cut_renames *renames,
		      const struct gap *extent, struct time_map times, struct text *out)
{
	text_varint(out, CUT_RECORD_VERSION);
	put_flags(whole, (part->is_cut_described ? 0 : HAS_NO_DESCRIPTION) | (renames->count ? HAS_RENAMES : 0), out);
	if (renames->count)
		put_renames(renames, (struct time_map){ .shift = times.shift }, out);
	put_types(part, out);
	text_varint(out, whole->cpus.count);
	vec_each(cpu, whole->cpus)
		put_gaps(&cpu->gaps, extent, times, out);
	put_holes(part, times.shift, out);
}

bool cut_record_read(const struct source *source, struct cut_record *record, struct coverage *coverage)
{
	struct varints in = { .rest = source->cut_record };
	struct time_map times = { .shift = source->cut_record_shift };
	uint64_t version = varint_take(&in);

	if (version == CUT_RECORD_VERSION) {
		uint64_t flags = varint_take(&in);
		struct cut_renames skipped = take_renames(&in, flags, times);

		vec_free(skipped);
		set_flags(coverage, flags);
		take_types(&in, coverage);
		take_gaps(&in, times, coverage);
		take_holes(&in, times, coverage);
		coverage->is_cut_described = !(flags & HAS_NO_DESCRIPTION);
	}
	*record = (struct cut_record){ .version = (unsigned)version, .state = in.rest, .shift = times.shift };
	if (version && version <= CUT_RECORD_VERSION && !in.has_failed)
		return true;
	cut_record_distrust(record, coverage);
	return false;
}

struct cut_renames cut_record_renames(const struct source *source)
{
	struct varints in = { .rest = source->cut_record };
	uint64_t flags = varint_take(&in) == CUT_RECORD_VERSION ? varint_take(&in) : 0;

	return take_renames(&in, flags, (struct time_map){ .shift = source->cut_record_shift });
}

void cut_record_distrust(struct cut_record *record, struct coverage *coverage)
{
	bool has_unrecorded_cpus = coverage->has_unrecorded_cpus;

	set_flags(coverage, 0);
	coverage->has_unrecorded_cpus = has_unrecorded_cpus;
	coverage->is_cut_described = false;
	coverage->holes.count = coverage->holes_by_subject.count = 0;
	record->state.len = 0;
}
