#include "tui/views/why_view.h"

#include "report/why.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"
#include "tui/widgets/folds.h"

struct why_view {
	struct property_view shown; /* its own list has the rows that are not folded away */
	VEC(struct question) chain; /* the last is the one that is shown */
	char *span_name;

	struct background_task task;
	const struct state_history *history;
	uint64_t unsettled_version; /* of the last history that was too short for the question */
	bool is_settled;
	enum { WHY_WANTED, WHY_BEGUN, WHY_READY } stage;
	struct explanation explanation;
	struct path_trail trail;
	struct property_list rows;
	struct event_links links;
	struct folds folds;
	int width;
};

static struct explanation settle_question(const struct inquiry *inquiry, const struct question *question)
{
	switch (question->asks) {
	case ASK_EVENT:
		return explanation_of_event(inquiry, &question->position);
	case ASK_BETWEEN:
		return explanation_between(inquiry, &question->position, &question->other);
	case ASK_SPAN:
		return explanation_of_span(inquiry, question->span_kind, &question->span, question->span_name);
	case ASK_WAIT:
		return explanation_of_wait(inquiry,
					   why_at(inquiry, question->source, question->task, &question->position));
	case ASK_WAKEUP:
		return explanation_of_wait(inquiry,
					   why_woken(inquiry, question->source, question->task, &question->position));
	default:
		return explanation_of_range(inquiry, question->source, question->task, question->begin, question->end);
	}
}

/* The words are found here too, as they ask the schedule, which lives only as long as this work. */
static void *answer(void *context, const struct progress *progress)
{
	struct why_view *self = context;
	struct explanation *explanation = &self->explanation;

	*explanation = settle_question(&(struct inquiry){ .history = self->history, .progress = progress },
				       vec_last(self->chain));
	explanation_find_path(explanation, path_trail_filler(&self->trail));
	self->is_settled = trace_is_live(self->history->event_map->trace) || explanation_is_settled(explanation);
	if (self->is_settled && progress_report(progress, 1))
		explanation_describe(explanation, &self->links, &self->rows);
	schedule_free(explanation->schedule);
	explanation->schedule = NULL;
	return self;
}

static void forget(struct why_view *self)
{
	background_task_reset(&self->task);
	explanation_free(&self->explanation);
	state_history_free(self->history);
	self->history = NULL;
	self->unsettled_version = 0;
	self->shown.view.known_until = INT64_MAX;
	path_trail_free(&self->trail);
	property_list_free(&self->shown.own);
	property_list_free(&self->rows);
	folds_free(&self->folds);
	self->shown.lines.count = self->links.all.count = 0;
	self->shown.view.cursor = self->shown.view.top = 0;
	self->width = 0;
	self->stage = WHY_WANTED;
}

void why_view_ask(struct view *view, struct question question)
{
	struct why_view *self = (struct why_view *)view;

	if (!trace_has_time(view->document->trace)) {
		notify(view->document, ROLE_TEXT, "this recording has no times, so no waits");
		return;
	}
	forget(self);
	free(self->span_name);
	question.span_name = self->span_name = memory_string(question.span_name ?: "");
	self->chain.count = 0;
	vec_push(self->chain, question);
	host_show_aside(view);
}

bool why_view_has_stepped(const struct view *view)
{
	return ((const struct why_view *)view)->chain.count > 1;
}

bool why_view_range(const struct view *view, int64_t *begin, int64_t *end)
{
	const struct why_view *self = (const struct why_view *)view;

	if (self->stage != WHY_READY || !self->explanation.has_range)
		return false;
	*begin = self->explanation.begin;
	*end = self->explanation.end;
	return true;
}

/* A position's time was a guess if the question came before the index was whole. */
static void settle_position(struct trace *trace, struct position *position)
{
	SCOPED(held_row) held = trace_row(trace, position);

	*position = held.row.position;
}

static void show_rows(struct why_view *self)
{
	self->width = self->shown.view.area.width;
	folds_apply(&self->folds, &self->rows, &self->shown.own);
	property_view_show(&self->shown, &self->shown.own, true);
}

static int64_t latest_time_of(const struct question *question)
{
	if (question->asks == ASK_BETWEEN)
		return MAX(question->position.time, question->other.time);
	if (question->asks == ASK_SPAN)
		return question->span.end.time;
	return question->asks == ASK_RANGE ? question->end : question->position.time;
}

