/* A profile as an indented tree, or with one record for each branch. */
#pragma once

#include "base/text/number.h"
#include "model/calls/outline.h"
#include "report/rows.h"

void outlines_begin(enum row_format format, enum weighing weighing, struct text *out);

/*
 * Writes the outline to @out, which is drained into @sink. Returns false if the sink does.
 */
bool outlines_add(enum row_format format, struct outline *outline, struct pruning pruning, struct text *out,
		  text_sink *sink);

/* Writes "function_graph: 3,597 calls, 69.716 ms". */
void outline_describe(const struct outline *outline, struct text *out);

/* Returns a time, or a percentage where the weights are not times. */
struct short_text outline_weight_text(const struct outline *outline, uint64_t weight);

static inline bool outline_is_of_time(const struct outline *outline)
{
	return outline->profile->kind != PROFILE_SAMPLES && outline->profile->kind != PROFILE_STACKS;
}

enum { MOST_FIGURES = 4 };

/* The Calls view and the subcommand both show these for a branch, and under the same titles. */
struct branch_figures {
	size_t count;
	struct branch_figure {
		const char *title;
		struct short_text value;
		bool is_count;
	} at[MOST_FIGURES];
};

/* Every branch of an outline has the same titles. */
struct branch_figures outline_figures(const struct outline *outline, const struct branch *branch);
const char *outline_name_title(const struct outline *outline);

/* Writes what the stacks or their times could not tell, with @separator between the remarks. It may write nothing. */
void calls_describe_doubts(const struct calls *calls, const char *separator, struct text *out);

/* Returns what to record, if a weighing by time has found none. It follows "no time off the CPU is known; ". */
const char *calls_advice_for_time(const struct calls *calls);
