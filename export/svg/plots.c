/* A plot as SVG: a panel for each series, all on the same times. */
#include "export/svg/svg.h"
#include "report/plot_words.h"

enum { PANEL_WIDTH = 2 * SVG_PLOT_COLUMNS, PANEL_LEFT = SVG_WIDTH - SVG_MARGIN - PANEL_WIDTH };
enum { TALL_PANEL = 300, LOW_PANEL = 120, PIXELS_PER_TICK = 30, PIXELS_PER_TIME = 130, TICK_LENGTH = 5, SHADES = 6 };

#define NO_TIP slice_of("")
#define RANGE_COLOUR "#8db8e0"
#define LINE_COLOUR "#14508c"
#define GAP_COLOUR "#f8cfcf"
#define UNKNOWN_COLOUR "#e6e6e6"
#define GRID_COLOUR "#d9d9d9"
#define LINE_WIDTH 2.0

struct panel {
	struct text *out;
	const struct plot *plot;
	const struct plot_columns *columns;
	struct plot_axis axis;
	int top, height;
};

static double y_of(const struct panel *panel, long double value)
{
	return panel->top + (1 - plot_axis_share(&panel->axis, value)) * panel->height;
}

/* Returns the whole height of a column. */
static struct svg_box box_of(const struct panel *panel, const struct plot_column *column)
{
	double width = (double)PANEL_WIDTH / (double)panel->columns->all.count;

	return (struct svg_box){ .x = PANEL_LEFT + width * (double)(column - panel->columns->all.at),
				 .y = panel->top,
				 .width = width,
				 .height = panel->height };
}

/* Returns the part of the column between two values. It can be seen even if they are the same. */
static struct svg_box box_between(const struct panel *panel, const struct plot_column *column, long double low,
				  long double high)
{
	struct svg_box box = box_of(panel, column);

	box.y = y_of(panel, high) - LINE_WIDTH / 2;
	box.height = y_of(panel, low) - y_of(panel, high) + LINE_WIDTH;
	return box;
}

static void add_grid_line(const struct panel *panel, double y, struct short_text label)
{
	svg_box(panel->out, (struct svg_box){ .x = PANEL_LEFT, .y = y - 0.5, .width = PANEL_WIDTH, .height = 1 },
		GRID_COLOUR, NO_TIP);
	svg_text(panel->out, SVG_ENDING_AT, PANEL_LEFT - TICK_LENGTH, y - SVG_LINE / 2.0, slice_of(label.text));
}

static void add_value_axis(const struct panel *panel)
{
	const struct plot_axis *axis = &panel->axis;
	long double ticks[TALL_PANEL / PIXELS_PER_TICK];
	size_t count = plot_axis_ticks(axis, ticks, (size_t)panel->height / PIXELS_PER_TICK);

	add_grid_line(panel, y_of(panel, axis->high), plot_axis_text(axis, axis->high));
	add_grid_line(panel, y_of(panel, axis->low), plot_axis_text(axis, axis->low));
	for (size_t i = 0; i < count; i++) {
		double y = y_of(panel, ticks[i]);

		if (y >= panel->top + SVG_LINE && y <= panel->top + panel->height - SVG_LINE)
			add_grid_line(panel, y, plot_axis_text(axis, ticks[i]));
	}
}

static void add_values(const struct panel *panel, const struct plot_column *column)
{
	const struct plot_spec *spec = panel->plot->spec;
	SCOPED(text) tip = { 0 };
	int64_t low, high;

	if (!plot_column_extent(column, &low, &high))
		return;
	text_printf(&tip, "%s: ", time_text(column->begin, panel->plot->is_in_ticks).text);
	plot_print_column(panel->columns, column, &tip);
	if (spec->subject == PLOT_RATE) {
		svg_box(panel->out, box_between(panel, column, 0, plot_column_rate(panel->columns, column)),
			LINE_COLOUR, text_slice(&tip));
		return;
	}
	long double mean = distribution_mean(&column->bin.values);

	svg_box(panel->out, box_between(panel, column, low, high), spec->is_level ? LINE_COLOUR : RANGE_COLOUR,
		text_slice(&tip));
	if (!spec->is_level)
		svg_box(panel->out, box_between(panel, column, mean, mean), LINE_COLOUR, text_slice(&tip));
}

