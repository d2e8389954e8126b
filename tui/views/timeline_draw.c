/*
 * Puts the timeline on the screen: the heading, the lanes with their bars, and the ruler. On the whole screen, the
 * legend and the current lane's state follow.
 */
#include "tui/views/timeline_parts.h"
#include "tui/widgets/bars.h"
#include "tui/widgets/chart.h"
#include "tui/widgets/identity.h"
#include "tui/widgets/lane.h"
#include "tui/widgets/ruler.h"

enum { LEAST_FOOTER_ROWS = 5, MOST_FOOTER_ROWS = 8, FOOTER_SHARE = 6 };

/* One frame's rows, as they are drawn from the top. */
struct sheet {
	struct timeline_view *self;
	struct line line;
	int row, end; /* rows from @end on are not drawn */
};

static void end_line(struct sheet *sheet)
{
	if (sheet->row < sheet->end)
		canvas_line(&sheet->self->view.area, sheet->row++, &sheet->line, EMPHASIS_NONE);
	line_clear(&sheet->line);
}

static bool has_notes(const struct view *view)
{
	vec_each(mark, host_marks(view)->all)
		if (mark->note)
			return true;
	return false;
}

/* These are the heading and the ruler. */
static int rows_round_lanes(const struct view *view)
{
	return 2 + has_notes(view);
}

size_t timeline_room(const struct timeline_view *self)
{
	int height = self->view.area.height - rows_round_lanes(&self->view);
	int footer = MIN(CLAMP(height / FOOTER_SHARE, LEAST_FOOTER_ROWS, MOST_FOOTER_ROWS), height / 2);

	return (size_t)MAX(self->view.covers_list ? height - footer : height, 1);
}

int timeline_wanted_height(const struct view *view)
{
	size_t rows = 0;

	vec_each(lane, ((const struct timeline_view *)view)->lanes.all)
		if (lane->kind != LANE_RANKED && lane->kind != LANE_OF_MARKERS)
			rows += lane_height(lane);
	return (int)MAX(rows, 1) + rows_round_lanes(view);
}

static void forget_activities(struct painting *painting)
{
	vec_each(one, painting->activities)
		vec_free(one->bars);
	painting->activities.count = 0;
}

void painting_free(struct painting *painting)
{
	forget_activities(painting);
	vec_free(painting->activities);
	vec_free(painting->bins);
	replay_free(&painting->replay);
}

/* The heights of all the lanes depend on this, so it is not only for those in sight. */
static void paint_activities(struct timeline_view *self)
{
	struct painting *painting = &self->painting;
	const struct scale *scale = &self->zoom.scale;
	VEC(struct lane_spec) specs = { 0 };

	if (painting->version == self->lanes.version && memcmp(&painting->scale, scale, sizeof(*scale)) == 0)
		return;
	painting->version = self->lanes.version;
	painting->scale = *scale;
	painting->count = 0;
	forget_activities(painting);
	if (!self->view.covers_list || !self->zoom.is_close || !activities_are_near(self->lanes.history, scale))
		return;
	vec_each(lane, self->lanes.all) {
		vec_push(specs, lane->of);
		vec_push(painting->activities, (struct activities){ 0 });
	}
	activities_find(self->lanes.history, &painting->replay, scale, specs.at, specs.count, painting->activities.at);
	vec_free(specs);
}

/* Nearly every task sleeps in some call, so that gives a row only to those that the user has chosen. */
static bool has_activity_row(const struct timeline_view *self, size_t index)
{
	enum lane_kind kind = self->lanes.all.at[index].kind;

	if (index >= self->painting.activities.count || kind == LANE_OF_MARKERS || kind == LANE_OF_PLOT)
		return false;
	const struct activities *found = &self->painting.activities.at[index];
	int64_t longest = kind == LANE_RANKED ? found->longest_run : found->longest;

	return (uint64_t)longest / self->painting.scale.step >= SHORTEST_NAMED_BAR;
}

