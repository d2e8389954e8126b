/*
 * The rows that a filter selects from another selection, as a bitmap for each block. NULL is the selection of all rows
 * that are shown. A block is filtered when somebody needs it, on any thread, and the result is kept. Most are answered
 * from their summary and keys; only those that can still match are decoded.
 */
#pragma once

#include "model/filter/filter.h"
#include "model/trace.h"

enum gap_row_policy {
	GAP_ROWS_KEPT, /* unless the filter rules out their CPU, buffer or whole stretch */
	GAP_ROWS_DROPPED,
	GAP_ROWS_ONLY,
};

struct selection_rule {
	const struct filter *filter; /* NULL matches everything */
	bool is_inverted;
	bool stacks_follow_owners;
	enum gap_row_policy gap_rows;
	bool includes_side_band; /* even while that is hidden; for a selection with no parent */
};

struct row_bitmap {
	uint32_t rows, events;
	uint64_t bits[];
};

/* These two stand for any block, and have no bits. */
extern const struct row_bitmap row_bitmap_none, row_bitmap_all;

struct selection;

/* The parent and the filter must outlive the selection. */
struct selection *selection_new(struct trace *trace, struct selection *parent, const struct selection_rule *rule);
void selection_free(struct selection *selection);

/* All the events of some types, of the side band too, and the gap rows. All zeros may be freed. */
struct type_selection {
	struct filter *filter;
	struct selection *selection;
};

/* @members is by type. */
struct type_selection type_selection_new(struct trace *trace, const bool *members);
void type_selection_free(struct type_selection *rows);

/* Is the stream hidden, so that none of it is selected? */
bool selection_hides(const struct selection *selection, const struct stream *stream);

/* Would a row of a hidden stream be selected if it were shown? This decodes it. */
bool selection_would_have(struct trace *trace, const struct selection *selection, const struct position *position);

/* Returns NULL if the block has not been filtered yet. */
const struct row_bitmap *selection_known_bitmap(struct selection *selection, const struct block *block);

/* Filters the block if need be. Returns NULL if the answer depends on blocks that are yet to be indexed. */
const struct row_bitmap *selection_bitmap(struct selection *selection, struct block *block);

/* This is for a thread with keys to answer. It leaves a slow block to the pool, and returns NULL until that is done. */
const struct row_bitmap *selection_bitmap_soon(struct selection *selection, struct block *block);

/* Filters every block on the pool, once they are indexed, starting from @near. Call it again for blocks that come
 * later. */
void selection_start_counting(struct selection *selection, const struct position *near);
void selection_pause_counting(struct selection *selection);

/* Waits for the index, and then for the count. Returns false if @progress stopped the wait. */
bool selection_wait_counted(struct trace *trace, struct selection *selection, const struct progress *progress);

/* When to give up on a block, as a pattern can take seconds over one. */
struct filter_deadline {
	int64_t time; /* by clock_now(), or NO_DEADLINE */
	const atomic_bool *is_cancelled;
	bool has_run_out; /* set by filter_block() */
};

/*
 * Returns the rows of @within that the rule selects, for selection.c to keep. Returns NULL if that depends on blocks
 * which are yet to be indexed, or if the deadline has passed.
 */
const struct row_bitmap *filter_block(struct trace *trace, const struct selection_rule *rule, struct block *block,
				      const struct row_bitmap *within, struct filter_deadline *deadline);

struct count {
	uint64_t events; /* so far */
	double progress; /* from 0 to 1 */
	bool is_final;	 /* if the recording grows, it has been counted as it was a moment ago */
	bool is_current; /* and nothing has come since */
};

struct count selection_count(struct trace *trace, const struct selection *selection);

/* Returns the number of selected events in the stream's earlier blocks. The count must be current. */
uint64_t selection_events_before(struct selection *selection, const struct block *block);

/* Counts the selected events among rows @from up to @to of a block. */
uint32_t row_bitmap_count_events(const struct row_bitmap *selected, const struct summary *summary, uint32_t from,
				 uint32_t to);

static inline bool row_bitmap_has(const struct row_bitmap *selected, uint32_t row)
{
	return selected == &row_bitmap_all ||
	       (selected != &row_bitmap_none && (selected->bits[row / 64] >> row % 64 & 1));
}

/* Returns the nearest selected row from @row on in @direction, which is 1 or -1; or one outside the block. */
static inline int64_t row_bitmap_find(const struct row_bitmap *selected, uint32_t row_count, int64_t row, int direction)
{
	if (LIKELY(selected == &row_bitmap_all))
		return row;
	while (row >= 0 && row < row_count) {
		uint64_t ahead = direction > 0 ? selected->bits[row / 64] >> row % 64
					       : selected->bits[row / 64] << (63 - row % 64);

		if (ahead)
			return direction > 0 ? row + __builtin_ctzll(ahead) : row - __builtin_clzll(ahead);
		row = direction > 0 ? (row | 63) + 1 : (row & ~INT64_C(63)) - 1;
	}
	return row;
}

#define each_selected_row(row, selected, summary)                                                               \
	for (int64_t row = row_bitmap_find(selected, (summary)->row_count, 0, 1); (row) < (summary)->row_count; \
	     (row) = row_bitmap_find(selected, (summary)->row_count, (row) + 1, 1))

/* Fills @counts with the number of selected rows that each of the block's keys has. */
void row_bitmap_count_keys(const struct row_bitmap *selected, const struct summary *summary, uint32_t *counts);
