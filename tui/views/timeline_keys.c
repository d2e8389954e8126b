/* What the keys and the mouse do in the timeline. A key that can do nothing says why. */
#include <time.h>

#include "tui/events/event_list.h"
#include "tui/views/timeline_parts.h"
#include "tui/views/timeline_view.h"

enum { LONGEST_WAIT = 30 * MILLISECOND };

static void say(const struct timeline_view *self, const char *text)
{
	notify(self->view.document, ROLE_TEXT, "%s", text);
}

void timeline_step(struct view *view, int64_t steps, bool scrolls)
{
	struct timeline_view *self = (struct timeline_view *)view;

	if (!timeline_settle(self))
		return;
	view->cursor = (size_t)CLAMP((int64_t)view->cursor + steps, 0, (int64_t)self->lanes.all.count - 1);
	if (scrolls)
		view->top = (size_t)MAX((int64_t)view->top + steps, 0);
}

/* Moves to the first event in that column or after it. Going left, it moves to the last one in it or before it. */
static void go_to_column(struct timeline_view *self, int64_t column, int direction)
{
	host_step_to_time(&self->view, scale_time(&self->zoom.scale, (size_t)(column + (direction == BACKWARD))),
			  direction);
}

void timeline_click(struct view *view, int x, int row)
{
	struct timeline_view *self = (struct timeline_view *)view;

	if (!timeline_settle(self))
		return;
	/* The browser has moved the cursor as if each lane were one row. */
	size_t lane = row < 0 ? self->lanes.all.count : timeline_lane_on_row(self, (size_t)row);

	view->cursor = MIN(lane < self->lanes.all.count ? lane : self->drawn_cursor, self->lanes.all.count - 1);
	if (x >= view->area.x + self->label_width)
		go_to_column(self, x - view->area.x - self->label_width, FORWARD);
}

static void go_to_state_start(struct timeline_view *self)
{
	SCOPED(event_links) links = { 0 };
	SCOPED(property_list) properties = { 0 };

	timeline_describe_lane(self, &links, &properties);
	if (properties.rows.count && properties.rows.at[0].link == LINK_EVENT)
		host_show_event(&self->view, &links.all.at[0]);
	else
		say(self, "this lane's state is not known here");
}

/* This is timeline_task_here(), but it says so if there is none. */
static int32_t needed_task(const struct timeline_view *self)
{
	int32_t task = timeline_task_here(self);

	if (!task)
		say(self, "no task is known to run on this CPU at the cursor");
	return task;
}

static void toggle_lane_here(struct timeline_view *self, const struct position *cursor)
{
	const struct lane *lane = timeline_current_lane(self);
	struct position naming = lane->kind == LANE_OF_CPU ? position_after(*cursor) : lane->naming;
	int32_t task = needed_task(self);

	if (task)
		timeline_view_toggle_lane(&self->view, timeline_source(self, lane), task, &naming);
}

/* With a mark elsewhere, the question is about the range from there. */
static void explain_lane(struct timeline_view *self, const struct position *cursor)
{
	const struct user_mark *mark = marks_active(host_marks(&self->view));
	struct question question = { .asks = ASK_WAIT,
				     .position = position_of_absent_event(cursor->time),
				     .source = timeline_source(self, timeline_current_lane(self)),
				     .task = needed_task(self) };

	if (mark && mark->position.time != cursor->time) {
		question.asks = ASK_RANGE;
		question.begin = MIN(mark->position.time, cursor->time);
		question.end = MAX(mark->position.time, cursor->time);
	}
	if (question.task)
		host_explain(&self->view, question);
}

/* A task that woke it is pinned. For an interrupt, the lane is that of its CPU. */
static void go_to_waker(struct timeline_view *self, const struct why *why)
{
	const struct waker *waker = &why->waker;
	struct lane_spec lane = { .source = (uint16_t)why->source->number, .cpu = waker->cpu };
	SCOPED(line) words = { 0 };

	if (why_has_waking_task(why)) {
		lane = lane_of_task(lane.source, waker->task);
		lanes_keep(&self->lanes,
			   (struct lane){ .kind = LANE_PINNED, .of = lane, .naming = waker->at.position });
	}
	if (waker->at.is_known) {
		/* host_show_event() would close the timeline. */
		navigation_show_event(&host_event_list(&self->view)->navigation, &waker->at.position);
		timeline_select(self, lane);
	}
	waker_describe(why, &words);
	say(self, text_terminated(&words.text));
}