static size_t height_of(const struct timeline_view *self, size_t index)
{
	return lane_height(&self->lanes.all.at[index]) + has_activity_row(self, index);
}

/* Returns the first lane on a screen that ends with lane @last. */
static size_t top_for_last(const struct timeline_view *self, size_t last)
{
	size_t top = last, rows = height_of(self, last), room = timeline_room(self);

	while (top && (rows += height_of(self, top - 1)) <= room)
		top--;
	return top;
}

static size_t lane_on_row(const struct timeline_view *self, size_t top, size_t row)
{
	for (; top < self->lanes.all.count && row >= height_of(self, top); top++)
		row -= height_of(self, top);
	return MIN(top, self->lanes.all.count);
}

size_t timeline_lane_on_row(const struct timeline_view *self, size_t row)
{
	return row < timeline_room(self) ? lane_on_row(self, self->drawn_top, row) : self->lanes.all.count;
}

static void scroll_to_cursor(struct timeline_view *self)
{
	struct view *view = &self->view;
	size_t lowest = MIN(view->cursor, top_for_last(self, self->lanes.all.count - 1));

	view->top = CLAMP(view->top, top_for_last(self, view->cursor), lowest);
	self->drawn_top = view->top;
	self->drawn_cursor = view->cursor;
}

/* A task that is not yet born looks as one that has died: it is known not to be there. */
static void blank_before(int64_t birth, const struct scale *scale, struct bin *bins)
{
	size_t column = scale_index(scale, birth);

	for (size_t i = 0; i < column; i++)
		bins[i] = (struct bin){ .who = -STATUS_DEAD, .known = BIN_FULL };
	if (birth < scale->start || column == scale->count)
		return;
	if (!bins[column].known)
		bins[column].who = -STATUS_DEAD;
	bins[column].known = BIN_FULL;
}

/* There may be very many tasks, so one walk over them serves all the lanes. Only the first with each id counts. */
static void blank_unborn_tasks(struct timeline_view *self)
{
	struct painting *painting = &self->painting;
	const struct task_stats_list *tasks = &self->lanes.history->task_stats;
	struct idmap keys = { 0 };
	VEC(struct bin *) rows = { 0 };

	for (size_t i = 0; i < painting->count; i++) {
		const struct lane_spec *lane = &self->lanes.all.at[painting->top + i].of;
		struct bin *bins = painting->bins.at + i * painting->scale.count;

		if (lane_is_of_task(lane) && bins->known < BIN_FULL && idmap_add(&keys, lane_key(lane)) == rows.count)
			vec_push(rows, bins);
	}
	for (size_t i = 0, left = rows.count; left && i < tasks->count; i++) {
		const struct task_stats *task = &tasks->at[i];
		struct lane_spec lane = { .source = task->source, .cpu = CPU_UNKNOWN, .task = task->id };
		uint32_t row = idmap_find(&keys, lane_key(&lane));

		if (row == IDMAP_ABSENT || !rows.at[row])
			continue;
		if (task->was_born)
			blank_before(task->first_time, &painting->scale, rows.at[row]);
		rows.at[row] = NULL;
		left--;
	}
	idmap_free(&keys);
	vec_free(rows);
}

static void paint_bins(struct timeline_view *self)
{
	struct painting *painting = &self->painting;
	const struct lanes *lanes = &self->lanes;
	size_t top = self->view.top, end = MIN(lane_on_row(self, top, timeline_room(self) - 1) + 1, lanes->all.count);
	VEC(struct lane_spec) specs = { 0 };

	if (painting->top == top && painting->count == end - top)
		return;
	painting->top = top;
	painting->count = end - top;
	for (size_t i = top; i < end; i++)
		vec_push(specs, lanes->all.at[i].of);
	for (size_t i = top; i < end; i++) {
		struct lane_spec queue = lane_of_queue(&lanes->all.at[i].of);

		if (lanes->all.at[i].kind != LANE_OF_CPU)
			continue;
		queue.coarse = following_bins(&lanes->following, &queue);
		vec_push(specs, queue);
	}
	vec_reserve(painting->bins, specs.count * painting->scale.count);
	timeline_fill(lanes->history, &painting->replay, &painting->scale, specs.at, specs.count, painting->bins.at);
	blank_unborn_tasks(self);
	vec_free(specs);
}

