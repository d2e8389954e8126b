/* Draws one series of a plot in rows of characters, with its axis. It can be read without colour. */
#pragma once

#include "report/plot_words.h"
#include "tui/term/line.h"

/* This is the room that the axis wants, to the left of the columns. */
enum { CHART_AXIS_WIDTH = 13 };

struct chart {
	const struct plot_columns *columns;
	bool shows_heat;
	int axis_width;
	size_t height; /* at least 2 */
	size_t here;   /* the column of the cursor, or any past the last */
};

/* @rows has an empty line for each row, from the top. */
void chart_format(const struct chart *chart, struct line *rows);

/* Returns how many of its rows a heat map would use. */
size_t chart_heat_height(const struct chart *chart);

/* It fits 80 columns. */
void chart_format_legend(const struct plot_spec *spec, bool shows_heat, struct line *out);
