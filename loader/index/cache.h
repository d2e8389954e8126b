/* This is an LRU cache of decoded blocks, shared between threads. Only blocks in use can take it over its budget. */
#pragma once

#include "loader/recording.h"

struct cached_block {
	struct events events;
	/* The members below are private. */
	struct block *block;
	struct cached_block *newer, *older;
	unsigned users;
	size_t memory;
};

struct cache {
	pthread_mutex_t lock;
	struct cached_block *newest, *oldest; /* the LRU list, of blocks that are not in use */
	struct cached_block *spare;	      /* dropped blocks, linked by @older, kept for their buffers */
	size_t count, memory;
};

void cache_init(struct cache *cache);
void cache_free(struct cache *cache);

/*
 * Returns the block's rows, which stay valid until cache_put() or cache_drop(). If need be it decodes the block on this
 * thread, and never waits for another. The block has its summary afterwards.
 */
struct cached_block *cache_get(struct cache *cache, struct block *block);
bool cache_has(struct cache *cache, const struct block *block);
void cache_put(struct cache *cache, struct cached_block *cached);
/*
 * This is cache_put() for a block that will not be needed again. The next block reuses its buffers while they are still
 * in the CPU's cache.
 */
void cache_drop(struct cache *cache, struct cached_block *cached);
