#include "tui/views/timeline_view.h"

#include "report/caveats.h"
#include "report/state_properties.h"
#include "tui/views/timeline_parts.h"

enum { USUAL_LABEL_WIDTH = 20, LEAST_COLUMNS = 4, MOST_PATH_LANES = 8 };

void timeline_select(struct timeline_view *self, struct lane_spec lane)
{
	self->wanted_lane = lane;
	self->wants_lane = true;
}

void timeline_view_toggle_lane(struct view *view, const struct source *source, int32_t task,
			       const struct position *position)
{
	struct timeline_view *self = (struct timeline_view *)view;
	struct lane lane = { .kind = LANE_PINNED, .of = lane_of_task(source->number, task), .naming = *position };
	SCOPED(text) label = { 0 };

	names_label(view->document->trace->names, source, task, position, &label);
	if (lanes_drop(&self->lanes, &lane.of)) {
		notify(view->document, ROLE_TEXT, "%s is no longer pinned in the timeline", text_terminated(&label));
		return;
	}
	notify(view->document, ROLE_TEXT, "%s has a lane in the timeline (%s)", text_terminated(&label),
	       key_of(ACT_VIEW_TIMELINE).text);
	lanes_keep(&self->lanes, lane);
	timeline_select(self, lane.of);
}

void timeline_view_show_path(struct view *view, const struct source *source, const struct path *path,
			     const struct path_trail *trail)
{
	struct timeline_view *self = (struct timeline_view *)view;
	int32_t tasks[MOST_PATH_LANES];
	size_t count = path_main_tasks(path, tasks, MOST_PATH_LANES);

	lanes_drop_path(&self->lanes);
	for (size_t i = 0; i < count; i++)
		lanes_keep(&self->lanes, (struct lane){ .kind = LANE_OF_PATH,
							.of = lane_of_task(source->number, tasks[i]),
							.naming = position_of_absent_event(path->end) });
	self->trail.steps.count = 0;
	self->trail.end = trail->end;
	vec_each(step, trail->steps)
		vec_push(self->trail.steps, *step);
	self->wants_path_zoom = true;
	if (count)
		timeline_select(self, lane_of_task(source->number, tasks[0]));
}

void timeline_view_add_plot(struct view *view, struct plot_spec *spec, enum level level)
{
	struct timeline_view *self = (struct timeline_view *)view;

	timeline_select(self, lanes_add_plot(&self->lanes, spec, level));
}

bool timeline_view_has_use_for(const struct view *view, enum action action)
{
	const struct timeline_view *self = (const struct timeline_view *)view;
	bool is_on_plot = view->cursor < self->lanes.all.count && timeline_current_lane(self)->kind == LANE_OF_PLOT;

	if (action == ACT_PLOT_HEAT)
		return is_on_plot && plot_lane_may_have_heat(timeline_current_lane(self));
	if (action == ACT_PLOT_PEAK || action == ACT_PLOT_WHOLE)
		return is_on_plot;
	return !is_on_plot || (action != ACT_LANE_TASK && action != ACT_LANE_WAKER && action != ACT_LANE_CHOICE);
}

static void drop_work_on_history(struct timeline_view *self)
{
	waker_search_free(&self->waker);
	self->waker = (struct waker_search){ 0 };
	painting_free(&self->painting);
	self->painting = (struct painting){ 0 };
}

static void take_state_history(struct timeline_view *self)
{
	if (!lanes_offer_history(&self->lanes, document_history(self->view.document)))
		return;
	drop_work_on_history(self);
	lanes_change_history(&self->lanes);
	const struct state_history *history = self->lanes.history;

	/* The cursor may only now have come within the timeline. */
	if (self->followed.time > self->zoom.last)
		self->followed = POSITION_START;
	self->waker.history = history;
	self->zoom.first = history->first_time;
	self->zoom.last = history->last_time;
	self->view.known_until = history->event_map->until;
}

/* The cursor stays on its lane, wherever that goes. */
static void arrange_lanes(struct timeline_view *self)
{
	struct view *view = &self->view;
	struct lanes *lanes = &self->lanes;

	if (!self->wants_lane && lanes->all.count)
		timeline_select(self, timeline_current_lane(self)->of);
	lanes_arrange(lanes, view->covers_list ? timeline_room(self) : 0);
	size_t index = self->wants_lane ? lanes_find(lanes, &self->wanted_lane) : lanes->all.count;

	self->wants_lane = false;
	if (index < lanes->all.count)
		view->cursor = index;
	else if (view->cursor >= lanes->all.count)
		view->cursor = lanes->all.count ? lanes->all.count - 1 : 0;
}