static void draw_heading(struct sheet *sheet, bool has_lanes, bool has_focus)
{
	static const char *const choices[] = {
		[CHOICE_MOST_DELAYED] = "most delayed tasks",
		[CHOICE_BUSIEST] = "busiest tasks",
		[CHOICE_NONE] = "pinned tasks only",
	};
	const struct timeline_view *self = sheet->self;
	const struct scale *scale = &self->zoom.scale;
	bool is_in_ticks = trace_is_in_ticks(self->lanes.trace);
	struct line *out = &sheet->line;

	line_string(out, ROLE_QUIET, glyph(GLYPH_RULE));
	line_string(out, has_focus ? ROLE_ACCENT : ROLE_HEADING, " Timeline ");
	if (has_lanes) {
		const char *choice = self->lanes.enlarges_plots ? "plots only" : choices[self->lanes.choice];

		line_printf(out, ROLE_TEXT, "%s%s, %s a column%s%s ", self->zoom.is_close ? "" : "all ",
			    duration_text((int64_t)(scale->step * scale->count), is_in_ticks).text,
			    duration_text((int64_t)scale->step, is_in_ticks).text, self->view.covers_list ? ", " : "",
			    self->view.covers_list ? choice : "");
		if (self->painting.count < self->lanes.all.count)
			line_printf(out, ROLE_QUIET, " lane %zu/%zu ", self->view.cursor + 1, self->lanes.all.count);
		if (following_is_busy(&self->lanes.following))
			line_printf(out, ROLE_QUIET, " queues %d%% ", self->lanes.following.pass.percent);
	}
	line_fill(out, ROLE_QUIET, glyph(GLYPH_RULE), self->view.area.width);
	end_line(sheet);
}

/* Returns the column in which this lane wakes the current lane's task, or the scale's count. */
static size_t waker_column(const struct timeline_view *self, const struct lane *lane)
{
	const struct why *why = self->view.covers_list ? waker_search_answer(&self->waker) : NULL;

	if (!why || !why->waker.at.is_known || why->source->number != lane->of.source)
		return self->zoom.scale.count;
	bool is_waker = lane->kind == LANE_OF_CPU ? lane->of.cpu == why->waker.cpu
						  : why_has_waking_task(why) && lane->of.task == why->waker.task;

	return is_waker ? zoom_column(&self->zoom, why->waker.at.position.time) : self->zoom.scale.count;
}

static void add_label(struct sheet *sheet, const struct lane *lane, bool is_current)
{
	const struct timeline_view *self = sheet->self;
	enum role role = lane->kind == LANE_OF_CPU ? ROLE_TEXT : role_of_task(lane->of.task);

	line_string(&sheet->line, ROLE_ACCENT, is_current ? ">" : " ");
	lanes_format_label(&self->lanes, lane, is_current ? ROLE_CURRENT : role, self->label_width - 2, &sheet->line);
	line_pad(&sheet->line, self->label_width);
}

/* This is the label of a row under a lane. */
static void add_caption(struct sheet *sheet, const char *caption)
{
	line_printf(&sheet->line, ROLE_QUIET, "  %s", caption);
	line_cut(&sheet->line, sheet->self->label_width - 1);
	line_pad(&sheet->line, sheet->self->label_width);
}