static void begin_if_reached(struct why_view *self)
{
	struct document *document = self->shown.view.document;
	struct question *question = vec_last(self->chain);

	if (self->unsettled_version)
		document_want_more_history(document);
	if (document->history_version <= self->unsettled_version ||
	    !document_history_at(document, latest_time_of(question)))
		return;
	if (question->asks == ASK_EVENT || question->asks == ASK_BETWEEN)
		settle_position(document->trace, &question->position);
	if (question->asks == ASK_BETWEEN)
		settle_position(document->trace, &question->other);
	self->history = state_history_share(document_history(document));
	self->unsettled_version = document->history_version;
	self->stage = WHY_BEGUN;
}

static void take_answer(struct why_view *self)
{
	uint64_t version = self->unsettled_version;

	if (!self->is_settled) {
		forget(self);
		self->unsettled_version = version;
		return;
	}
	self->stage = WHY_READY;
	if (!explanation_is_settled(&self->explanation))
		self->shown.view.known_until = self->history->event_map->until;
}

static enum pace refresh(struct view *view)
{
	struct why_view *self = (struct why_view *)view;

	if (self->stage == WHY_WANTED)
		begin_if_reached(self);
	if (self->stage == WHY_BEGUN && background_task_poll(&self->task))
		take_answer(self);
	if (self->stage == WHY_READY && self->width != view->area.width)
		show_rows(self);
	return self->stage == WHY_READY ? PACE_DONE : PACE_WAITING;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct why_view *self = (const struct why_view *)view;
	size_t steps = self->chain.count - 1;

	line_string(out, view->has_focus ? ROLE_ACCENT : ROLE_HEADING, " Why ");
	if (self->stage == WHY_BEGUN)
		line_printf(out, ROLE_QUIET, "%d%% ", self->task.percent);
	if (vec_last(self->chain)->asks == ASK_BETWEEN)
		line_string(out, ROLE_TEXT, "from the mark to the cursor ");
	if (steps)
		line_printf(out, ROLE_TEXT, "%zu waker%s back ", steps, plural(steps));
}

static const char *why_empty(const struct view *view)
{
	return ((const struct why_view *)view)->stage == WHY_BEGUN ? "Following the path."
								   : document_history_status(view->document);
}

static void show_question(struct why_view *self)
{
	struct view *view = &self->shown.view;

	if (vec_last(self->chain)->position.stream != NOT_IN_RECORDING)
		host_show_event(view, &vec_last(self->chain)->position);
	host_show_aside(view);
}

static void step_to_waker(struct why_view *self)
{
	struct view *view = &self->shown.view;
	const struct waker *waker = &self->explanation.wait.waker;

	if (self->stage != WHY_READY || !waker->at.is_known) {
		notify(view->document, ROLE_TEXT,
		       self->stage == WHY_READY ? "no wakeup is known here" : "the answer is not ready yet");
	} else if (!why_has_waking_task(&self->explanation.wait)) {
		host_show_event(view, &waker->at.position);
		host_show_aside(view);
		notify(view->document, ROLE_TEXT, "the chain ends here: no task woke it");
	} else {
		struct question question = { .asks = ASK_WAKEUP,
					     .position = waker->at.position,
					     .source = self->explanation.wait.source,
					     .task = waker->task };

		forget(self);
		vec_push(self->chain, question);
		show_question(self);
	}
}

static void fold(struct why_view *self)
{
	struct property_view *shown = &self->shown;
	size_t row = folds_toggle(&self->folds, &self->rows, shown->lines.at[shown->view.cursor].row);

	show_rows(self);
	shown->view.cursor = vec_count_leading(line, shown->lines, line->row < row);
}

static void show_path(struct why_view *self)
{
	struct view *view = &self->shown.view;

	if (self->stage == WHY_READY && self->trail.steps.count)
		host_show_path(view, self->explanation.source, &self->explanation.path, &self->trail);
	else
		notify(view->document, ROLE_TEXT,
		       self->stage == WHY_READY ? "there is no path here" : "the answer is not ready yet");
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
	} else if (action == ACT_WHY_FOLD && row) {
		fold(self);
	} else if (action == ACT_WHY_UNFOLD && row) {
		folds_free(&self->folds);
		show_rows(self);
	} else if (action == ACT_WHY_LANES) {
		show_path(self);
	} else if (action == ACT_WHY_GO_BACK) {
		host_go_back(view);
	} else {
		return false;
	}
	return true;
}

static void drop_types(struct view *view)
{
	struct why_view *self = (struct why_view *)view;

	if (self->stage != WHY_READY)
		forget(self);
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
		.drop_types = drop_types,
		.release = release,
		.holds_keys = true,
	};
	struct why_view *self = NEW(struct why_view);

	self->shown.view = view_for(browser, &ops, "Why");
	self->task = (struct background_task){ .run = answer, .context = self };
	return &self->shown.view;
}