bool timeline_settle(struct timeline_view *self)
{
	struct view *view = &self->view;
	const struct position *cursor = host_cursor(view);
	int width = view->area.width;

	if (!self->lanes.history)
		return false;
	arrange_lanes(self);
	if (!self->lanes.all.count)
		return false;
	self->label_width = MIN(self->lanes.widest_label + 2, CLAMP(USUAL_LABEL_WIDTH, width / 6, width / 3));
	zoom_resize(&self->zoom, (size_t)MAX(width - self->label_width - 1, LEAST_COLUMNS));
	if (self->wants_path_zoom) {
		zoom_to(&self->zoom, self->trail.steps.at[0].begin, self->trail.end);
		self->followed = cursor ? *cursor : self->followed;
		self->wants_path_zoom = false;
	}
	if (cursor && !position_same_row(cursor, &self->followed))
		zoom_reveal(&self->zoom, (self->followed = *cursor).time);
	return true;
}

const char *timeline_why_empty(const struct timeline_view *self)
{
	struct document *document = self->view.document;

	return self->lanes.history ? caveat_of_no_switches(document->trace) : document_history_status(document);
}

int32_t timeline_task_here(const struct timeline_view *self)
{
	const struct lane *lane = timeline_current_lane(self);

	if (lane->kind != LANE_OF_CPU)
		return lane->kind == LANE_OF_PLOT ? 0 : lane->of.task;
	if (!document_history_at(self->view.document, host_cursor(&self->view)->time))
		return 0;
	SCOPED(snapshot) snapshot =
		document_snapshot(self->view.document, host_cursor(&self->view), timeline_source(self, lane), false);
	const struct task_state *running = snapshot.cpus.at[lane->of.cpu].running;

	return running ? task_shown_id(running) : 0;
}

void timeline_describe_lane(const struct timeline_view *self, struct event_links *links,
			    struct property_list *properties)
{
	const struct position *cursor = host_cursor(&self->view);
	const struct lane *lane = timeline_current_lane(self);

	if (!cursor || !document_history_at(self->view.document, cursor->time))
		return;
	SCOPED(snapshot) snapshot = document_snapshot(self->view.document, cursor, timeline_source(self, lane), false);

	snapshot_describe_one(&snapshot, cursor->time, lane->of.cpu, lane->of.task, links, properties);
}

static enum pace refresh(struct view *view)
{
	struct timeline_view *self = (struct timeline_view *)view;

	document_want_more_history(view->document);
	take_state_history(self);
	timeline_settle(self);
	if (!self->lanes.history)
		return PACE_WAITING;
	enum pace pace = lanes_work(&self->lanes, view->document->rows_version);

	enum pace plotting = lanes_work_on_plots(&self->lanes, timeline_settle(self) ? &self->zoom.scale : NULL);

	if (timeline_settle(self))
		pace = timeline_finish_keys(self) ?: pace;
	pace = MAX(pace, plotting);
	/* The view's room above the list depends on its lanes, so a change of those asks for one more turn. */
	if (self->refreshed_version != self->lanes.version)
		pace = PACE_WORKING;
	self->refreshed_version = self->lanes.version;
	return self->lanes.history == document_history(view->document) ? pace : MAX(pace, PACE_RENEWING);
}

static void drop_types(struct view *view)
{
	struct timeline_view *self = (struct timeline_view *)view;

	if (self->lanes.all.count && !self->wants_lane)
		timeline_select(self, timeline_current_lane(self)->of);
	drop_work_on_history(self);
	lanes_forget(&self->lanes);
}

static void drop_selection(struct view *view)
{
	plots_stop(&((struct timeline_view *)view)->lanes.plots);
}

static void release(struct view *view)
{
	struct timeline_view *self = (struct timeline_view *)view;

	drop_work_on_history(self);
	lanes_free(&self->lanes);
	path_trail_free(&self->trail);
}

struct view *timeline_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(TIMELINE) | IN(EVENTS) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		.step = timeline_step,
		.draw = timeline_draw,
		.perform = timeline_perform,
		.click = timeline_click,
		.drop_selection = drop_selection,
		.ignores_filters = true,
		.drop_types = drop_types,
		.release = release,
		.has_no_rows = true,
		.on_filter = ON_FILTER_CLOSES_IF_COVERING,
		.wanted_height = timeline_wanted_height,
	};
	struct timeline_view *self = NEW(struct timeline_view);

	self->view = view_for(browser, &ops, "Timeline");
	self->lanes.trace = self->view.document->trace;
	self->lanes.plots.document = self->view.document;
	self->waiting_plot_key = ACT_NONE;
	return &self->view;
}
