/* Each task's totals over the whole recording. */
#include "report/caveats.h"
#include "report/task_table.h"
#include "tui/views/host.h"
#include "tui/views/table_view.h"

struct tasks_view {
	struct table_view shown;
	struct task_table tasks; /* it has no rows until the state history is ready */
};

static enum pace refresh(struct view *view)
{
	struct tasks_view *self = (struct tasks_view *)view;
	const struct state_history *history = document_history(view->document);

	if (!history)
		return PACE_WAITING;
	if (!self->tasks.history)
		task_table_fill(&self->tasks, history);
	return PACE_DONE;
}

static const struct source *source_of(const struct view *view, const struct task_stats *stats)
{
	return view->document->trace->recording->sources.at[stats->source];
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct tasks_view *self = (const struct tasks_view *)view;

	table_view_format_row(view, row, out);
	if (recording_has_several(view->document->trace->recording))
		line_printf(out, ROLE_QUIET, "  %s", source_of(view, task_table_stats(&self->tasks, row))->name);
}

static const char *why_empty(const struct view *view)
{
	if (!((const struct tasks_view *)view)->tasks.history)
		return document_history_status(view->document);
	return caveat_of_no_switches(view->document->trace);
}

static bool perform(struct view *view, enum action action)
{
	struct task_table *tasks = &((struct tasks_view *)view)->tasks;

	/* The user may choose the order while the rows are still to come. */
	if (!tasks->table.row_count)
		return table_sorting_perform(&tasks->table.sorting, tasks->table.columns.count, action);
	const struct task_stats *stats = task_table_stats(tasks, view->cursor);
	SCOPED(text) filter = { 0 };

	switch (action) {
	case ACT_TASK_EVENTS:
		task_table_phrase(tasks, view->cursor, &filter);
		host_show_filtered(view, (struct choice){ .text = text_terminated(&filter), .is_from_pane = true });
		return true;
	case ACT_TASK_LANE:
		host_toggle_lane(view, source_of(view, stats), stats->id, &stats->last);
		return true;
	default:
		return table_view_perform(view, action);
	}
}

static void release(struct view *view)
{
	task_table_free(&((struct tasks_view *)view)->tasks);
}

struct view *tasks_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(TASKS) | IN(TABLE) | IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = table_view_row_count,
		.format_row = format_row,
		.format_heading = table_view_format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
	};
	struct tasks_view *self = NEW(struct tasks_view);

	self->shown = (struct table_view){ .view = view_for(browser, &ops, "Tasks"), .table = &self->tasks.table };
	self->tasks = task_table_make(self->shown.view.document->trace);
	self->tasks.table.at_least_sign = glyph(GLYPH_AT_LEAST);
	return &self->shown.view;
}
