/*
 * Two of trace-cmd's texts depend on the lines around them: a function is indented under its caller, and a graph's
 * entry is folded with an exit that comes next. Rows are formatted on many threads, so their lines carry *marks*,
 * which one thread then settles in order. A mark begins with a control byte, which no escaped text has.
 */
#pragma once

#include "report/rows.h"

/* Sets what plugin_layout_text() needs in the writer. */
void plugin_layout_prepare(struct row_writer *writer);

/*
 * Appends the row's text, with its marks. The row's line so far begins at @line_start. Returns false, and writes
 * nothing, if the row is of no function or graph.
 */
bool plugin_layout_text(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
			size_t line_start, struct text *out);

/* Appends the column of --ts-diff as a mark, since the row before may be an exit that is folded away. */
void plugin_layout_difference(int64_t shown, struct text *out);

/* This is what settling needs of the earlier lines. A zeroed struct is ready for the first. */
struct plugin_layout {
	VEC(struct caller_list) callers; /* by CPU */
	struct text held;		 /* the text of an entry that may yet be folded */
	uint64_t held_call;
	uint32_t held_lead_size, held_brace_at; /* as in its mark */
	int64_t last_shown_time;		/* of the latest line that has a difference */
	bool has_shown_time;
	struct text settled;
};

/* The first returns @lines with no marks, and the second what it has held back. Both last until the next call. */
struct slice plugin_layout_settle(struct plugin_layout *layout, struct slice lines);
struct slice plugin_layout_finish(struct plugin_layout *layout);
void plugin_layout_free(struct plugin_layout *layout);
