#include "tui/widgets/chart.h"

#include "tui/widgets/lane.h"

enum { DOTS_PER_ROW = 4, EIGHTHS_PER_ROW = 8, ROWS_PER_TICK = 4, MOST_TICKS = 16, SHADES = 4 };

#define UNKNOWN_SIGN "?"

/* An empty text is a blank cell. */
struct sign {
	char text[sizeof("⣿")];
};

/* The columns are drawn into this one at a time, and then read off by rows. */
struct drawing {
	const struct chart *chart;
	struct plot_axis axis;
	struct sign *signs; /* of one column, from the bottom */

	/* In a heat map one of these is 1. */
	size_t buckets_per_row, rows_per_bucket;
	uint64_t hottest;
};

static struct sign sign_of(const char *text)
{
	struct sign sign = { 0 };

	memcpy(sign.text, text, MIN(strlen(text), sizeof(sign.text) - 1));
	return sign;
}

static const char *shade_sign(unsigned shade)
{
	static const char *const shades[SHADES + 1][2] = {
		{ "", "" }, { "░", "." }, { "▒", ":" }, { "▓", "*" }, { "█", "#" }
	};

	return shades[shade][style_is_ascii()];
}

/* Each side has a bit for each of its dots, from the bottom. The left shows a range, and the right a line. */
static struct sign sign_of_dots(unsigned left, unsigned right)
{
	static const uint8_t braille[2][DOTS_PER_ROW] = { { 0x40, 0x04, 0x02, 0x01 }, { 0x80, 0x20, 0x10, 0x08 } };
	unsigned bits = 0, all = left | right;

	if (!all)
		return sign_of("");
	if (style_is_ascii() && all & (all - 1))
		return sign_of(right ? "+" : "|");
	if (style_is_ascii())
		return (struct sign){ { "_.-\""[__builtin_ctz(all)] } };
	for (unsigned dot = 0; dot < DOTS_PER_ROW; dot++)
		bits |= (left >> dot & 1) * braille[0][dot] | (right >> dot & 1) * braille[1][dot];
	/* This is U+2800 plus those bits, in UTF-8. */
	return (struct sign){ { (char)0xe2, (char)(0xa0 | bits >> 6), (char)(0x80 | (bits & 0x3f)) } };
}

static size_t dot_of(const struct drawing *drawing, long double value)
{
	double highest = (double)(drawing->chart->height * DOTS_PER_ROW - 1);

	return (size_t)(plot_axis_share(&drawing->axis, value) * highest + 0.5);
}

static unsigned dots_in_row(size_t row, size_t low, size_t high)
{
	unsigned dots = 0;

	for (size_t dot = 0; dot < DOTS_PER_ROW; dot++)
		dots |= (unsigned)(row * DOTS_PER_ROW + dot >= low && row * DOTS_PER_ROW + dot <= high) << dot;
	return dots;
}

static void draw_range(struct drawing *drawing, const struct plot_column *column)
{
	bool is_level = drawing->chart->columns->spec->is_level;
	int64_t low, high;

	if (!plot_column_extent(column, &low, &high))
		return;
	size_t bottom = dot_of(drawing, low), top = dot_of(drawing, high);
	size_t line = dot_of(drawing, is_level ? (long double)column->leaving : distribution_mean(&column->bin.values));
	bool has_line = !is_level || column->knows_leaving;

	line = CLAMP(line, bottom, top);
	for (size_t row = 0; row < drawing->chart->height; row++)
		drawing->signs[row] =
			sign_of_dots(dots_in_row(row, bottom, top), has_line ? dots_in_row(row, line, line) : 0);
}

static void draw_rate(struct drawing *drawing, const struct plot_column *column)
{
	double share = plot_axis_share(&drawing->axis, plot_column_rate(drawing->chart->columns, column));
	size_t eighths = MAX((size_t)(share * (double)(drawing->chart->height * EIGHTHS_PER_ROW) + 0.5), 1);

	if (!column->bin.values.count)
		return;
	for (size_t row = 0; row * EIGHTHS_PER_ROW < eighths; row++)
		drawing->signs[row] =
			sign_of(glyph(GLYPH_LEVEL_1 + MIN(eighths - row * EIGHTHS_PER_ROW, EIGHTHS_PER_ROW) - 1));
}

static unsigned first_bucket_of(const struct drawing *drawing, size_t row)
{
	return drawing->axis.first_bucket + (unsigned)(row / drawing->rows_per_bucket * drawing->buckets_per_row);
}

static uint64_t heat_in_row(const struct drawing *drawing, const struct plot_column *column, size_t row)
{
	size_t first = first_bucket_of(drawing, row);
	uint64_t count = 0;

	for (size_t bucket = first; bucket < MIN(first + drawing->buckets_per_row, LOG2_BUCKET_COUNT); bucket++)
		count += column->heat[bucket];
	return count;
}

/* Every row has as many buckets as the next, or one would seem hotter than it is. */
static void lay_out_heat(struct drawing *drawing)
{
	size_t buckets = drawing->axis.last_bucket - drawing->axis.first_bucket + 1, height = drawing->chart->height;

	drawing->buckets_per_row = (buckets + height - 1) / height;
	drawing->rows_per_bucket = MAX(height / buckets, 1);
	vec_each(column, drawing->chart->columns->all)
		for (size_t row = 0; row < height; row++)
			drawing->hottest = MAX(drawing->hottest, heat_in_row(drawing, column, row));
}

static void draw_heat(struct drawing *drawing, const struct plot_column *column)
{
	for (size_t row = 0; row < drawing->chart->height; row++)
		drawing->signs[row] =
			sign_of(shade_sign(heat_shade(heat_in_row(drawing, column, row), drawing->hottest, SHADES)));
}

