#include "loader/index/cache.h"

#include "loader/index/summary.h"
#include "loader/reader.h"

enum { BUDGET = 16 << 20, LARGEST_BUDGET = 256 << 20, BLOCKS_PER_STREAM = 2 };

void cache_init(struct cache *cache)
{
	*cache = (struct cache){ 0 };
	pthread_mutex_init(&cache->lock, NULL);
}

static void unlink_idle(struct cache *cache, struct cached_block *cached)
{
	*(cached->newer ? &cached->newer->older : &cache->newest) = cached->older;
	*(cached->older ? &cached->older->newer : &cache->oldest) = cached->newer;
}

static void forget(struct cache *cache, struct cached_block *cached)
{
	cached->block->cached = NULL;
	cache->count--;
	cache->memory -= cached->memory;
}

static struct cached_block *take_spare(struct cache *cache)
{
	struct cached_block *spare = cache->spare;

	if (spare)
		cache->spare = spare->older;
	return spare;
}

static struct cached_block *evict_oldest(struct cache *cache)
{
	struct cached_block *cached = cache->oldest;

	cache->oldest = cached->newer;
	*(cache->oldest ? &cache->oldest->older : &cache->newest) = NULL;
	forget(cache, cached);
	return cached;
}

static void discard(struct cached_block *cached)
{
	if (!cached)
		return;
	events_free(&cached->events);
	free(cached);
}

void cache_free(struct cache *cache)
{
	while (cache->oldest)
		discard(evict_oldest(cache));
	while (cache->spare)
		discard(take_spare(cache));
}

/* A merge cycles through a block of every stream, so a cache that holds fewer would never hit. */
static bool is_full(const struct cache *cache, const struct recording *recording)
{
	return cache->memory >
	       (cache->count > (size_t)BLOCKS_PER_STREAM * recording->stream_count ? BUDGET : LARGEST_BUDGET);
}

static struct cached_block *use_if_cached(struct cache *cache, struct block *block)
{
	struct cached_block *cached = block->cached;

	if (cached && cached->users++ == 0)
		unlink_idle(cache, cached);
	return cached;
}

static bool is_as_summarised(const struct summary *summary, const struct events *events)
{
	return summary->row_count == events->rows.count && summary->gap_row_count == events->gap_rows.count &&
	       (!events->rows.count || summary->last_time == vec_last(events->rows)->time);
}

/*
 * This handles a file that has changed under us. Positions rely on the summary's count of rows, so the block gets that
 * many gap rows.
 */
static void replace_with_gap_rows(struct block *block, struct events *events)
{
	struct error changed = { .offset = block->offset, .text = "the file has changed since it was opened" };
	const struct summary *summary = block_summary(block);

	events_clear(events);
	while (events->rows.count < summary->row_count)
		events_add_damage(events, block->stream->cpu, summary->first_order, &changed);
	events_settle(events);
	source_add_damage(block->stream->source, &changed);
}

struct cached_block *cache_get(struct cache *cache, struct block *block)
{
	pthread_mutex_lock(&cache->lock);
	struct cached_block *cached = use_if_cached(cache, block);
	struct cached_block *fresh = cached ? NULL : take_spare(cache);

	/* The last block to be evicted passes its buffers on to the new one. */
	while (!cached && cache->oldest && is_full(cache, block->stream->recording)) {
		discard(fresh);
		fresh = evict_oldest(cache);
	}
	pthread_mutex_unlock(&cache->lock);
	if (cached)
		return cached;

	if (!fresh)
		fresh = NEW(struct cached_block);
	block_decode(block, &fresh->events);
	if (UNLIKELY(!is_as_summarised(block_summarise_from(block, &fresh->events), &fresh->events)))
		replace_with_gap_rows(block, &fresh->events);

	pthread_mutex_lock(&cache->lock);
	cached = use_if_cached(cache, block);
	if (!cached) {
		fresh->block = block;
		fresh->users = 1;
		fresh->memory = events_memory(&fresh->events);
		cache->count++;
		cache->memory += fresh->memory;
		block->cached = cached = fresh;
		fresh = NULL;
	}
	pthread_mutex_unlock(&cache->lock);
	discard(fresh);
	return cached;
}

bool cache_has(struct cache *cache, const struct block *block)
{
	pthread_mutex_lock(&cache->lock);
	bool is_cached = block->cached;
	pthread_mutex_unlock(&cache->lock);
	return is_cached;
}

void cache_put(struct cache *cache, struct cached_block *cached)
{
	pthread_mutex_lock(&cache->lock);
	if (--cached->users == 0) {
		cached->newer = NULL;
		cached->older = cache->newest;
		*(cache->newest ? &cache->newest->newer : &cache->oldest) = cached;
		cache->newest = cached;
	}
	pthread_mutex_unlock(&cache->lock);
}

void cache_drop(struct cache *cache, struct cached_block *cached)
{
	pthread_mutex_lock(&cache->lock);
	if (--cached->users == 0) {
		forget(cache, cached);
		cached->older = cache->spare;
		cache->spare = cached;
	}
	pthread_mutex_unlock(&cache->lock);
}
