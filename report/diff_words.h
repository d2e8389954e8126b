/* The words for the things in a comparison and for their figures. The sentences and the tables share them. */
#pragma once

#include "model/diff/diff.h"

static inline bool diff_is_in_ticks(const struct diff *diff)
{
	return trace_is_in_ticks(diff->runs[BEFORE].trace);
}

static inline const char *side_name(enum side side)
{
	return side == BEFORE ? "before" : "after";
}

/* Returns what goes before the word at @index in a list such as "a, b and c". */
static inline const char *list_separator(size_t index, size_t count)
{
	if (!index)
		return "";
	return index + 1 == count ? " and " : ", ";
}

/* Writes "futex in frame", "hardirq eth0" or "cpu-busy: workerA by workerB". */
void diff_print_subject(const struct diff_item *item, struct text *out);

/* These return "1.65 s", "141" or "26.00%"; and "+35%", "x73", "new" or "gone". */
struct short_text diff_value_text(const struct diff *diff, const struct diff_item *item, enum figure figure,
				  enum side side);
struct short_text diff_growth_text(const struct diff_item *item, enum figure figure);

/* Returns a time with its sign. */
struct short_text diff_cost_text(const struct diff *diff, double cost);

/* Returns NAN unless the figure is a count, and the run has a length in seconds. */
double diff_rate(const struct diff *diff, const struct diff_item *item, enum figure figure, enum side side);
struct short_text diff_rate_text(double rate);

/* Writes "wakeup workerA: p99 1.2 ms to 12 ms (x10)". */
void diff_print_change(const struct diff *diff, const struct diff_change *change, struct text *out);

/* Writes what follows that: any rates, and what the test has said. */
void diff_print_test(const struct diff *diff, const struct diff_change *change, struct text *out);

/* Writes the run's file, its period if that is a part, and its length. */
void diff_print_run(const struct diff *diff, enum side side, bool names_file, struct text *out);
