/* The widths of a table's columns: what their cells need, and what they get where room is short. */
#pragma once

#include "report/table.h"

/* Sets each column's content width from its title, the first @lines and any total. */
void table_measure(struct table *table, size_t lines, int (*width_of)(struct slice text));

struct table_spacing {
	int margin, gutter; /* before the first column, and before each of the others */
	int widest_content; /* 0 for no limit */
};

/* Gives each column the width that it was measured to need. */
void table_space_out(struct table *table, struct table_spacing spacing);

/* This says how far texts may be cut. The widths include the space before a column. */
struct table_squeezing {
	int comfortable, narrowest;
	bool cuts_last_first; /* instead of the widest first */
};

/*
 * Makes a table that has been spaced out fit in @room, if it can. Texts are cut down to a comfortable width, then
 * columns are dropped by their rank, and then texts are cut again. Numbers are never cut, and the column that is sorted
 * by is never dropped. If there is room for every text in full, they get it.
 */
void table_squeeze(struct table *table, struct table_squeezing squeezing, int room);