/* Returns the row for a sign of doubt. It hides no extreme, and is not at the bottom, where it might pass for zero. */
static size_t row_for_doubt(const struct drawing *drawing)
{
	size_t height = drawing->chart->height;

	for (size_t row = height; row-- > 0;)
		if (!drawing->signs[row].text[0])
			return row;
	return (height - 1) / 2;
}

static void add_column(struct drawing *drawing, const struct plot_column *column, struct line *rows)
{
	const struct chart *chart = drawing->chart;
	const struct plot_spec *spec = chart->columns->spec;
	bool is_here = (size_t)(column - chart->columns->all.at) == chart->here;
	bool is_unknown = column->is_ready && spec->is_level && !column->knows_entering && !column->bin.values.count;
	enum role role = chart->columns->is_rough ? ROLE_QUIET : ROLE_BAR;

	memset(drawing->signs, 0, chart->height * sizeof(*drawing->signs));
	if (chart->shows_heat)
		draw_heat(drawing, column);
	else if (spec->subject == PLOT_RATE)
		draw_rate(drawing, column);
	else
		draw_range(drawing, column);
	size_t doubt = row_for_doubt(drawing);

	for (size_t row = 0; row < chart->height; row++) {
		struct line *out = &rows[chart->height - 1 - row];

		if (row == doubt && column->gap)
			line_string(out, ROLE_TROUBLE, glyph(GLYPH_GAP));
		else if (row == doubt && is_unknown)
			line_string(out, ROLE_QUIET, UNKNOWN_SIGN);
		else if (drawing->signs[row].text[0])
			line_string(out, is_here ? ROLE_HEADING : role, drawing->signs[row].text);
		else
			line_string(out, ROLE_QUIET, is_here && !style_is_ascii() ? "┊" : " ");
	}
}

static void label_values(const struct drawing *drawing, struct short_text *labels)
{
	const struct plot_axis *axis = &drawing->axis;
	size_t height = drawing->chart->height;
	long double ticks[MOST_TICKS];
	size_t count = plot_axis_ticks(axis, ticks, MIN(height / (ROWS_PER_TICK - 1), MOST_TICKS));

	for (size_t i = 0; i < count; i++)
		labels[dot_of(drawing, ticks[i]) / DOTS_PER_ROW] = plot_axis_text(axis, ticks[i]);
	labels[0] = plot_axis_text(axis, axis->low);
	labels[height - 1] = plot_axis_text(axis, axis->high);
}

static void label_heat(const struct drawing *drawing, struct short_text *labels)
{
	for (size_t row = 0; row < drawing->chart->height; row += drawing->rows_per_bucket)
		if (first_bucket_of(drawing, row) <= drawing->axis.last_bucket)
			labels[row] = plot_bucket_text(&drawing->axis, first_bucket_of(drawing, row));
}

static void add_axis(const struct drawing *drawing, struct line *rows)
{
	const struct chart *chart = drawing->chart;
	struct short_text *labels = NEW_ARRAY(struct short_text, chart->height);

	if (drawing->axis.has_values)
		(chart->shows_heat ? label_heat : label_values)(drawing, labels);
	for (size_t row = 0; row < chart->height; row++) {
		struct line *out = &rows[chart->height - 1 - row];
		const char *label = labels[row].text, *tick = style_is_ascii() ? "+" : "┤";

		/* A part of a number would be another number. */
		if ((int)strlen(label) >= chart->axis_width)
			label = "";
		line_pad(out, chart->axis_width - 1 - (int)strlen(label));
		line_printf(out, ROLE_QUIET, "%s%s", label, label[0] ? tick : glyph(GLYPH_BAR));
	}
	free(labels);
}

void chart_format(const struct chart *chart, struct line *rows)
{
	struct drawing drawing = { .chart = chart,
				   .axis = plot_axis_of(chart->columns),
				   .signs = NEW_ARRAY(struct sign, chart->height),
				   .buckets_per_row = 1,
				   .rows_per_bucket = 1 };

	if (chart->shows_heat)
		lay_out_heat(&drawing);
	add_axis(&drawing, rows);
	vec_each(column, chart->columns->all)
		add_column(&drawing, column, rows);
	free(drawing.signs);
}

size_t chart_heat_height(const struct chart *chart)
{
	struct drawing drawing = { .chart = chart, .axis = plot_axis_of(chart->columns) };
	size_t height = chart->height;

	lay_out_heat(&drawing);
	while (height > 2 && first_bucket_of(&drawing, height - 1) > drawing.axis.last_bucket)
		height--;
	return height;
}

void chart_format_legend(const struct plot_spec *spec, bool shows_heat, struct line *out)
{
	SCOPED(text) shades = { 0 };

	if (shows_heat) {
		for (unsigned shade = 1; shade <= SHADES; shade++)
			text_string(&shades, shade_sign(shade));
		legend_add(out, ROLE_BAR, text_terminated(&shades), "one to most, from the row's value up");
	} else if (spec->subject == PLOT_RATE) {
		legend_add(out, ROLE_BAR, glyph(GLYPH_LEVEL_8), "rate");
	} else {
		legend_add(out, ROLE_BAR, sign_of_dots(0xf, 0).text, "least to greatest");
		legend_add(out, ROLE_BAR, style_is_ascii() ? "+-" : sign_of_dots(0, 4).text,
			   spec->is_level ? "level" : "mean");
	}
	legend_add(out, ROLE_TROUBLE, glyph(GLYPH_GAP), "events missing");
	if (spec->is_level)
		legend_add(out, ROLE_QUIET, UNKNOWN_SIGN, "unknown");
}