static void draw_state(struct sheet *sheet, const struct lane *lane, const struct bin *bins, const struct bin *queue)
{
	const struct timeline_view *self = sheet->self;
	struct lane_picture picture = { .trace = self->lanes.trace,
					.lane = &lane->of,
					.scale = &self->zoom.scale,
					.bins = bins,
					.queue = queue,
					.trail = lane->kind == LANE_OF_PATH ? &self->trail : NULL,
					.here = timeline_cursor_column(self),
					.waker = waker_column(self, lane) };

	if (lane->of.coarse || timeline_is_replayed(self->lanes.history, picture.scale))
		lane_format(&picture, &sheet->line);
	else
		line_printf(&sheet->line, ROLE_QUIET, "Following it: %d%%", self->lanes.following.pass.percent);
	end_line(sheet);
}

static void draw_markers(struct sheet *sheet, const struct lane *lane)
{
	const struct timeline_view *self = sheet->self;
	struct bars bars = { 0 };

	for (size_t row = 0; row < lane->marker_rows; row++, bars.count = 0) {
		if (row && row + 1 == lane->marker_rows && lane->marker_rows < lane->markers->row_count)
			add_caption(sheet, "and deeper");
		else if (!sheet->line.width)
			add_caption(sheet, row ? "" : "markers");
		marker_row_pick(&lane->markers->rows[row], &self->zoom.scale, &bars);
		bars_format(&bars, &self->lanes.markers->event_map->labels, &self->zoom.scale, &sheet->line);
		end_line(sheet);
	}
	vec_free(bars);
}

static void draw_plot(struct sheet *sheet, const struct lane *lane, bool is_current)
{
	struct line *rows = NEW_ARRAY(struct line, lane_height(lane));

	plot_lane_format(sheet->self, lane, is_current, rows);
	/* The top of a plot alone would pass for all of it, so only the title of one that does not fit is drawn. */
	bool fits = sheet->row + (int)lane_height(lane) <= sheet->end;

	for (size_t i = 0; i < lane_height(lane); i++) {
		if (fits || !i)
			line_append(&sheet->line, &rows[i]);
		end_line(sheet);
		line_free(&rows[i]);
	}
	free(rows);
}

static void draw_lanes(struct sheet *sheet, bool has_focus)
{
	const struct timeline_view *self = sheet->self;
	const struct painting *painting = &self->painting;
	const struct scale *scale = &self->zoom.scale;
	const struct bin *bins = painting->bins.at, *queue = bins + painting->count * scale->count;

	sheet->end = sheet->row + (int)timeline_room(self);
	for (size_t i = painting->top; i < painting->top + painting->count; i++, bins += scale->count) {
		const struct lane *lane = &self->lanes.all.at[i];

		if (lane->kind == LANE_OF_PLOT) {
			draw_plot(sheet, lane, has_focus && i == self->view.cursor);
			continue;
		}
		add_label(sheet, lane, has_focus && i == self->view.cursor);
		if (lane->kind != LANE_OF_MARKERS)
			draw_state(sheet, lane, bins, queue);
		if (lane->kind == LANE_OF_CPU)
			queue += scale->count;
		draw_markers(sheet, lane);
		if (has_activity_row(self, i)) {
			add_caption(sheet, "in");
			bars_format(&painting->activities.at[i].bars, &self->lanes.history->event_map->labels, scale,
				    &sheet->line);
			end_line(sheet);
		}
	}
	sheet->end = self->view.area.height;
}

static void draw_ruler(struct sheet *sheet)
{
	const struct timeline_view *self = sheet->self;
	SCOPED(ruler) ruler = { .zoom = &self->zoom,
				.is_in_ticks = trace_is_in_ticks(self->lanes.trace),
				.here = timeline_cursor_column(self) };

	vec_each(mark, host_marks(&self->view)->all)
		vec_push(
			ruler.marks,
			(struct ruler_mark){ .time = mark->position.time, .letter = mark->letter, .note = mark->note });
	line_pad(&sheet->line, self->label_width);
	ruler_format(&ruler, &sheet->line);
	end_line(sheet);
	if (!has_notes(&self->view))
		return;
	line_pad(&sheet->line, self->label_width);
	ruler_format_notes(&ruler, &sheet->line);
	end_line(sheet);
}

