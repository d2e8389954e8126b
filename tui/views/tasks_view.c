/* Each task's totals over the whole recording. */
#include <inttypes.h>

#include "model/filter/phrases.h"
#include "model/times.h"
#include "report/caveats.h"
#include "tui/state.h"
#include "tui/views/timeline_view.h"
#include "tui/widgets/list.h"
#include "tui/widgets/table.h"

enum task_column {
	TASK_NAME,
	TASK_RUN,
	TASK_WAIT,
	TASK_LONGEST,
	TASK_SWITCHES,
	TASK_MIGRATIONS,
	TASK_LIFETIME,
	TASK_COLUMN_COUNT
};

static const struct table_column columns[TASK_COLUMN_COUNT] = {
	{ .title = "TASK", .width = 22, .is_text = true, .is_task = true },
	{ .title = "RUN", .width = 10 },
	{ .title = "WAIT", .width = 10 },
	{ .title = "MAX WAIT", .width = 10 },
	{ .title = "SWITCHES", .width = 10 },
	{ .title = "MOVES", .width = 7 },
	{ .title = "LIFETIME", .width = 10 },
};

struct entry {
	const struct task_stats *stats;
	const char *label;
};

struct tasks_view {
	struct view view;
	struct table table;
	const struct state_history *history; /* NULL until there are entries */
	VEC(struct entry) entries;
	struct arena labels;
};

static int64_t value_of(const struct task_stats *stats, enum task_column column)
{
	const int64_t values[] = { stats->id,
				   stats->run_time,
				   stats->wait_time,
				   stats->longest_wait,
				   stats->switches,
				   stats->migrations,
				   time_difference(stats->last.time, stats->first_time) };

	return values[column];
}

static int compare(const void *left, const void *right, void *context)
{
	const struct entry *a = left, *b = right;
	const struct table *table = context;
	int64_t x = value_of(a->stats, table->sorted_by), y = value_of(b->stats, table->sorted_by);
	int order = table->sorted_by == TASK_NAME ? strverscmp(a->label, b->label) : (x > y) - (x < y);

	return order ? table_order(table, order) : (a->stats > b->stats) - (a->stats < b->stats);
}

static void sort(struct tasks_view *self)
{
	if (self->entries.count)
		qsort_r(self->entries.at, self->entries.count, sizeof(struct entry), compare, &self->table);
	self->view.cursor = self->view.top = 0;
}

static const struct source *source_of(const struct tasks_view *self, const struct task_stats *stats)
{
	return self->view.browser->trace->recording->sources.at[stats->source];
}

static enum pace refresh(struct view *view)
{
	struct tasks_view *self = (struct tasks_view *)view;
	SCOPED(text) label = { 0 };

	if (self->history || !(self->history = history_task_result(view->browser)))
		return self->history ? PACE_DONE : PACE_WAITING;
	vec_each(stats, self->history->task_stats) {
		if (!self->history->event_map->sources[stats->source].has_kind[STATE_SWITCH])
			continue;
		label.len = 0;
		names_label(view->browser->trace->names, source_of(self, stats), stats->id, &stats->last, &label);
		vec_push(self->entries, (struct entry){ stats, arena_string(&self->labels, text_slice(&label)) });
	}
	sort(self);
	return PACE_DONE;
}

static size_t row_count(const struct view *view)
{
	return ((const struct tasks_view *)view)->entries.count;
}

static bool is_at_least(const struct tasks_view *self, const struct task_stats *stats, enum task_column column)
{
	bool is_wait = column == TASK_WAIT || column == TASK_LONGEST;

	if (column == TASK_LIFETIME)
		return !stats->was_born || !stats->has_died;
	return stats->is_partial || (is_wait && !self->history->event_map->sources[stats->source].has_wakeups);
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct tasks_view *self = (const struct tasks_view *)view;
	const struct task_stats *stats = self->entries.at[row].stats;
	SCOPED(text) text = { 0 };

	table_add_cell(&self->table, TASK_NAME, role_of_task(stats->id), self->entries.at[row].label, out);
	for (enum task_column column = TASK_RUN; column < TASK_COLUMN_COUNT; column++, text.len = 0) {
		int64_t value = value_of(stats, column);

		text_printf(&text, "%s%s", is_at_least(self, stats, column) ? glyph(GLYPH_AT_LEAST) : "",
			    column == TASK_SWITCHES || column == TASK_MIGRATIONS
				    ? grouped((uint64_t)value).text
				    : brief_duration_text(value, trace_is_in_ticks(view->browser->trace)).text);
		table_add_cell(&self->table, column, ROLE_TEXT, text_terminated(&text), out);
	}
	if (recording_has_several(view->browser->trace->recording))
		line_printf(out, ROLE_QUIET, "  %s", source_of(self, stats)->name);
}

static void format_heading(const struct view *view, struct line *out)
{
	table_format_heading(&((const struct tasks_view *)view)->table, view->shift, out);
}

static const char *why_empty(const struct view *view)
{
	return ((const struct tasks_view *)view)->history ? caveat_of_no_switches(view->browser->trace)
							  : history_task_status_text(view->browser);
}

/* Lives are in the order in which they began, so those of one id bound each other. */
static void show_only(const struct tasks_view *self, const struct task_stats *stats)
{
	struct browser *browser = self->view.browser;
	bool is_in_ticks = trace_is_in_ticks(browser->trace), has_earlier = false;
	const struct task_stats *next = NULL;
	SCOPED(text) text = { 0 };

	vec_each(other, self->history->task_stats) {
		if (other->id != stats->id || other->source != stats->source)
			continue;
		has_earlier |= other < stats;
		next = !next && other > stats ? other : next;
	}
	phrase_source(source_of(self, stats), &text);
	text_printf(&text, "TASK == %" PRId32, stats->id);
	if (has_earlier)
		text_printf(&text, " && TIME >= %s", time_text(stats->first_time, is_in_ticks).text);
	if (next)
		text_printf(&text, " && TIME < %s", time_text(next->first_time, is_in_ticks).text);
	marks_show_filtered(browser, (struct choice){ .text = text_terminated(&text), .is_from_pane = true });
}

static bool perform(struct view *view, enum action action)
{
	struct tasks_view *self = (struct tasks_view *)view;
	const struct task_stats *stats = self->entries.count ? self->entries.at[view->cursor].stats : NULL;

	if (table_perform(&self->table, action))
		sort(self);
	else if (action == ACT_TASK_EVENTS && stats)
		show_only(self, stats);
	else if (action == ACT_TASK_LANE && stats)
		timeline_view_toggle_lane(view->browser, source_of(self, stats), stats->id, &stats->last);
	else
		return false;
	return true;
}

static void release(struct view *view)
{
	struct tasks_view *self = (struct tasks_view *)view;

	vec_free(self->entries);
	arena_free(&self->labels);
}

struct view *tasks_view_new(struct browser *browser)
{
	static const struct view_ops ops = { .scopes = IN(TASKS) | IN(TABLE) | IN(MOVING) | IN(GENERAL),
					     .refresh = refresh,
					     .row_count = row_count,
					     .format_row = format_row,
					     .format_heading = format_heading,
					     .why_empty = why_empty,
					     .perform = perform,
					     .release = release };
	struct tasks_view *self = NEW(struct tasks_view);

	self->view = (struct view){ .ops = &ops, .browser = browser, .title = "Tasks" };
	self->table = (struct table){ .columns = columns, .count = TASK_COLUMN_COUNT, .sorted_by = TASK_RUN };
	return &self->view;
}
