/*
 * This module orders formats whose rows may be stored out of order, without a global sort. Each block sorts its own
 * rows when it is decoded. The blocks are spread over as many streams as it takes for no two blocks of a stream to
 * overlap in time, so that the usual merge of streams does the rest.
 */
#pragma once

#include "loader/reader.h"

struct timed_item {
	int64_t moment;
	uint32_t place; /* where the caller keeps the item */
};

/* A zeroed struct is an empty sorter. The caller fills in @items. */
struct sorter {
	VEC(struct timed_item) items, spare;
	VEC(uint32_t) run_ends;
};

/* This is a stable merge sort of the runs that are already in order, so it is quick where there are few. */
const struct timed_item *sorter_sort(struct sorter *sorter);
void sorter_free(struct sorter *sorter);

/* These are the streams that blocks have been assigned to so far. */
struct stream_set {
	VEC(struct stream_end) all;
};

/*
 * Picks or adds a stream @like the given one, for a block that spans these times. Returns NULL if there would be too
 * many streams.
 */
struct stream *stream_set_choose(struct stream_set *stream_set, const struct stream *like, int64_t earliest,
				 int64_t latest, struct error *err);
void stream_set_free(struct stream_set *stream_set);
