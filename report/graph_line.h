/* The lines of a function graph, column for column as the kernel writes them. */
#pragma once

#include "report/graph_step.h"

/* Where in a text an entry's line has the parts that change if the call turns out to be a leaf. */
struct entry_line {
	size_t duration_at, brace_at;
};

void graph_line_heading(bool has_times, struct text *out);

/* Each appends a whole line. A @duration may be NO_DURATION. */
struct entry_line graph_line_entry(const struct graph_step *step, struct text *out);
void graph_line_exit(const struct graph_step *step, int64_t duration, struct text *out);
void graph_line_comment(const struct graph_step *step, uint32_t depth, struct text *out);

/* Turns "f() {", which must be the last line of @out, into "f();". */
void graph_line_fold(struct entry_line line, const struct graph_step *exit, int64_t duration, struct text *out);
