#include "export/perf/needs.h"

struct sampled {
	int32_t process, task;
};

/* A task that is not known yet is added, and is then needed only if @is_needed_if_new. */
static bool *task_entry(struct needs *needs, int32_t task, bool is_needed_if_new)
{
	uint32_t number = idmap_add(&needs->tasks, (uint32_t)task);

	if (number == needs->is_task_needed.count)
		vec_push(needs->is_task_needed, is_needed_if_new);
	return &needs->is_task_needed.at[number];
}

static void need_task(struct needs *needs, int32_t task)
{
	*task_entry(needs, task, true) = true;
}

static bool has_process(const struct needs *needs, int32_t process)
{
	return idmap_find(&needs->processes, (uint32_t)process) != IDMAP_ABSENT;
}

static size_t read_sampled(const struct needs *needs, struct formatter *formatter, const struct row *row,
			   struct sampled *sampled)
{
	(void)needs;
	(void)formatter;
	if (row->gap_row || row->type->is_side_band)
		return 0;
	*sampled = (struct sampled){ .process = row->events->samples.at[row->position.row].place.process,
				     .task = row->task };
	return 1;
}

static bool take_sampled(struct needs *needs, const struct sampled *all, size_t count)
{
	for (const struct sampled *sampled = all; sampled < all + count; sampled++) {
		if (sampled > all && sampled->task == sampled[-1].task && sampled->process == sampled[-1].process)
			continue;
		idmap_add(&needs->processes, (uint32_t)sampled->process);
		need_task(needs, sampled->process);
		need_task(needs, sampled->task);
	}
	return true;
}

DEFINE_ITEM_PASS(find_sampled, struct needs, struct sampled, 1, read_sampled, take_sampled)

/* The records come latest first, so a task's first one tells whether it was gone before the cut began. */
static void take_task_record(struct needs *needs, const struct side_band *record, const struct position *position)
{
	bool is_gone = record->kind == SIDE_BAND_EXIT && position_before(position, &needs->from);
	bool is_needed = *task_entry(needs, record->task, !is_gone);

	if (record->kind != SIDE_BAND_FORK)
		return;
	if (is_needed)
		need_task(needs, record->parent_task);
	if (has_process(needs, record->process)) {
		idmap_add(&needs->processes, (uint32_t)record->parent_process);
		need_task(needs, record->parent_process);
	}
}

static bool find_ancestors(struct needs *needs, struct export *export)
{
	size_t type_count = export->trace->recording->catalog.types.count;
	bool *members = NEW_ARRAY(bool, type_count);

	for (size_t type = 0; type < type_count; type++)
		members[type] = perf_type_is_of_task(needs->perf, (uint16_t)type);
	SCOPED(type_selection) rows = type_selection_new(export->trace, members);
	SCOPED(merge) merge = merge_start(export->trace, rows.selection, needs->end, BACKWARD, NO_DEADLINE);
	struct row row;

	free(members);
	while (merge_next(&merge, &row) == MERGE_ROW) {
		if (row.gap_row)
			continue;
		struct side_band record =
			perf_side_band(needs->perf, perf_record_of_row(needs->perf, row.events, row.position.row));

		take_task_record(needs, &record, &row.position);
		if (!progress_report(&export->stage, 1))
			return false;
	}
	return true;
}

bool needs_find(struct needs *needs, struct export *export, struct perf *perf, const struct cut *cut)
{
	*needs = (struct needs){ .perf = perf, .is_all = !cut, .end = cut ? POSITION_START : POSITION_END };
	needs->grows = trace_grows(export->trace);
	if (!cut && needs->grows)
		needs->end = position_after_time(trace_totals(export->trace).last_time);
	if (!cut || !cut->has_events)
		return true;
	needs->from = cut->extent.from;
	needs->to = cut->extent.to;
	/*
	 * A mapping counts for all samples of its own time. With --overwrite, the mappings for time 0 are listed only
	 * at the end, so even a later exec decides whether they count.
	 */
	needs->end = perf_facts(perf).is_backward ? POSITION_END : position_after_time(needs->to.time);
	vec_each(task, cut->tasks)
		need_task(needs, task->id);
	export_begin_stage(export, 0.3);
	return find_sampled((struct ordered_pass){ .range = export_range(export), .makes_little = true }, needs,
			    &export->stage) &&
	       find_ancestors(needs, export);
}

void needs_free(struct needs *needs)
{
	idmap_free(&needs->processes);
	idmap_free(&needs->tasks);
	vec_free(needs->is_task_needed);
}

bool needs_include(const struct needs *needs, const struct side_band *side_band, const struct position *position)
{
	if (needs->is_all || side_band->kind == SIDE_BAND_KERNEL)
		return true;
	if (side_band->kind == SIDE_BAND_PASSING)
		return !position_before(position, &needs->from) && position_before(position, &needs->to);
	if (side_band->kind == SIDE_BAND_USER_MAPPING)
		return has_process(needs, side_band->process);
	uint32_t number = idmap_find(&needs->tasks, (uint32_t)side_band->task);

	return number == IDMAP_ABSENT || needs->is_task_needed.at[number];
}