static enum pace follow_waker(struct timeline_view *self, const struct position *cursor)
{
	struct waker_question question = { .source = timeline_source(self, timeline_current_lane(self)),
					   .task = self->waker_steps ? needed_task(self) : timeline_task_here(self),
					   .row = *cursor };

	if (cursor->time > self->lanes.history->settled_until)
		question.task = 0;
	if (!waker_search_poll(&self->waker, question))
		return PACE_WAITING;
	if (!self->waker_steps)
		return PACE_DONE;
	if (question.task)
		go_to_waker(self, waker_search_answer(&self->waker));
	self->waker_steps--;
	return PACE_WORKING;
}

/* The answer mostly comes at once. Waiting a moment for it lets keys that are typed ahead act at the waker. */
static void ask_for_waker(struct timeline_view *self, const struct position *cursor)
{
	int64_t deadline = clock_now() + LONGEST_WAIT;

	self->waker_steps++;
	say(self, "looking for the waker");
	while (follow_waker(self, cursor) == PACE_WAITING && clock_now() < deadline)
		nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND }, NULL);
}

enum pace timeline_finish_keys(struct timeline_view *self)
{
	const struct position *cursor = host_cursor(&self->view);

	if (event_list_is_unsettled(host_event_list(&self->view)))
		return self->wanted_row || self->waker_steps || self->view.covers_list ? PACE_WAITING : PACE_DONE;
	if (self->wanted_row && cursor && position_same_row(cursor, &self->left))
		notify(self->view.document, ROLE_TEXT, "there is no %s", self->wanted_row);
	self->wanted_row = NULL;
	plot_lane_finish_key(self);
	return cursor && (self->view.covers_list || self->waker_steps) ? follow_waker(self, cursor) : PACE_DONE;
}

static void expect_move(struct timeline_view *self, const char *wanted_row)
{
	self->wanted_row = wanted_row;
	self->left = *host_cursor(&self->view);
}

static void change_choice(struct timeline_view *self)
{
	static const char *const outcomes[] = {
		[CHOICE_MOST_DELAYED] = "the tasks with the longest waits for a CPU follow the CPUs",
		[CHOICE_BUSIEST] = "the tasks that ran longest follow the CPUs",
		[CHOICE_NONE] = "only the tasks that you pin have lanes",
	};

	if (!self->view.covers_list) {
		notify(self->view.document, ROLE_TEXT, "only the whole timeline (%s) fills its height with tasks",
		       key_of(ACT_VIEW_TIMELINE).text);
		return;
	}
	lanes_choose(&self->lanes, (self->lanes.choice + 1) % CHOICE_COUNT);
	say(self, outcomes[self->lanes.choice]);
}

static void fit(struct timeline_view *self, const struct position *cursor)
{
	const struct user_mark *mark = marks_active(host_marks(&self->view));

	if (mark && !position_same_row(&mark->position, cursor))
		zoom_to(&self->zoom, MIN(mark->position.time, cursor->time), MAX(mark->position.time, cursor->time));
	else
		zoom_to_all(&self->zoom);
}

static bool perform_zoom(struct timeline_view *self, enum action action, const struct position *cursor)
{
	struct zoom *zoom = &self->zoom;
	struct scale before = zoom->scale;
	const char *limit;

	switch (action) {
	case ACT_ZOOM_IN:
	case ACT_ZOOM_OUT:
		zoom_step(zoom, action == ACT_ZOOM_IN, cursor->time);
		limit = "this is as fine as the clock goes";
		break;
	case ACT_ZOOM_FIT:
		fit(self, cursor);
		limit = "this is from the mark to the cursor already";
		break;
	case ACT_PAN_LEFT:
		zoom_pan(zoom, -(int64_t)before.count / 2);
		limit = "this is the start of the recording";
		break;
	case ACT_PAN_RIGHT:
		zoom_pan(zoom, (int64_t)before.count / 2);
		limit = "this is the end of the recording";
		break;
	default:
		return false;
	}
	if (zoom->scale.start == before.start && zoom->scale.step == before.step)
		say(self, zoom->is_close || action == ACT_ZOOM_IN ? limit : "all of the recording is in sight");
	return true;
}

