/*
 * The one table behind the views and the subcommands. It has typed columns, and asks its maker for a cell only when
 * that is printed or sorted, so a million rows cost no more than their order. A cell's type decides how it is worded,
 * aligned, sorted and written to a record. table_layout.h has the widths, and table_writer.h the three output formats.
 */
#pragma once

#include "base/containers/distribution.h"
#include "model/stats/combinations.h"

/* The types down to CELL_KEY are texts, which are aligned left and sort upward. Numbers sort the largest first. */
enum cell_type {
	CELL_TEXT,
	CELL_TASK, /* "name-id" for people; a record has two members, pid and comm */
	CELL_KEY,  /* a value that rows are grouped by, which also breaks ties in any other column */
	CELL_INTEGER,
	CELL_DURATION,
	CELL_TIME,
	CELL_PRIORITY,	 /* the kernel's number in a record, and "RT 80" for people; the most urgent sorts first */
	CELL_PERCENT,	 /* in hundredths of a percent */
	CELL_BILLIONTHS, /* a real number */
	CELL_SUM,	 /* of a distribution, where it may need more than 64 bits */
	CELL_MEAN,	 /* of a distribution */
	CELL_WORDED,	 /* a number that its maker has put in words; it cannot be sorted */
};

enum accuracy { ACCURACY_EXACT, ACCURACY_ROUGH /* within 1% */, ACCURACY_AT_LEAST };

struct task_cell {
	const struct source *source;
	int32_t id;
	const struct position *naming; /* where to look up its name */
};

struct cell {
	bool is_unknown;
	enum accuracy accuracy;
	/* The column's type says which of these is set. */
	union {
		int64_t number;
		struct slice text; /* it need not be escaped */
		struct task_cell task;
		struct label key;
		const struct distribution *values;
	};
};

struct table_column {
	const char *name;  /* in records */
	const char *title; /* for people, who see it in capitals; NULL for the name */
	enum cell_type type;
	unsigned id;	    /* for the table's maker to know it by */
	int drop_rank;	    /* where room is short, columns go from rank 1 upward; those of rank 0 stay */
	int content_width;  /* of the widest cell that was measured */
	int withheld_width; /* what a limit on all contents has kept from it */
	int width;	    /* with the space before it; 0 if it is dropped; the layout sets it */
};

struct table_sorting {
	size_t column;
	bool is_reversed;
};

enum bar_style {
	BARS_NONE,
	BARS_LINEAR,	 /* they show the column that is sorted by instead, if that has numbers */
	BARS_LOGARITHMIC /* so that one in a million still shows */
};

/*
 * The struct that makes a table has this as its first member, and sets the members down to @bar_column. A view that
 * shows the table is another struct, which points to it.
 */
struct table {
	/* Returns one cell. @row is the maker's own number, whatever the order. A text may be built in @scratch. */
	struct cell (*cell)(const struct table *table, size_t row, const struct table_column *column,
			    struct text *scratch);
	struct trace *trace;
	VEC(struct table_column) columns;
	size_t row_count;
	bool has_total; /* there is one more row, which sums up the rest and is not sorted with them */
	bool is_in_ticks;
	enum bar_style bars;
	size_t bar_column;

	/* Whoever shows it may set these. */
	bool is_brief;		   /* durations have three digits */
	const char *at_least_sign; /* NULL for ">" */
	text_sink *sink;	   /* if set, a long table is drained into it while it is written */

	struct table_sorting sorting;
	uint32_t *order; /* the maker's rows as they are shown; NULL until it is sorted */
	long double longest_bar;
};

void table_free(struct table *table);

static inline void table_add_column(struct table *table, struct table_column column)
{
	vec_push(table->columns, column);
}

static inline bool column_is_text(const struct table_column *column)
{
	return column->type <= CELL_KEY;
}

/* Ties go by the key columns, and then by the maker's order. It scales the bars too. */
void table_sort(struct table *table, struct table_sorting sorting);

/* A maker that has bars, but does not sort its rows, calls this once it has added them. */
void table_scale_bars(struct table *table);

/* In all that follow, @line counts the rows as they are shown. This one returns the maker's number for it. */
static inline size_t table_row_at(const struct table *table, size_t line)
{
	return table->order && line < table->row_count ? table->order[line] : line;
}

struct cell table_cell(const struct table *table, size_t line, size_t column, struct text *scratch);

/* Returns the length of the row's bar, from 0 to 1. */
double table_bar(const struct table *table, size_t line);

/* These write titles and cells for people, escaped for display. */
void table_print_title(const struct table *table, size_t column, struct text *out);
void table_print_cell(const struct table *table, size_t line, size_t column, struct text *out);
/* This one takes the maker's number for the row. */
void table_print_row_cell(const struct table *table, size_t row, size_t column, struct text *out);
struct short_text billionths_text(int64_t number);
void cell_print(const struct table *table, enum cell_type type, const struct cell *cell, struct text *out);
