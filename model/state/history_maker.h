/*
 * Makes the state history in rounds, along with the index or with a recording that grows. After each round its guess
 * of the event map is held against what is known by then, and the pass begins again if that was wrong. So a history
 * depends only on the rows that it covers, and never on the timing of threads.
 */
#pragma once

#include "model/state/history_pass.h"

/* Set the first two members; the rest starts as zeros. */
struct history_maker {
	struct trace *trace;
	struct history_options options;

	/* Only history_maker.c uses these. */
	struct history_pass *pass;
	struct event_map *truth; /* up to where the last round ended */
	unsigned refutations;
	uint32_t blocks_seen;
	bool is_leading;
};

void history_maker_free(struct history_maker *maker);

/*
 * Goes on for about @rows more, or as far as the recording is known. Returns false if @progress stopped it, and it will
 * then begin again. Until the maker is freed, the index is made by these calls, unless somebody waits for it.
 */
bool history_maker_advance(struct history_maker *maker, uint64_t rows, const struct progress *progress);

/* After a round, these tell how far the maker has come. */
uint64_t history_maker_rows(const struct history_maker *maker);
int64_t history_maker_until(const struct history_maker *maker);

/* Returns the history so far, once after each round. If that is the whole, the maker can only be freed. */
struct state_history *history_maker_take(struct history_maker *maker);

/* Makes the whole history of a recording that does not grow. Returns NULL if @progress stopped it. */
struct state_history *state_history_make_with(struct trace *trace, struct history_options options,
					      const struct progress *progress);

/* This one has the timeline's bins. @interval is that of the options. */
static inline struct state_history *state_history_make(struct trace *trace, uint64_t interval,
						       const struct progress *progress)
{
	struct history_options options = { .interval = interval, .period = WHOLE_PERIOD, .wants_bins = true };

	return state_history_make_with(trace, options, progress);
}
