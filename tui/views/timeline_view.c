#include "tui/views/timeline_view.h"

#include "model/times.h"
#include "report/caveats.h"
#include "report/state_properties.h"
#include "tui/views/host.h"
#include "tui/widgets/identity.h"
#include "tui/widgets/lane.h"
#include "tui/widgets/zoom.h"

/* The heading and the ruler go round the lanes. On the whole screen, the legend and the lane's state follow. */
enum { ROWS_ROUND_LANES = 2, ROWS_FOR_STATE = 4, WIDEST_LABEL = 20, LEAST_COLUMNS = 4, MOST_PATH_LANES = 8 };

struct lane {
	struct lane_spec of;
	char *label;
	bool is_of_path;
	const struct state_history *history;
	struct background_task following; /* it makes a task's coarse bins */
};

struct timeline_view {
	struct view view;
	const struct state_history *history; /* NULL until there is one */
	VEC(struct lane *) lanes;	     /* the tasks first */
	struct zoom zoom;
	struct position followed; /* the cursor, when it was last seen */
	int label_width;
	struct path_trail trail;
	bool wants_path_zoom;

	struct replay replay;
	VEC(struct bin) bins; /* of the lanes in sight; emptied to have them painted again */
	struct scale painted;
	size_t painted_top;
};

static size_t lanes_in_sight(const struct timeline_view *self)
{
	int height = self->view.area.height - ROWS_ROUND_LANES;

	return MIN(self->lanes.count,
		   (size_t)MAX(height - (self->view.covers_list ? MIN(ROWS_FOR_STATE, height / 2) : 0), 1));
}

static int wanted_height(const struct view *view)
{
	return (int)MAX(((const struct timeline_view *)view)->lanes.count, 1) + ROWS_ROUND_LANES;
}

static void step(struct view *view, int64_t steps, bool scrolls)
{
	struct timeline_view *self = (struct timeline_view *)view;
	size_t count = self->lanes.count, page = lanes_in_sight(self);

	if (!count)
		return;
	view->cursor = (size_t)CLAMP((int64_t)view->cursor + steps, 0, (int64_t)count - 1);
	if (scrolls)
		view->top = (size_t)MAX((int64_t)view->top + steps, 0);
	view->top = MIN(CLAMP(view->top, view->cursor - MIN(view->cursor, page - 1), view->cursor), count - page);
}

static void lane_free(struct lane *lane)
{
	free(background_task_reset(&lane->following));
	free(lane->label);
	free(lane);
}

static void add_lane(struct timeline_view *self, size_t index, struct lane_spec of, struct text *label)
{
	const struct recording *recording = self->view.document->trace->recording;
	struct lane *lane = NEW(struct lane);

	if (recording_has_several(recording))
		text_printf(label, " %s", recording->sources.at[of.source]->name);
	*lane = (struct lane){ .of = of, .label = memory_string(text_terminated(label)) };
	vec_push(self->lanes, lane);
	memmove(self->lanes.at + index + 1, self->lanes.at + index,
		(self->lanes.count - 1 - index) * sizeof(struct lane *));
	self->lanes.at[index] = lane;
	self->bins.count = label->len = 0;
}

static void remove_lane(struct timeline_view *self, size_t index)
{
	lane_free(self->lanes.at[index]);
	memmove(self->lanes.at + index, self->lanes.at + index + 1,
		(--self->lanes.count - index) * sizeof(struct lane *));
	self->bins.count = 0;
}

void timeline_view_toggle_lane(struct view *view, const struct source *source, int32_t task,
			       const struct position *position)
{
	struct timeline_view *self = (struct timeline_view *)view;
	SCOPED(text) label = { 0 };
	size_t index = 0;

	for (; index < self->lanes.count && self->lanes.at[index]->of.cpu == CPU_UNKNOWN; index++) {
		if (self->lanes.at[index]->of.task == task && self->lanes.at[index]->of.source == source->number) {
			notify(view->document, ROLE_TEXT, "%s has left the timeline", self->lanes.at[index]->label);
			remove_lane(self, index);
			return;
		}
	}
	names_label(view->document->trace->names, source, task, position, &label);
	notify(view->document, ROLE_TEXT, "%s has a lane in the timeline (%s)", text_terminated(&label),
	       key_of(ACT_VIEW_TIMELINE).text);
	add_lane(self, index,
		 (struct lane_spec){ .source = (uint16_t)source->number, .cpu = CPU_UNKNOWN, .task = task }, &label);
	self->view.cursor = index;
}

