/* A plot's lane in the timeline: its rows, what the footer says of it, and what the keys do on it. */
#include "tui/events/event_list.h"
#include "tui/views/timeline_parts.h"
#include "tui/widgets/chart.h"

static struct plot_columns columns_of(const struct timeline_view *self, const struct lane *lane)
{
	return shown_plot_columns(lane->plot, lane->rank, &self->zoom.scale);
}

/* Returns NULL if the cursor is out of sight, or its column is not known yet. */
static const struct plot_column *column_here(const struct timeline_view *self, const struct plot_columns *columns)
{
	const struct position *cursor = host_cursor(&self->view);
	size_t index = cursor ? plot_columns_find(columns, cursor->time) : columns->all.count;

	if (columns->is_rough || index == columns->all.count || !columns->all.at[index].is_ready)
		return NULL;
	return &columns->all.at[index];
}

static void print_name(const struct lane *lane, struct text *out)
{
	struct plot *plot = shown_plot_so_far(lane->plot);

	if (lane->rank >= lane->plot->series.numbers.count) {
		plot_print_title(&lane->plot->spec, out);
		return;
	}
	pthread_mutex_lock(&plot->lock);
	plot_print_series(plot, lane->plot->series.numbers.at[lane->rank], out);
	pthread_mutex_unlock(&plot->lock);
}

/* Above the list there is no footer, so the figures of the cursor's column stand in the title. */
static void print_status(const struct timeline_view *self, const struct shown_plot *shown,
			 const struct plot_columns *columns, struct text *out)
{
	const struct plot_column *here = column_here(self, columns);

	if (shown->fault.is_set) {
		text_string(out, shown->fault.text);
	} else if (!shown->whole) {
		text_printf(out, "gathering: %d%%", shown->next_whole.plot ? shown->gathering.task.percent : 0);
	} else if (!columns->all.count) {
		plot_print_why_empty(shown->whole, out);
	} else if (columns->is_rough) {
		text_printf(out, "rough; refining: %d%%", shown->closing_in.percent);
	} else if (here && !self->view.covers_list) {
		text_string(out, "here: ");
		plot_print_column(columns, here, out);
	} else {
		plot_print_figures(columns, &columns->total, out);
	}
}

void plot_lane_format(const struct timeline_view *self, const struct lane *lane, bool is_current, struct line *rows)
{
	SCOPED(plot_columns) columns = columns_of(self, lane);
	const struct plot_column *here = column_here(self, &columns);
	int width = self->view.area.width;
	SCOPED(text) name = { 0 };
	SCOPED(text) status = { 0 };

	print_name(lane, &name);
	print_status(self, lane->plot, &columns, &status);
	line_string(rows, ROLE_ACCENT, is_current ? ">" : " ");
	line_add(rows, is_current ? ROLE_CURRENT : ROLE_TEXT, text_slice(&name));
	line_cut(rows, MAX(width - text_width(text_slice(&status)) - 2, width / 2));
	line_printf(rows, lane->plot->fault.is_set ? ROLE_TROUBLE : ROLE_QUIET, "  %s", text_terminated(&status));
	chart_format(&(struct chart){ .columns = &columns,
				      .shows_heat = lane->plot->shows_heat,
				      .axis_width = self->label_width,
				      .height = lane->plot_rows,
				      .here = here ? (size_t)(here - columns.all.at) : SIZE_MAX },
		     rows + 1);
}

/* Returns the event that Enter goes to, and words for it; or NULL if the column has none. */
static const struct position *find_target(const struct timeline_view *self, const struct plot_columns *columns,
					  const struct plot_column *column, const char **words)
{
	*words = "the event that set the level";
	if (!column->bin.values.count)
		return column->knows_entering ? &column->entering_at : NULL;
	const struct position *cursor = host_cursor(&self->view);
	/* A cursor that has been put on an extreme says which is meant. */
	bool dips = !position_same_row(cursor, &column->bin.extremes.greatest) &&
		    ((position_same_row(cursor, &column->bin.extremes.least) &&
		      position_same_row(cursor, &columns->total.extremes.least)) ||
		     plot_column_dips(columns, column));

	if (columns->spec->subject == PLOT_RATE)
		*words = "the first event";
	else if (columns->spec->subject == PLOT_SPANS)
		*words = dips ? "the end of the shortest" : "the end of the longest";
	else
		*words = dips ? "the least" : "the greatest";
	return dips ? &column->bin.extremes.least : &column->bin.extremes.greatest;
}

void plot_lane_describe(const struct timeline_view *self, struct text *out)
{
	const struct lane *lane = timeline_current_lane(self);
	SCOPED(plot_columns) columns = columns_of(self, lane);
	const struct plot_column *here = column_here(self, &columns);
	const char *words;

	if (here) {
		text_printf(out, "From %s: ", time_text(here->begin, columns.is_in_ticks).text);
		plot_print_column(&columns, here, out);
	}
	text_char(out, '\n');
	if (here && find_target(self, &columns, here, &words))
		text_printf(out, "%s goes to %s; ", key_of(ACT_LANE_CAUSE).text, words);
	text_printf(out, "%s takes the plot away\n", key_of(ACT_LANE_TASK).text);
	if (lane->plot->whole)
		plot_print_omissions(lane->plot->whole, out);
}