static bool perform_at_cursor(struct timeline_view *self, enum action action, const struct position *cursor)
{
	int64_t columns = (int64_t)self->zoom.scale.count, column = (int64_t)timeline_cursor_column(self);

	switch (action) {
	case ACT_COLUMN_LEFT:
		expect_move(self, "event in an earlier column");
		go_to_column(self, column - 1, BACKWARD);
		return true;
	case ACT_COLUMN_RIGHT:
		expect_move(self, "event in a later column");
		go_to_column(self, column == columns ? 0 : column + 1, FORWARD);
		return true;
	case ACT_EVENT_LEFT:
	case ACT_FIRST:
		expect_move(self, "earlier event");
		return host_pass_to_list(&self->view, action == ACT_FIRST ? action : ACT_UP);
	case ACT_EVENT_RIGHT:
	case ACT_LAST:
		expect_move(self, "later event");
		return host_pass_to_list(&self->view, action == ACT_LAST ? action : ACT_DOWN);
	case ACT_LANE_CAUSE:
		go_to_state_start(self);
		return true;
	case ACT_LANE_TASK:
		toggle_lane_here(self, cursor);
		return true;
	case ACT_LANE_WAKER:
		ask_for_waker(self, cursor);
		return true;
	case ACT_WHY:
		explain_lane(self, cursor);
		return true;
	default:
		return perform_zoom(self, action, cursor);
	}
}

static bool pass_to_list(struct timeline_view *self, enum action action)
{
	bool is_out_of_sight = action == ACT_TIME_MODE || action == ACT_TIME_DIGITS || action == ACT_RAW_GRAPH ||
			       action == ACT_KERNEL_TEXT;

	if (is_out_of_sight && self->view.covers_list)
		notify(self->view.document, ROLE_TEXT, "that has changed the list of events (%s)",
		       key_of(ACT_VIEW_EVENTS).text);
	return host_pass_to_list(&self->view, action);
}

/* Returns false if there is another pane to go to. */
static bool refuse_other_pane(const struct timeline_view *self)
{
	if (self->view.covers_list)
		notify(self->view.document, ROLE_TEXT, "there is no other pane; %s puts the timeline above the list",
		       key_of(ACT_TIMELINE_PANE).text);
	return self->view.covers_list;
}

static void move_to_lane(struct timeline_view *self, int64_t steps, bool scrolls)
{
	size_t before = self->view.cursor;

	timeline_step(&self->view, steps, scrolls);
	if (self->view.cursor == before)
		say(self, steps > 0 ? "this is the last lane" : "this is the first lane");
}

bool timeline_perform(struct view *view, enum action action)
{
	struct timeline_view *self = (struct timeline_view *)view;
	const struct position *cursor = host_cursor(view);
	bool scrolls, has_lanes = timeline_settle(self);
	int64_t steps = view_steps(view, action, &scrolls);

	/*
	 * Another key may move the cursor, so the question that is waiting would no longer be the one that was meant.
	 */
	if (action != ACT_LANE_WAKER)
		self->waker_steps = 0;
	self->wanted_row = NULL;
	self->waiting_plot_key = ACT_NONE;
	if (has_lanes && plot_lane_perform(self, action))
		return true;
	if (action == ACT_LANE_CHOICE)
		change_choice(self);
	else if (action == ACT_PLOT_ASK)
		timeline_ask_for_plot(self);
	else if (action == ACT_NEXT_PANE || action == ACT_PREVIOUS_PANE)
		return refuse_other_pane(self);
	else if (!steps && key_bindings[action].scope != SCOPE_TIMELINE)
		return (has_lanes && cursor && perform_at_cursor(self, action, cursor)) || pass_to_list(self, action);
	else if (!has_lanes)
		say(self, "the timeline has no lanes");
	else if (steps)
		move_to_lane(self, steps, scrolls);
	else if (!cursor)
		say(self, "no event is shown, so there is no cursor");
	else
		return perform_at_cursor(self, action, cursor);
	return true;
}
