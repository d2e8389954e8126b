/* The state just after the cursor's event: in brief beside the list, or whole. */
#include "model/times.h"
#include "report/state_properties.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"

struct state_view {
	struct property_view shown;
	struct event_links links;
	/* The rows were made for these, and are made again when one changes. */
	struct position position;
	uint64_t history_version;
	int width;
	bool is_brief;
};

static void describe(struct state_view *self, const struct row *event)
{
	struct view *view = &self->shown.view;

	vec_each(source, view->document->trace->recording->sources) {
		SCOPED(snapshot) snapshot =
			document_snapshot(view->document, &self->position, *source, !self->is_brief);
		int32_t task = *source == event->stream->source && !event->gap_row ? event->task : TASK_UNKNOWN;

		snapshot_describe(&snapshot, self->position.time, self->is_brief ? &task : NULL, &self->links,
				  &self->shown.own);
	}
}

/* Beside the list there may not be room for every CPU, and the one that matters is the event's. */
static void reveal_cpu(struct state_view *self, const struct row *event)
{
	enum { ROWS_OF_A_CPU = 4 };
	struct view *view = &self->shown.view;
	SCOPED(text) label = { 0 };
	uint32_t sources_before = event->stream->source->number;

	text_printf(&label, "CPU %u", event->event->cpu);
	for (size_t i = 0; i < self->shown.lines.count; i++) {
		if (strcmp(self->shown.own.rows.at[self->shown.lines.at[i].row].label, text_terminated(&label)) != 0 ||
		    sources_before--)
			continue;
		view->cursor = i;
		view->top = CLAMP(
			view->top,
			i + ROWS_OF_A_CPU - MIN(i + ROWS_OF_A_CPU, (size_t)MAX(view_page(view), ROWS_OF_A_CPU)), i);
		return;
	}
}

static enum pace refresh(struct view *view)
{
	struct state_view *self = (struct state_view *)view;
	const struct position *cursor = host_cursor(view);
	bool is_brief = !view->covers_list;

	const struct state_history *history = document_history(view->document);
	bool is_ahead = cursor && !document_history_at(view->document, cursor->time);

	/* A cursor that follows a live trace is always a moment ahead, so there the latest state has to do. */
	if (!history || (is_ahead && !trace_is_live(view->document->trace))) {
		self->shown.lines.count = 0;
		return PACE_WAITING;
	}
	struct position position = is_ahead ? position_of_absent_event(history->settled_until)
				   : cursor ? *cursor
					    : POSITION_START;

	if (self->shown.lines.count && position_equal(&position, &self->position) &&
	    self->history_version == view->document->history_version && self->width == view->area.width &&
	    self->is_brief == is_brief)
		return PACE_DONE;
	property_list_free(&self->shown.own);
	self->links.all.count = 0;
	self->width = view->area.width;
	self->is_brief = is_brief;
	self->shown.lines.count = 0;
	if (!cursor)
		return PACE_DONE;
	SCOPED(held_row) held = trace_row(view->document->trace, cursor);

	self->position = position;
	self->history_version = view->document->history_version;
	describe(self, &held.row);
	property_view_show(&self->shown, &self->shown.own, true);
	if (!view->has_focus)
		reveal_cpu(self, &held.row);
	return PACE_DONE;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct state_view *self = (const struct state_view *)view;

	line_string(out, view->has_focus ? ROLE_ACCENT : ROLE_HEADING, " State ");
	if (self->shown.lines.count && trace_has_time(view->document->trace))
		line_printf(out, ROLE_TEXT, "at %s ",
			    time_text(self->position.time, trace_is_in_ticks(view->document->trace)).text);
}

static const char *why_empty(const struct view *view)
{
	return !host_cursor(view) && document_history(view->document) ? "No event is under the cursor."
								      : document_history_status(view->document);
}

static bool perform(struct view *view, enum action action)
{
	struct state_view *self = (struct state_view *)view;
	const struct property *row = property_view_current(&self->shown);

	if (action == ACT_STATE_AFTER_NEXT || action == ACT_STATE_AFTER_PREVIOUS)
		return host_pass_to_list(view, action == ACT_STATE_AFTER_NEXT ? ACT_DOWN : ACT_UP);
	if (action != ACT_STATE_CAUSE)
		return false;
	if (row && row->link == LINK_EVENT)
		host_show_event(view, &self->links.all.at[row->number]);
	else
		notify(view->document, ROLE_TEXT, "no event of this recording is behind this row");
	return true;
}

static void release(struct view *view)
{
	vec_free(((struct state_view *)view)->links.all);
	property_view_release(view);
}

struct view *state_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(STATE) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = property_view_row_count,
		.format_row = property_view_format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
		.on_filter = ON_FILTER_CLOSES_IF_COVERING,
	};
	struct state_view *self = NEW(struct state_view);

	self->shown.view = view_for(browser, &ops, "State");
	return &self->shown.view;
}