static void add_heat(const struct panel *panel)
{
	static const char *const shades[SHADES] = { "#9ecae1", "#6baed6", "#4292c6", "#2171b5", "#08519c", "#08306b" };
	const struct plot_axis *axis = &panel->axis;
	double height = (double)panel->height / (axis->last_bucket - axis->first_bucket + 1);
	unsigned buckets_per_label = 1 + (unsigned)(SVG_LINE / height);

	for (unsigned bucket = axis->first_bucket; bucket <= axis->last_bucket; bucket++) {
		double y = panel->top + (axis->last_bucket - bucket) * height;

		if ((axis->last_bucket - bucket) % buckets_per_label == 0)
			add_grid_line(panel, y + height, plot_bucket_text(axis, bucket));
		vec_each(column, panel->columns->all) {
			struct svg_box box = box_of(panel, column);
			unsigned shade = heat_shade(column->heat[bucket], axis->hottest, SHADES);

			box.y = y;
			box.height = height;
			if (shade)
				svg_box(panel->out, box, shades[shade - 1],
					slice_of(grouped(column->heat[bucket]).text));
		}
	}
}

static void add_time_axis(const struct panel *panel)
{
	const struct plot *plot = panel->plot;
	long double length = (long double)plot->scale.step * plot->scale.count;
	int64_t interval = (int64_t)CLAMP(round_interval(length * PIXELS_PER_TIME / PANEL_WIDTH), 1, 1e18L);
	int bottom = panel->top + panel->height;

	for (int64_t i = plot->first / interval; i <= plot->last / interval; i++) {
		struct short_text time = round_time_text(i * interval, (uint64_t)interval, plot->is_in_ticks);
		double x = PANEL_LEFT + (double)(time_difference(i * interval, plot->first) / length) * PANEL_WIDTH;

		if (x < PANEL_LEFT || x + (double)strlen(time.text) * SVG_CHARACTER / 2 > SVG_WIDTH)
			continue;
		svg_box(panel->out, (struct svg_box){ .x = x, .y = bottom + 1, .width = 1, .height = TICK_LENGTH },
			"#666", NO_TIP);
		svg_text(panel->out, SVG_CENTRED, x, bottom + TICK_LENGTH, slice_of(time.text));
	}
	svg_text(panel->out, SVG_QUIET, SVG_MARGIN, bottom + TICK_LENGTH,
		 slice_of(plot->is_in_ticks ? "ticks" : "seconds"));
}

static void add_panel(const struct panel *panel, bool shows_heat)
{
	vec_each(column, panel->columns->all) {
		bool is_unknown = panel->plot->spec->is_level && !column->knows_entering && !column->bin.values.count;

		if (column->gap || (column->is_ready && is_unknown))
			svg_box(panel->out, box_of(panel, column), column->gap ? GAP_COLOUR : UNKNOWN_COLOUR,
				slice_of(column->gap ? "events are missing" : "not known"));
	}
	if (shows_heat) {
		add_heat(panel);
	} else {
		add_value_axis(panel);
		vec_each(column, panel->columns->all)
			add_values(panel, column);
	}
	add_time_axis(panel);
}

static const char *legend_of(const struct plot_spec *spec, bool shows_heat)
{
	if (shows_heat)
		return "Darker is more, on a logarithmic scale.";
	if (spec->is_level)
		return "Grey: the level is not known.";
	return spec->subject == PLOT_RATE ? "Blue: the rate." : "Light blue: least to greatest. Dark blue: mean.";
}

void svg_write_plot(const struct plot *plot, const struct series_list *list, bool shows_heat, struct text *out)
{
	SCOPED(text) body = { 0 };
	SCOPED(text) words = { 0 };
	int y = SVG_MARGIN + SVG_LINE;

	text_printf(&words, "%s, %s a column", plot->trace->recording->name,
		    duration_text((int64_t)plot->scale.step, plot->is_in_ticks).text);
	svg_text(&body, SVG_QUIET, SVG_MARGIN, SVG_MARGIN, text_slice(&words));
	vec_each(series, list->numbers) {
		SCOPED(plot_columns) columns = plot_columns_of(plot, *series, &plot->scale);
		struct panel panel = { .out = &body,
				       .plot = plot,
				       .columns = &columns,
				       .axis = plot_axis_of(&columns),
				       .top = y + SVG_LINE + SVG_MARGIN,
				       .height = list->numbers.count == 1 ? TALL_PANEL : LOW_PANEL };

		words.len = 0;
		plot_print_series(plot, *series, &words);
		text_string(&words, ": ");
		plot_print_figures(&columns, &columns.total, &words);
		svg_text(&body, SVG_TITLE, SVG_MARGIN, y, text_slice(&words));
		add_panel(&panel, shows_heat);
		y = panel.top + panel.height + SVG_LINE + SVG_MARGIN;
	}
	words.len = 0;
	text_printf(&words, "%s Red: events are missing.\n", legend_of(plot->spec, shows_heat));
	if (list->left_out)
		text_printf(&words, "Left out: %zu series with fewer values\n", list->left_out);
	plot_print_omissions(plot, &words);
	for (struct slice rest = text_slice(&words); rest.len; y += SVG_LINE)
		svg_text(&body, SVG_QUIET, SVG_MARGIN, y, slice_cut(&rest, '\n'));
	svg_write_document(text_slice(&body), y + SVG_MARGIN, out);
}