void timeline_view_show_path(struct view *view, const struct source *source, const struct path *path,
			     const struct path_trail *trail)
{
	struct timeline_view *self = (struct timeline_view *)view;
	struct position naming = position_of_absent_event(path->end);
	int32_t tasks[MOST_PATH_LANES];
	size_t count = path_main_tasks(path, tasks, MOST_PATH_LANES);
	SCOPED(text) label = { 0 };

	for (size_t i = self->lanes.count; i-- > 0;)
		if (self->lanes.at[i]->is_of_path)
			remove_lane(self, i);
	for (size_t i = 0; i < count; i++) {
		names_label(view->document->trace->names, source, tasks[i], &naming, &label);
		add_lane(self, i,
			 (struct lane_spec){ .source = (uint16_t)source->number, .cpu = CPU_UNKNOWN, .task = tasks[i] },
			 &label);
		self->lanes.at[i]->is_of_path = true;
	}
	self->trail.steps.count = 0;
	self->trail.end = trail->end;
	vec_each(step, trail->steps)
		vec_push(self->trail.steps, *step);
	self->wants_path_zoom = true;
	view->cursor = view->top = 0;
}

static void take_state_history(struct timeline_view *self)
{
	SCOPED(text) label = { 0 };

	self->zoom = (struct zoom){ .first = self->history->first_time, .last = self->history->last_time };
	vec_each(source, self->view.document->trace->recording->sources) {
		const struct source_record *record = &self->history->sources[(*source)->number];

		for (size_t cpu = 0; cpu < record->bins.count; cpu++) {
			if (!record->bins.at[cpu])
				continue;
			text_printf(&label, "CPU %zu", cpu);
			add_lane(self, self->lanes.count,
				 (struct lane_spec){ .source = (uint16_t)(*source)->number,
						     .cpu = (uint16_t)cpu,
						     .coarse = record->bins.at[cpu] },
				 &label);
		}
	}
}

static void *follow(void *context, const struct progress *progress)
{
	const struct lane *lane = context;

	return timeline_follow_task(lane->history, lane->of.source, lane->of.task, progress);
}

static enum pace follow_tasks(struct timeline_view *self)
{
	vec_each(entry, self->lanes) {
		struct lane *lane = *entry;

		if (lane->of.coarse)
			continue;
		if (!lane->history) {
			lane->history = self->history;
			lane->following = (struct background_task){ .run = follow, .context = lane };
		}
		if (!background_task_poll(&lane->following))
			return PACE_WAITING;
		lane->of.coarse = lane->following.result;
		self->bins.count = 0;
	}
	return PACE_DONE;
}

static void paint(struct timeline_view *self)
{
	const struct scale *scale = &self->zoom.scale;
	size_t count = lanes_in_sight(self);
	VEC(struct lane_spec) lanes = { 0 };

	if (self->bins.count == count * scale->count && self->painted_top == self->view.top &&
	    memcmp(&self->painted, scale, sizeof(*scale)) == 0)
		return;
	for (size_t i = 0; i < count; i++)
		vec_push(lanes, self->lanes.at[self->view.top + i]->of);
	vec_reserve(self->bins, count * scale->count);
	timeline_fill(self->history, &self->replay, scale, lanes.at, count, self->bins.at);
	self->bins.count = count * scale->count;
	self->painted = *scale;
	self->painted_top = self->view.top;
	vec_free(lanes);
}

/*
 * Updates all but the painting, which keys that are typed ahead need not wait for. Returns false if there are no lanes.
 */
