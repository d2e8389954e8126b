/* A profile as an indented tree, or with one record for each branch. */
#pragma once

#include "base/text/number.h"
#include "model/calls/outline.h"
#include "report/rows.h"

void outlines_begin(enum row_format format, struct text *out);

/*
 * Writes the outline to @out, which is given to @flush and emptied whenever it is large. Returns false if @flush does.
 */
bool outlines_add(enum row_format format, struct outline *outline, struct pruning pruning, struct text *out,
		  bool (*flush)(struct slice text));

/* Writes "function_graph: 3,597 calls, 69.716 ms". */
void outline_describe(const struct outline *outline, struct text *out);

/* Returns a time for a function graph, and otherwise a percentage. */
struct short_text outline_weight_text(const struct outline *outline, uint64_t weight);

/* The Calls view and the subcommand both show these for a branch, and under the same titles. */
struct branch_figures {
	struct short_text total, self, count;
};

struct branch_figures outline_figures(const struct outline *outline, const struct branch *branch);
const char *outline_count_title(const struct outline *outline);
const char *outline_name_title(const struct outline *outline);