static void draw_legend(struct sheet *sheet)
{
	enum lane_kind kind = timeline_current_lane(sheet->self)->kind;

	if (kind == LANE_OF_PATH)
		lane_format_path_legend(&sheet->line);
	else if (kind == LANE_OF_CPU)
		lane_format_cpu_legend(sheet->self->view.area.width, &sheet->line);
	else
		lane_format_task_legend(&sheet->line);
	end_line(sheet);
}

static void draw_plot_footer(struct sheet *sheet)
{
	const struct shown_plot *plot = timeline_current_lane(sheet->self)->plot;
	SCOPED(text) text = { 0 };

	chart_format_legend(&plot->spec, plot->shows_heat, &sheet->line);
	end_line(sheet);
	plot_lane_describe(sheet->self, &text);
	for (struct slice rest = text_slice(&text); rest.len; end_line(sheet)) {
		line_pad(&sheet->line, 1);
		line_add(&sheet->line, ROLE_TEXT, slice_cut(&rest, '\n'));
	}
}

/* They take the last row, if the footer has left it free. */
static void draw_offers(struct sheet *sheet)
{
	SCOPED(line) offers = { 0 };

	timeline_format_offers(sheet->self, &offers);
	if (!offers.width || sheet->self->view.is_for_mail)
		return;
	sheet->row = MAX(sheet->row, sheet->end - 1);
	line_printf(&sheet->line, ROLE_ACCENT, " %s", key_of(ACT_PLOT_ASK).text);
	line_string(&sheet->line, ROLE_QUIET, " plots ");
	line_append(&sheet->line, &offers);
	line_string(&sheet->line, ROLE_QUIET, "or any value");
	end_line(sheet);
}

/* The waker has a row to itself even while it is not known, so that the state under it does not jump. */
static void draw_footer(struct sheet *sheet)
{
	const struct why *why = waker_search_answer(&sheet->self->waker);
	SCOPED(event_links) links = { 0 };
	SCOPED(property_list) properties = { 0 };
	SCOPED(text) text = { 0 };

	draw_legend(sheet);
	if (why) {
		line_printf(&sheet->line, ROLE_ACCENT, " %s ", why->waker.at.is_known ? glyph(GLYPH_WAKER) : " ");
		waker_describe(why, &sheet->line);
	}
	end_line(sheet);
	timeline_describe_lane(sheet->self, &links, &properties);
	property_list_print(&properties, &text);
	for (struct slice rest = text_slice(&text); rest.len && sheet->row < sheet->end;) {
		line_add(&sheet->line, ROLE_TEXT, slice_from(slice_cut(&rest, '\n'), 1));
		end_line(sheet);
	}
}

void timeline_draw(struct view *view, enum emphasis cursor)
{
	struct timeline_view *self = (struct timeline_view *)view;
	struct sheet sheet = { .self = self, .end = view->area.height };
	bool has_lanes = self->lanes.history && timeline_settle(self), has_focus = cursor == EMPHASIS_SELECTED;

	if (has_lanes) {
		paint_activities(self);
		scroll_to_cursor(self);
		paint_bins(self);
	}
	draw_heading(&sheet, has_lanes, has_focus);
	if (has_lanes) {
		draw_lanes(&sheet, has_focus);
		draw_ruler(&sheet);
	} else {
		line_printf(&sheet.line, ROLE_QUIET, " %s", timeline_why_empty(self));
		end_line(&sheet);
	}
	if (has_lanes && view->covers_list) {
		(timeline_current_lane(self)->kind == LANE_OF_PLOT ? draw_plot_footer : draw_footer)(&sheet);
		draw_offers(&sheet);
	}
	line_free(&sheet.line);
}
