/* Adding up a path as its pieces are found. Only path.c includes this. */
#pragma once

#include "model/why/path.h"

/* Sums by a key. Where the name is no part of the key, a sum is named after what took most of its time. */
struct share_sums {
	struct idmap numbers, name_numbers;
	VEC(struct path_share) shares;
	VEC(struct named_time) names;
};

/* Set the first two members. */
struct path_sums {
	struct path *path;
	struct piece_visitor visitor;

	struct path_piece open; /* the latest piece, which the next may go on */
	struct share_sums causes, leaves;
	struct idmap sleeper_numbers;
};

/* Pieces must come in time order. Those with no length are dropped. */
void path_sums_add(struct path_sums *sums, const struct path_piece *piece);

/* Notes one sleep of @length, and returns its sleeper's number. */
uint32_t path_sums_add_sleep(struct path_sums *sums, struct sleeper sleeper, int64_t length);

/* Completes the path, and frees the sums. */
void path_sums_finish(struct path_sums *sums);
