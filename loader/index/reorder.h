/*
 * For formats whose rows are in no sure order. Each block sorts itself when it is decoded, and the blocks are dealt
 * out to as many streams as it takes for no two blocks of a stream to overlap in time.
 */
#pragma once

#include "loader/reader.h"

struct timed_item {
	int64_t moment;
	uint32_t place; /* the caller's */
};

/* All zeros is an empty one. Fill in @items. */
struct sorter {
	VEC(struct timed_item) items, spare;
	VEC(uint32_t) run_ends;
};

/* Equal moments keep their order. It is quick where there are few runs. */
const struct timed_item *sorter_sort(struct sorter *sorter);
void sorter_free(struct sorter *sorter);

struct lanes {
	VEC(struct lane) all;
};

/* A stream @like that one, for a block of those times. NULL if there would be too many. */
struct stream *lanes_choose(struct lanes *lanes, const struct stream *like, int64_t earliest, int64_t latest,
			    struct error *err);
void lanes_free(struct lanes *lanes);
