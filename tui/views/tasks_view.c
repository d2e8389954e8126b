/* Each task's totals over the whole recording. */
#include "report/caveats.h"
#include "report/task_table.h"
#include "tui/views/host.h"
#include "tui/views/table_view.h"

enum { MOST_MEASURED = 10000, WIDEST_TEXT = 32, COMFORTABLE_TEXT = 18, NARROWEST_TEXT = 12 };

struct tasks_view {
	struct table_view shown;
	struct task_table tasks; /* it has no rows until the state history is ready */
	struct task_choice choice;
	int fitted_width;	  /* 0 if the columns must be laid out again */
	struct text no_real_time; /* what is said if no task is real-time */
};

static int total_width(const struct table *table)
{
	int width = 0;

	vec_each(column, table->columns)
		width += column->width;
	return width;
}

/* The space between the columns goes first, and only then the ends of the names. */
static void fit_columns(struct tasks_view *self)
{
	struct table *table = &self->tasks.table;
	struct table_spacing spacing = { .margin = 1, .gutter = 2, .widest_content = WIDEST_TEXT };
	int room = self->shown.view.area.width - 1;

	table_measure(table, MOST_MEASURED, text_width);
	table_space_out(table, spacing);
	if (total_width(table) > room) {
		spacing.gutter = 1;
		table_space_out(table, spacing);
	}
	table_squeeze(table, (struct table_squeezing){ .comfortable = COMFORTABLE_TEXT, .narrowest = NARROWEST_TEXT },
		      room);
	self->fitted_width = self->shown.view.area.width;
}

static void fill(struct tasks_view *self, const struct state_history *history)
{
	const struct state_history *old = self->tasks.history;

	task_table_fill(&self->tasks, state_history_share(history), &self->choice, NULL);
	state_history_free(old);
	self->shown.view.known_until = history->event_map->until;
	self->fitted_width = 0;
}

static enum pace refresh(struct view *view)
{
	struct tasks_view *self = (struct tasks_view *)view;
	const struct state_history *history = document_history(view->document);

	document_want_more_history(view->document);
	/* The rows stand still while the user reads one, until they are final. */
	if (history && history != self->tasks.history &&
	    (!view->cursor || !self->tasks.history || state_history_is_whole(history)))
		fill(self, history);
	if (self->fitted_width != view->area.width)
		fit_columns(self);
	return self->tasks.history ? PACE_DONE : PACE_WAITING;
}

static const struct source *source_of(const struct view *view, const struct task_stats *stats)
{
	return view->document->trace->recording->sources.at[stats->source];
}

static const char *why_empty(const struct view *view)
{
	const struct tasks_view *self = (const struct tasks_view *)view;

	if (!self->tasks.history)
		return document_history_status(view->document);
	for (size_t i = 0; self->choice.is_real_time_only && i < view->document->trace->recording->sources.count; i++)
		if (state_history_coverage(self->tasks.history, i)->has_kind[STATE_SWITCH])
			return self->no_real_time.at;
	return caveat_of_no_switches(view->document->trace);
}

/* The cursor stays on its task, if that is still listed. */
static void toggle_real_time(struct tasks_view *self)
{
	struct view *view = &self->shown.view;
	struct task_table *tasks = &self->tasks;
	const struct task_stats *current = tasks->table.row_count ? task_table_stats(tasks, view->cursor) : NULL;

	self->choice.is_real_time_only = !self->choice.is_real_time_only;
	tasks->table.columns.at[0].title = self->choice.is_real_time_only ? "real-time task" : NULL;
	self->fitted_width = 0;
	if (!tasks->history)
		return;
	fill(self, tasks->history);
	view->cursor = view->top = 0;
	for (size_t line = 0; line < tasks->table.row_count; line++)
		if (task_table_stats(tasks, line) == current)
			view->cursor = line;
}

/* The user may choose the order while the rows are still to come. */
static bool perform_sorting(struct tasks_view *self, enum action action)
{
	struct table_sorting sorting = self->tasks.table.sorting;

	if (!table_sorting_perform(&sorting, self->tasks.table.columns.count, action))
		return false;
	table_sort(&self->tasks.table, sorting);
	self->shown.view.cursor = self->shown.view.top = 0;
	/* The column that is sorted by may have been dropped. */
	self->fitted_width = 0;
	return true;
}

static void explain(struct tasks_view *self, const struct task_stats *stats)
{
	struct view *view = &self->shown.view;
	struct event_range range = host_range(view);
	int64_t last = stats->has_died ? stats->last.time : self->tasks.history->sources[stats->source].last_time;
	struct question question = { .asks = ASK_RANGE,
				     .position = position_of_absent_event(last),
				     .source = source_of(view, stats),
				     .task = stats->id,
				     .begin = stats->first_time,
				     .end = last };

	if (task_table_is_sorted_by_longest_wait(&self->tasks) && stats->longest_wait_end != NO_TIME) {
		question.asks = ASK_WAIT;
		question.position = position_of_absent_event(stats->longest_wait_end - 1);
	} else if (range.from.time < range.to.time && !event_range_has_all_times(&range)) {
		question.begin = range.from.time;
		question.end = range.to.time;
	}
	host_explain(view, question);
}

static bool perform(struct view *view, enum action action)
{
	struct tasks_view *self = (struct tasks_view *)view;
	struct task_table *tasks = &self->tasks;

	if (action == ACT_TASKS_REAL_TIME) {
		toggle_real_time(self);
		return true;
	}
	if (perform_sorting(self, action))
		return true;
	if (!tasks->table.row_count)
		return false;
	const struct task_stats *stats = task_table_stats(tasks, view->cursor);
	SCOPED(text) filter = { 0 };

	switch (action) {
	case ACT_TASK_EVENTS:
		task_table_phrase(tasks, view->cursor, &filter);
		host_show_filtered(view, (struct choice){ .text = text_terminated(&filter), .is_from_pane = true });
		return true;
	case ACT_TASK_WHY:
		explain(self, stats);
		return true;
	case ACT_TASK_LANE:
		host_toggle_lane(view, source_of(view, stats), stats->id, &stats->last);
		return true;
	default:
		return false;
	}
}

static void release(struct view *view)
{
	struct tasks_view *self = (struct tasks_view *)view;

	state_history_free(self->tasks.history);
	task_table_free(&self->tasks);
	text_free(&self->no_real_time);
}

struct view *tasks_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(TASKS) | IN(TABLE) | IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = table_view_row_count,
		.format_row = table_view_format_row,
		.format_heading = table_view_format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
	};
	struct tasks_view *self = NEW(struct tasks_view);

	self->shown = (struct table_view){ .view = view_for(browser, &ops, "Tasks"), .table = &self->tasks.table };
	self->tasks = task_table_make(self->shown.view.document->trace, FORMAT_TEXT);
	self->tasks.table.is_brief = true;
	self->tasks.table.at_least_sign = glyph(GLYPH_AT_LEAST);
	text_printf(&self->no_real_time, "No task has a real-time priority of its own. %s shows all tasks.",
		    key_of(ACT_TASKS_REAL_TIME).text);
	text_terminated(&self->no_real_time);
	return &self->shown.view;
}