static bool settle(struct timeline_view *self)
{
	struct view *view = &self->view;
	const struct position *cursor = host_cursor(view);

	if (!self->history && (self->history = document_history(view->document)))
		take_state_history(self);
	if (!self->history || !self->lanes.count)
		return false;
	self->label_width = 0;
	vec_each(lane, self->lanes)
		self->label_width = MAX(self->label_width, text_width(slice_of((*lane)->label)) + 2);
	self->label_width = MIN(self->label_width, MIN(WIDEST_LABEL, view->area.width / 3));
	zoom_resize(&self->zoom, (size_t)MAX(view->area.width - self->label_width - 1, LEAST_COLUMNS));
	if (self->wants_path_zoom) {
		zoom_to(&self->zoom, self->trail.steps.at[0].begin, self->trail.end);
		self->followed = cursor ? *cursor : self->followed;
		self->wants_path_zoom = false;
	}
	if (cursor && !position_same_row(cursor, &self->followed))
		zoom_reveal(&self->zoom, (self->followed = *cursor).time);
	step(view, 0, false);
	return true;
}

static enum pace refresh(struct view *view)
{
	struct timeline_view *self = (struct timeline_view *)view;
	bool was_ready = self->history;

	/* The first turn with a history asks for one more, as the view's room above the list depends on its lanes. */
	if (!settle(self) || !was_ready)
		return self->history && was_ready ? PACE_DONE : PACE_WAITING;
	return follow_tasks(self);
}

static size_t cursor_column(const struct timeline_view *self)
{
	const struct position *cursor = host_cursor(&self->view);

	return cursor ? zoom_column(&self->zoom, cursor->time) : self->zoom.scale.count;
}

static void format_heading(const struct timeline_view *self, bool has_focus, struct line *out)
{
	const struct scale *scale = &self->zoom.scale;
	bool is_in_ticks = trace_is_in_ticks(self->view.document->trace);

	line_string(out, ROLE_QUIET, glyph(GLYPH_RULE));
	line_string(out, has_focus ? ROLE_ACCENT : ROLE_HEADING, " Timeline ");
	if (scale->count)
		line_printf(out, ROLE_TEXT, "%s%s, %s a column ", self->zoom.is_close ? "" : "all ",
			    duration_text((int64_t)(scale->step * scale->count), is_in_ticks).text,
			    duration_text((int64_t)scale->step, is_in_ticks).text);
	if (scale->count && lanes_in_sight(self) < self->lanes.count)
		line_printf(out, ROLE_QUIET, " lane %zu/%zu ", self->view.cursor + 1, self->lanes.count);
	line_fill(out, ROLE_QUIET, glyph(GLYPH_RULE), self->view.area.width);
}

static void format_lane(const struct timeline_view *self, size_t row, bool is_current, struct line *out)
{
	const struct lane *lane = self->lanes.at[self->view.top + row];
	const struct scale *scale = &self->zoom.scale;

	line_string(out, ROLE_ACCENT, is_current ? ">" : " ");
	enum role usual_role = lane->of.task ? role_of_task(lane->of.task) : ROLE_TEXT;

	line_string(out, is_current ? ROLE_CURRENT : usual_role, lane->label);
	line_cut(out, self->label_width - 1);
	line_pad(out, self->label_width);
	if (lane->of.coarse || timeline_is_replayed(self->history, scale))
		lane_format(self->view.document->trace, &lane->of, scale, self->bins.at + row * scale->count,
			    lane->is_of_path ? &self->trail : NULL, cursor_column(self), out);
	else
		line_printf(out, ROLE_QUIET, "Following it: %d%%", lane->following.percent);
}

/* The ruler shows the cursor and the marks, and times where those leave room. */
static void format_ruler(const struct timeline_view *self, struct line *out)
{
	const struct view *view = &self->view;
	const struct scale *scale = &self->zoom.scale;
	SCOPED(text) ruler = { 0 };

	text_insert_fill(&ruler, 0, ' ', (ptrdiff_t)scale->count + 1);
	vec_each(mark, host_marks(view)->all)
		ruler.at[zoom_column(&self->zoom, mark->position.time)] = mark->letter;
	ruler.at[cursor_column(self)] = '|';
	line_pad(out, self->label_width);
	for (size_t i = 0, next_tick = 0; (i = (size_t)(out->width - self->label_width)) < scale->count;) {
		struct short_text time = time_text(scale_time(scale, i), trace_is_in_ticks(view->document->trace));
		size_t len = strlen(time.text) + 1;

		if (i >= next_tick && i + len <= scale->count && strspn(text_terminated(&ruler) + i, " ") > len) {
			line_printf(out, ROLE_QUIET, "%s%s", glyph(GLYPH_TICK), time.text);
			next_tick = i + len + 2 + scale->count / 16;
		} else {
			line_add(out, ROLE_ACCENT,
				 ruler.at[i] == '|' ? slice_of(glyph(GLYPH_HERE)) : (struct slice){ ruler.at + i, 1 });
		}
	}
}

