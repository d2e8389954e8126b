/* Decoded blocks, shared between threads, least recently used first to go. Only blocks in use can exceed its budget. */
#pragma once

#include "loader/recording.h"

struct cached_block {
	struct events events;
	/* The cache's own. */
	struct block *block;
	struct cached_block *newer, *older;
	unsigned users;
	size_t memory;
};

struct cache {
	pthread_mutex_t lock;
	struct cached_block *newest, *oldest; /* of those that are not in use */
	struct cached_block *spare;	      /* dropped ones, linked by @older, which keep only their buffers */
	size_t count, memory;
};

void cache_init(struct cache *cache);
void cache_free(struct cache *cache);

/* Decodes the block on this thread if need be, and never waits for another. The block has its summary afterwards. */
struct cached_block *cache_get(struct cache *cache, struct block *block);
bool cache_has(struct cache *cache, const struct block *block);
void cache_put(struct cache *cache, struct cached_block *cached);
/* The same, for a block that will not be wanted again. The next is decoded into its buffers while they are warm. */
void cache_drop(struct cache *cache, struct cached_block *cached);
