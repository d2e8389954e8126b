/*
 * A bookmark names one row in a way that lasts. A position does not: the numbers of streams and blocks depend on which
 * files are open, on a race between scans, and on the release; and an export has others altogether.
 */
#pragma once

#include "model/pass/event_range.h"
#include "model/times.h"

/* An export may add or leave out all rows of a kind, so each kind is counted apart. */
enum row_kind { ROW_EVENT, ROW_STACK, ROW_SIDE_BAND, ROW_GAP, ROW_KIND_COUNT };

struct bookmark {
	int64_t time; /* as the row is ordered, but without its source's added_time */
	enum row_kind kind;
	uint16_t cpu;
	int32_t task;	/* 0 unless the CPU is unknown */
	uint64_t twins; /* how many earlier rows have all of the above in common with it */
};

bool bookmark_equal(const struct bookmark *a, const struct bookmark *b);

/* Returns the bookmark of a row within its own source. It is a guess until the trace is indexed. */
struct bookmark bookmark_of(struct trace *trace, const struct position *position);

/* Returns the bookmark that a row of @range has in an export of that range, which changes its @times. */
struct bookmark bookmark_in_export(const struct event_range *range, struct time_map times,
				   const struct position *position);

/* Says whether @row counts among the twins of the row at @position. */
bool bookmark_is_twin(struct trace *trace, const struct position *position, const struct row *row);

/* Returns the time as it is shown. */
int64_t bookmark_shown_time(const struct bookmark *bookmark, const struct source *source);

/* The trace must be indexed. Returns false if @source has no such row. */
bool bookmark_find(struct trace *trace, const struct source *source, const struct bookmark *bookmark,
		   struct position *found);
