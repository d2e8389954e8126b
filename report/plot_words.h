/* A plot's title, figures and axis, for the timeline, the subcommand and SVG alike. All that is written is escaped. */
#pragma once

#include "model/plot/columns.h"

/* Writes "bytes_alloc of kmalloc". */
void plot_print_title(const struct plot_spec *spec, struct text *out);

/* Writes the title and, if the plot is split, which series this is. */
void plot_print_series(const struct plot *plot, uint32_t series, struct text *out);

/* Writes "12 values, 32 to 4,096, mean 210.7". */
void plot_print_figures(const struct plot_columns *columns, const struct plot_bin *bin, struct text *out);

/* Writes those for a column, with its level or its rate, and whether events are missing. */
void plot_print_column(const struct plot_columns *columns, const struct plot_column *column, struct text *out);

/* Writes a line for each kind of thing that was left out. */
void plot_print_omissions(const struct plot *plot, struct text *out);
void plot_print_why_empty(const struct plot *plot, struct text *out);

/* The values that a picture has room for. They are long doubles, so that close timestamps stay apart. */
struct plot_axis {
	const struct plot_columns *columns;
	bool has_values;
	long double low, high;
	unsigned first_bucket, last_bucket; /* for a heat map */
	uint64_t hottest;
};

struct plot_axis plot_axis_of(const struct plot_columns *columns);

/* Returns where a value is, from 0 at the bottom to 1 at the top. */
double plot_axis_share(const struct plot_axis *axis, long double value);

/* Finds round values within the axis, at most @most of them, and returns how many. */
size_t plot_axis_ticks(const struct plot_axis *axis, long double *ticks, size_t most);

/*
 * Returns a value with its unit, or on a narrow axis "+189" for its distance from the lowest. The second returns the
 * value at which a row of a heat map begins.
 */
struct short_text plot_axis_text(const struct plot_axis *axis, long double value);
struct short_text plot_bucket_text(const struct plot_axis *axis, unsigned bucket);

/* Returns the least of 1, 2, 5, 10, 20 and so on, or of their fractions, that is at least @least. */
long double round_interval(long double least);

/* Returns a shade from 0 to @shades, by the logarithm of @count. Only a count of 0 has the shade 0. */
unsigned heat_shade(uint64_t count, uint64_t hottest, unsigned shades);
