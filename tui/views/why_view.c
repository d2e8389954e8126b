#include "tui/views/why_view.h"

#include "report/why.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"

enum { MOST_HOLDERS = 50 };

struct question {
	enum { ABOUT_EVENT, ABOUT_SPAN, ABOUT_WAKER } about;
	struct position position; /* where the list's cursor goes with it */
	const struct source *source;
	int32_t task;
};

struct why_view {
	struct property_view shown;
	VEC(struct question) chain; /* the last is the one that is shown */
	const struct span_kind *span_kind;
	struct span span;
	char *span_name;

	struct background_task task;
	const struct state_history *history;
	enum { WHY_WANTED, WHY_BEGUN, WHY_READY } stage;
	struct why why;
	struct event_links links;
	int width;
};

static void *answer(void *context, const struct progress *progress)
{
	struct why_view *self = context;
	const struct question *question = vec_last(self->chain);
	struct inquiry inquiry = { .history = self->history, .progress = progress };

	if (question->about == ABOUT_EVENT)
		self->why = why_of_event(&inquiry, &question->position);
	else if (question->about == ABOUT_SPAN)
		self->why = why_of_span(&inquiry, self->span_kind, &self->span, self->span_name);
	else
		self->why = why_woken(&inquiry, question->source, question->task, &question->position);
	return self;
}

static void forget(struct why_view *self)
{
	background_task_reset(&self->task);
	why_free(&self->why);
	property_list_free(&self->shown.own);
	self->shown.lines.count = self->links.all.count = 0;
	self->shown.view.cursor = self->shown.view.top = 0;
	self->width = 0;
	self->stage = WHY_WANTED;
}

static struct why_view *begin_chain(struct view *view, struct question question)
{
	struct why_view *self = (struct why_view *)view;

	forget(self);
	self->chain.count = 0;
	vec_push(self->chain, question);
	host_show_aside(view);
	return self;
}

void why_view_ask_cursor(struct view *view)
{
	const struct position *cursor = host_cursor(view);

	if (!trace_has_time(view->document->trace))
		notify(view->document, ROLE_TEXT, "this recording has no times, so no waits");
	else if (cursor)
		begin_chain(view, (struct question){ .about = ABOUT_EVENT, .position = *cursor });
	else
		notify(view->document, ROLE_TEXT, "move to an event first");
}

void why_view_ask_span(struct view *view, const struct span_kind *kind, const struct span *span, const char *name)
{
	struct why_view *self = begin_chain(
		view,
		(struct question){ .about = ABOUT_SPAN,
				   .position = span->begin.stream == NOT_IN_RECORDING ? span->end : span->begin });

	free(self->span_name);
	self->span_name = memory_string(name);
	self->span_kind = kind;
	self->span = *span;
}

static enum pace refresh(struct view *view)
{
	struct why_view *self = (struct why_view *)view;

	if (self->stage == WHY_WANTED && (self->history = document_history(view->document))) {
		/* The position's time was a guess if the question came before the index was whole. */
		SCOPED(held_row) held = trace_row(view->document->trace, &vec_last(self->chain)->position);

		vec_last(self->chain)->position = held.row.position;
		self->stage = WHY_BEGUN;
	}
	if (self->stage == WHY_BEGUN && background_task_poll(&self->task)) {
		why_describe(&self->why, MOST_HOLDERS, &self->links, &self->shown.own);
		self->stage = WHY_READY;
	}
	if (self->stage == WHY_READY && self->width != view->area.width) {
		self->width = view->area.width;
		property_view_show(&self->shown, &self->shown.own, true);
	}
	return self->stage == WHY_READY ? PACE_DONE : PACE_WAITING;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct why_view *self = (const struct why_view *)view;
	size_t steps = self->chain.count - 1;

	line_string(out, view->has_focus ? ROLE_ACCENT : ROLE_HEADING, " Why ");
	if (steps)
		line_printf(out, ROLE_TEXT, "%zu waker%s back ", steps, plural(steps));
}

static const char *why_empty(const struct view *view)
{
	return document_history(view->document) ? "Replaying the wait." : document_history_status(view->document);
}

static void show_question(struct why_view *self)
{
	struct view *view = &self->shown.view;

	host_show_event(view, &vec_last(self->chain)->position);
	host_show_aside(view);
}

static void step_to_waker(struct why_view *self)
{
	struct view *view = &self->shown.view;
	const struct waker *waker = &self->why.waker;

	if (self->stage != WHY_READY || !waker->at.is_known) {
		notify(view->document, ROLE_TEXT,
		       self->stage == WHY_READY ? "no wakeup is known here" : "the answer is not ready yet");
	} else if (!why_has_waking_task(&self->why)) {
		host_show_event(view, &waker->at.position);
		host_show_aside(view);
		notify(view->document, ROLE_TEXT, "the chain ends here: no task woke it");
	} else {
		struct question question = { .about = ABOUT_WAKER,
					     .position = waker->at.position,
					     .source = self->why.source,
					     .task = waker->task };

		forget(self);
		vec_push(self->chain, question);
		show_question(self);
	}
}

static bool perform(struct view *view, enum action action)
{
	struct why_view *self = (struct why_view *)view;
	const struct property *row = property_view_current(&self->shown);

	if (action == ACT_WHY_WAKER) {
		step_to_waker(self);
	} else if (action == ACT_WHY_WOKEN && self->chain.count > 1) {
		forget(self);
		self->chain.count--;
		show_question(self);
	} else if (action == ACT_WHY_WOKEN) {
		notify(view->document, ROLE_TEXT, "this is where the chain began");
	} else if (action == ACT_WHY_CAUSE && row && row->link == LINK_EVENT) {
		host_show_event(view, &self->links.all.at[row->number]);
	} else if (action == ACT_WHY_CAUSE) {
		notify(view->document, ROLE_TEXT, "no event of this recording is behind this row");
	} else if (action == ACT_WHY_GO_BACK) {
		host_go_back(view);
	} else {
		return false;
	}
	return true;
}

static void release(struct view *view)
{
	struct why_view *self = (struct why_view *)view;

	forget(self);
	vec_free(self->chain);
	vec_free(self->links.all);
	free(self->span_name);
	property_view_release(view);
}

struct view *why_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(WHY) | IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = property_view_row_count,
		.format_row = property_view_format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
		.holds_keys = true,
	};
	struct why_view *self = NEW(struct why_view);

	self->shown.view = view_for(browser, &ops, "Why");
	self->task = (struct background_task){ .run = answer, .context = self };
	return &self->shown.view;
}
