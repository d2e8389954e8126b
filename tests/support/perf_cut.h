/* Exports a part of an opened perf.data as a perf.data, and opens that with the same options. */
#pragma once

#include "tests/support/opened.h"

/* @filter may be NULL. The result must be freed before the next call. */
struct opened perf_cut_open(struct opened *whole, const char *filter, struct position from, struct position to);

/* Checks that a cut of the events that match @filter has their lines, as opened_lines() gives them. */
void check_perf_cut(struct opened *whole, const char *filter);

/* Checks the same for a cut of each event alone, and for a cut of that cut. */
void check_perf_cut_of_each_event(struct opened *whole);