/* Describes the state of the current lane at the cursor. */
static void describe_lane(const struct timeline_view *self, struct event_links *links, struct property_list *properties)
{
	const struct view *view = &self->view;
	const struct lane_spec *lane = &self->lanes.at[self->view.cursor]->of;

	if (!host_cursor(view))
		return;
	SCOPED(snapshot) snapshot = document_snapshot(
		view->document, host_cursor(view), view->document->trace->recording->sources.at[lane->source], false);

	snapshot_describe_one(&snapshot, host_cursor(view)->time, lane->cpu, lane->task, links, properties);
}

static void draw_line(struct view *view, int *row, struct line *line)
{
	canvas_line(&view->area, (*row)++, line, EMPHASIS_NONE);
	line_clear(line);
}

static void draw_lane_state(struct timeline_view *self, int row)
{
	SCOPED(event_links) links = { 0 };
	SCOPED(property_list) properties = { 0 };
	SCOPED(text) text = { 0 };
	SCOPED(line) line = { 0 };
	const struct lane *lane = self->lanes.at[self->view.cursor];

	if (lane->is_of_path)
		lane_format_path_legend(&line);
	else
		lane_format_legend(lane->of.cpu == CPU_UNKNOWN, &line);
	draw_line(&self->view, &row, &line);
	row += self->view.area.height - row >= 2 * ROWS_FOR_STATE;
	describe_lane(self, &links, &properties);
	property_list_print(&properties, &text);
	for (struct slice rest = text_slice(&text); rest.len;) {
		line_add(&line, ROLE_TEXT, slice_from(slice_cut(&rest, '\n'), 1));
		draw_line(&self->view, &row, &line);
	}
}

static void draw(struct view *view, enum emphasis cursor)
{
	struct timeline_view *self = (struct timeline_view *)view;
	bool has_lanes = self->history && settle(self);
	SCOPED(line) line = { 0 };
	int row = 0;

	format_heading(self, cursor == EMPHASIS_SELECTED, &line);
	draw_line(view, &row, &line);
	if (!has_lanes) {
		line_printf(&line, ROLE_QUIET, " %s",
			    self->history ? caveat_of_no_switches(view->document->trace)
					  : document_history_status(view->document));
		draw_line(view, &row, &line);
		return;
	}
	paint(self);
	for (size_t i = 0; i < lanes_in_sight(self); i++) {
		format_lane(self, i, cursor == EMPHASIS_SELECTED && view->top + i == view->cursor, &line);
		draw_line(view, &row, &line);
	}
	format_ruler(self, &line);
	draw_line(view, &row, &line);
	if (self->view.covers_list)
		draw_lane_state(self, row);
}

/* Moves to the first event in that column or after it. Going left, it moves to the last one in it or before it. */
static void go_to_column(struct timeline_view *self, int64_t column, int direction)
{
	host_step_to_time(&self->view, scale_time(&self->zoom.scale, (size_t)(column + (direction == BACKWARD))),
			  direction);
}

static void click(struct view *view, int x, int row)
{
	struct timeline_view *self = (struct timeline_view *)view;

	(void)row;
	if (settle(self) && x >= view->area.x + self->label_width)
		go_to_column(self, x - view->area.x - self->label_width, FORWARD);
}

static void go_to_state_start(struct timeline_view *self)
{
	SCOPED(event_links) links = { 0 };
	SCOPED(property_list) properties = { 0 };

	describe_lane(self, &links, &properties);
	if (properties.rows.count && properties.rows.at[0].link == LINK_EVENT)
		host_show_event(&self->view, &links.all.at[0]);
	else
		notify(self->view.document, ROLE_TEXT, "this lane's state is not known here");
}

