/* A loss or damage is one gap row, which stands for a whole stretch of time. */
#pragma once

#include "model/coverage/gaps.h"
#include "model/trace.h"

struct loss {
	struct position row; /* of its gap row */
	const struct buffer *buffer;
	uint16_t cpu; /* CPU_UNKNOWN if it may be of any */
	/* It runs from the CPU's last event before the gap row, to the gap row; or for ever, if no event follows. */
	struct gap stretch;
};

/* The block's source must have been scanned, if its streams hold several CPUs. */
struct loss loss_of_gap_row(struct trace *trace, struct block *block, const struct gap_row *gap_row);

struct loss_list {
	VEC(struct loss) all; /* in the order of their rows */
};

/* Finds the losses that begin by @until, in the blocks that are indexed so far. */
struct loss_list loss_list_find(struct trace *trace, int64_t until);
void loss_list_free(struct loss_list *losses);

/*
 * Returns a time before which no event can be missing, as every CPU has events and none has a gap row; or INT64_MIN.
 * Unlike the coverage, this does not need the whole index.
 */
int64_t trace_plainly_whole_until(struct trace *trace);
