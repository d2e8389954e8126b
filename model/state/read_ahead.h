/*
 * Reads the state events of every stream on the pool, a little ahead of the one thread that merges them. A block is
 * decoded once: if the index lacks it, it is summarised too while it is hot, and handed to the indexer.
 */
#pragma once

#include "model/state/event_map.h"

/* The state events of a few blocks that follow each other in one stream. */
struct batch {
	struct stream *stream;
	uint32_t first_block, end_block;
	VEC(struct state_event) events;
	int64_t last_time; /* of any row; no later batch of the stream has an earlier one */
	uint64_t rows, stored_size;
	bool has_gap_rows;
	bool is_last; /* the stream has no more, for now */

	/* Only read_ahead.c uses these. */
	struct batch *next;
	bool is_ready;
};

struct read_ahead;

/* It gives the events from @from on, and reads little beyond @until. */
struct read_ahead *read_ahead_start(struct event_map *event_map, const struct position *from, int64_t until,
				    enum urgency urgency);
void read_ahead_free(struct read_ahead *reading);

/* Streams that are added after the start are not read. */
uint32_t read_ahead_stream_count(const struct read_ahead *reading);

/* Returns the stream's next batch, and takes back the one before it. While it waits, this thread reads too. */
const struct batch *read_ahead_next(struct read_ahead *reading, uint32_t stream);