/* Returns the lane's task, or the one that runs on its CPU at the cursor; or 0, having said that there is none. */
static int32_t task_here(struct timeline_view *self, const struct source **source)
{
	struct view *view = &self->view;
	const struct lane_spec *lane = &self->lanes.at[self->view.cursor]->of;

	*source = view->document->trace->recording->sources.at[lane->source];
	if (lane->task)
		return lane->task;
	SCOPED(snapshot) snapshot = document_snapshot(view->document, host_cursor(view), *source, false);
	const struct task_state *running = snapshot.cpus.at[lane->cpu].running;

	if (running && !task_is_idle(running))
		return running->id;
	notify(view->document, ROLE_TEXT, "no task is known to run on this CPU at the cursor");
	return 0;
}

static void toggle_lane_here(struct timeline_view *self, const struct position *cursor)
{
	struct position after = position_after(*cursor);
	const struct source *source;
	int32_t task = task_here(self, &source);

	if (task)
		timeline_view_toggle_lane(&self->view, source, task, &after);
}

/* With a mark elsewhere, the question is about the range from there. */
static void explain_lane(struct timeline_view *self, const struct position *cursor, const struct user_mark *mark)
{
	struct question question = { .asks = ASK_WAIT, .position = position_of_absent_event(cursor->time) };

	question.task = task_here(self, &question.source);
	if (mark && mark->position.time != cursor->time) {
		question.asks = ASK_RANGE;
		question.begin = MIN(mark->position.time, cursor->time);
		question.end = MAX(mark->position.time, cursor->time);
	}
	if (question.task)
		host_explain(&self->view, question);
}

static bool perform_at_cursor(struct timeline_view *self, enum action action, const struct position *cursor)
{
	struct zoom *zoom = &self->zoom;
	const struct user_mark *mark = marks_active(host_marks(&self->view));
	int64_t columns = (int64_t)zoom->scale.count, column = (int64_t)cursor_column(self);

	switch (action) {
	case ACT_ZOOM_IN:
	case ACT_ZOOM_OUT:
		zoom_step(zoom, action == ACT_ZOOM_IN, cursor->time);
		return true;
	case ACT_ZOOM_FIT:
		if (mark && !position_same_row(&mark->position, cursor))
			zoom_to(zoom, MIN(mark->position.time, cursor->time), MAX(mark->position.time, cursor->time));
		else
			zoom->is_close = false;
		return true;
	case ACT_PAN_LEFT:
	case ACT_PAN_RIGHT:
		zoom_pan(zoom, action == ACT_PAN_LEFT ? -columns / 2 : columns / 2);
		return true;
	case ACT_COLUMN_LEFT:
		go_to_column(self, column - 1, BACKWARD);
		return true;
	case ACT_COLUMN_RIGHT:
		go_to_column(self, column == columns ? 0 : column + 1, FORWARD);
		return true;
	case ACT_LANE_CAUSE:
		go_to_state_start(self);
		return true;
	case ACT_LANE_TASK:
		toggle_lane_here(self, cursor);
		return true;
	case ACT_WHY:
		explain_lane(self, cursor, mark);
		return true;
	default:
		return false;
	}
}

static bool perform(struct view *view, enum action action)
{
	struct timeline_view *self = (struct timeline_view *)view;
	const struct position *cursor = host_cursor(view);
	bool scrolls;
	int64_t steps = view_steps(view, action, &scrolls);

	if (steps) {
		step(view, steps, scrolls);
		return true;
	}
	if (settle(self) && cursor && perform_at_cursor(self, action, cursor))
		return true;
	if (action == ACT_EVENT_RIGHT || action == ACT_EVENT_LEFT)
		action = action == ACT_EVENT_RIGHT ? ACT_DOWN : ACT_UP;
	return host_pass_to_list(view, action);
}

static void release(struct view *view)
{
	struct timeline_view *self = (struct timeline_view *)view;

	vec_each(lane, self->lanes)
		lane_free(*lane);
	vec_free(self->lanes);
	vec_free(self->bins);
	path_trail_free(&self->trail);
	replay_free(&self->replay);
}

struct view *timeline_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(TIMELINE) | IN(EVENTS) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		.step = step,
		.draw = draw,
		.perform = perform,
		.click = click,
		.release = release,
		.has_no_rows = true,
		.on_filter = ON_FILTER_CLOSES_IF_COVERING,
		.wanted_height = wanted_height,
	};
	struct timeline_view *self = NEW(struct timeline_view);

	self->view = view_for(browser, &ops, "Timeline");
	return &self->view;
}
