#include "model/schedule/page_cache.h"

enum { MOST_BYTES_KEPT = 64 << 20, PAGES_PER_THREAD = 2 };

static void drop_least_used(struct page_cache *cache)
{
	size_t *oldest = cache->kept.at;

	vec_each(number, cache->kept)
		if (cache->pages[*number]->last_use < cache->pages[*oldest]->last_use)
			oldest = number;
	cache->bytes_kept -= cache->pages[*oldest]->size;
	page_free(cache->pages[*oldest]);
	cache->pages[*oldest] = NULL;
	*oldest = cache->kept.at[--cache->kept.count];
}

static void keep_page(struct page_cache *cache, size_t number, struct page *page)
{
	while (cache->bytes_kept > MOST_BYTES_KEPT)
		drop_least_used(cache);
	page->last_use = ++cache->uses;
	cache->pages[number] = page;
	cache->bytes_kept += page->size;
	vec_push(cache->kept, number);
}

/* An item's subject is its page's place among those queued. It has none if the page was at hand already. */
static void make_queued_page(void *context, struct ordered_queue_item *item)
{
	struct page_cache *cache = context;
	struct page **place = item->subject;

	if (place)
		*place = page_make(&cache->maker, (size_t)(place - cache->queued));
}

static bool take_queued_page(void *context, struct ordered_queue_item *item)
{
	struct page_cache *cache = context;
	struct page **place = item->subject;

	if (place) {
		keep_page(cache, cache->first_queued, *place);
		*place = NULL;
	}
	cache->first_queued++;
	return true;
}

void page_cache_start(struct page_cache *cache, const struct state_history *history, const struct source *source,
		      const struct progress *progress)
{
	struct pool *pool = history->event_map->trace->pool;
	size_t count = history->checkpoints.count;

	*cache = (struct page_cache){ .pages = NEW_ARRAY(struct page *, count),
				      .page_count = count,
				      .progress = progress,
				      .queue = { .pool = pool,
						 .context = cache,
						 .work = make_queued_page,
						 .finish = take_queued_page,
						 .capacity = (size_t)PAGES_PER_THREAD * pool_threads(pool) },
				      .queued = NEW_ARRAY(struct page *, count) };
	page_maker_start(&cache->maker, history, source);
}

void page_cache_free(struct page_cache *cache)
{
	ordered_queue_free(&cache->queue);
	for (size_t number = cache->first_queued; number < cache->end_queued; number++)
		page_free(cache->queued[number]);
	vec_each(number, cache->kept)
		page_free(cache->pages[*number]);
	vec_free(cache->kept);
	free(cache->queued);
	free(cache->pages);
	page_maker_free(&cache->maker);
}

void page_cache_expect(struct page_cache *cache, size_t first, size_t end)
{
	ordered_queue_drain(&cache->queue);
	cache->first_expected = cache->first_queued = cache->end_queued = first;
	cache->end_expected = end;
}

static void queue_next_page(struct page_cache *cache)
{
	size_t number = cache->end_queued++;

	ordered_queue_put(&cache->queue, cache->pages[number] ? NULL : &cache->queued[number], NULL);
}

static bool is_next_in_queue(const struct page_cache *cache, size_t number)
{
	return number >= cache->first_queued && number < cache->end_queued + (cache->end_queued < cache->end_expected);
}

/* Brings an expected page to hand, and leaves the next few under way. */
static void read_ahead(struct page_cache *cache, size_t number)
{
	if (!is_next_in_queue(cache, number)) {
		ordered_queue_drain(&cache->queue);
		cache->first_queued = cache->end_queued = number;
	}
	while (cache->first_queued <= number && cache->end_queued < cache->end_expected)
		queue_next_page(cache);
	if (cache->first_queued <= number)
		ordered_queue_drain(&cache->queue);
}

/* A look at the far end of a sleep leaves the queue where it is. It moves once the walk goes on from there. */
static void fetch_page(struct page_cache *cache, size_t number)
{
	size_t first = cache->first_expected, end = cache->end_expected;
	bool goes_on = number > first && number < end && cache->pages[number - 1];

	if (is_next_in_queue(cache, number) || goes_on)
		read_ahead(cache, number);
	if (!cache->pages[number])
		keep_page(cache, number, page_make(&cache->maker, number));
	cache->is_stopped = !progress_report(cache->progress, (double)(CLAMP(cache->first_queued, first, end) - first) /
								      (double)(end - first + 1));
}

const struct page *page_cache_get(struct page_cache *cache, size_t number)
{
	static const struct page empty;

	if (UNLIKELY(!cache->pages[number]) && !cache->is_stopped)
		fetch_page(cache, number);
	if (UNLIKELY(cache->is_stopped))
		return &empty;
	cache->pages[number]->last_use = ++cache->uses;
	return cache->pages[number];
}