/* A hole in a cut changes a queue, but is no row. */
static bool is_row(const struct timeline_view *self, const struct position *position)
{
	struct recording *recording = self->lanes.trace->recording;

	return position->stream < recording->stream_count &&
	       position->block < recording_stream(recording, position->stream)->block_count;
}

static void go_to_spike(struct timeline_view *self, const struct plot_columns *columns)
{
	const struct plot_column *here = column_here(self, columns);
	const char *words;
	const struct position *target = here ? find_target(self, columns, here, &words) : NULL;

	if (target && is_row(self, target))
		host_show_event(&self->view, target);
	else
		notify(self->view.document, ROLE_TEXT, "this plot has no value at the cursor; %s goes to its peak",
		       key_of(ACT_PLOT_PEAK).text);
}

/* Returns the first event of the column that has the highest rate, or the lowest but for those with none. */
static const struct position *find_extreme_rate(const struct plot_columns *columns, bool is_highest)
{
	const struct plot_column *best = NULL;

	vec_each(column, columns->all) {
		double rise = best ? plot_column_rate(columns, column) - plot_column_rate(columns, best) : 0;

		if (column->bin.values.count && (!best || (is_highest ? rise > 0 : rise < 0)))
			best = column;
	}
	return best ? &best->bin.extremes.greatest : NULL;
}

static void go_to_extreme(struct timeline_view *self, const struct plot_columns *columns, bool is_highest)
{
	const struct position *target = is_highest ? &columns->total.extremes.greatest : &columns->total.extremes.least;

	if (columns->spec->subject == PLOT_RATE)
		target = find_extreme_rate(columns, is_highest);
	if (!columns->total.values.count || !is_row(self, target))
		notify(self->view.document, ROLE_TEXT, "this plot has no value in sight");
	else
		navigation_show_event(&host_event_list(&self->view)->navigation, target);
}

/* An extreme is known only once all that is in sight is. */
static void go_to_value(struct timeline_view *self, enum action action)
{
	const struct lane *lane = timeline_current_lane(self);
	SCOPED(plot_columns) columns = columns_of(self, lane);

	if (!lane->plot->fault.is_set && (!lane->plot->whole || columns.is_rough))
		self->waiting_plot_key = action;
	else if (action == ACT_LANE_CAUSE)
		go_to_spike(self, &columns);
	else
		go_to_extreme(self, &columns, action == ACT_PLOT_PEAK);
}

void plot_lane_finish_key(struct timeline_view *self)
{
	enum action action = self->waiting_plot_key;

	self->waiting_plot_key = ACT_NONE;
	if (action != ACT_NONE && timeline_current_lane(self)->kind == LANE_OF_PLOT)
		go_to_value(self, action);
}

bool plot_lane_may_have_heat(const struct lane *lane)
{
	const struct plot_spec *spec = &lane->plot->spec;

	return spec->subject == PLOT_SPANS || (spec->subject == PLOT_VALUE && !spec->is_level);
}

static void toggle_enlarged(struct timeline_view *self)
{
	if (self->view.covers_list)
		lanes_enlarge_plots(&self->lanes, !self->lanes.enlarges_plots);
	else
		notify(self->view.document, ROLE_TEXT, "only in the whole timeline (%s) can a plot take the screen",
		       key_of(ACT_VIEW_TIMELINE).text);
}

bool plot_lane_perform(struct timeline_view *self, enum action action)
{
	const struct lane *lane = timeline_current_lane(self);
	bool is_for_plots = action == ACT_PLOT_PEAK || action == ACT_PLOT_DIP || action == ACT_PLOT_WHOLE ||
			    action == ACT_PLOT_HEAT;

	if (lane->kind != LANE_OF_PLOT) {
		if (is_for_plots)
			notify(self->view.document, ROLE_TEXT, "this lane is no plot; %s adds one",
			       key_of(ACT_PLOT_ASK).text);
		return is_for_plots;
	}
	if (action == ACT_LANE_CAUSE || action == ACT_PLOT_PEAK || action == ACT_PLOT_DIP) {
		go_to_value(self, action);
	} else if (action == ACT_LANE_TASK) {
		lanes_remove_plot(&self->lanes, lane->plot);
	} else if (action == ACT_PLOT_WHOLE || ((action == ACT_BACK || action == ACT_CLOSE) &&
						self->lanes.enlarges_plots && self->view.covers_list)) {
		toggle_enlarged(self);
	} else if (action == ACT_PLOT_HEAT && plot_lane_may_have_heat(lane)) {
		shown_plot_toggle_heat(lane->plot);
	} else if (action == ACT_PLOT_HEAT) {
		notify(self->view.document, ROLE_TEXT, "a rate or a level has no heat map");
	} else if (action == ACT_LANE_WAKER) {
		notify(self->view.document, ROLE_TEXT, "a plot has no task, and so no waker");
	} else {
		return action == ACT_WHY && host_pass_to_list(&self->view, action);
	}
	return true;
}
