/*
 * One series of a plot, in the columns of a picture or a table. A column is whole bins, and has their edges, so its
 * figures are exact for the times that it names. This is where a level is carried on, as far as the coverage allows.
 */
#pragma once

#include "model/plot/plot.h"

struct plot_column {
	int64_t begin, end; /* @end is left out */
	bool is_ready;	    /* it is within the plot's times, and has been gathered */
	struct plot_bin bin;
	uint64_t gap; /* for how long events may be missing; 0 only if none are */
	uint64_t heat[LOG2_BUCKET_COUNT];

	/* A level has these values at the column's two edges. */
	bool knows_entering, knows_leaving;
	int64_t entering, leaving;
	struct position entering_at;
};

struct plot_columns {
	const struct plot_spec *spec;
	bool is_in_ticks;
	bool is_real;  /* the values are in billionths */
	bool is_rough; /* the plot's bins are too long for them, so they only stand in for better ones */
	VEC(struct plot_column) all;
	struct plot_bin total;
};

/* Are the plot's bins the same as these columns, or so much shorter that their edges are nearly the same? */
bool plot_serves(const struct plot *plot, const struct scale *scale);

/* @number is that of a series. */
struct plot_columns plot_columns_of(const struct plot *plot, uint32_t number, const struct scale *scale);
void plot_columns_free(struct plot_columns *columns);

/* Returns the column that has the time, or their count if none has. */
size_t plot_columns_find(const struct plot_columns *columns, int64_t time);

/* Returns the events in a second, or in a tick. */
double plot_column_rate(const struct plot_columns *columns, const struct plot_column *column);

/* Finds the least and the greatest that is to be drawn in the column. Returns false if there is nothing. */
bool plot_column_extent(const struct plot_column *column, int64_t *low, int64_t *high);

/*
 * Says whether the column's notable value is its least, and not its greatest. That is so if no other column goes as
 * low, and the least is the further of the two from the mean.
 */
bool plot_column_dips(const struct plot_columns *columns, const struct plot_column *column);
