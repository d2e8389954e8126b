/* The pages of a schedule that are at hand. Those that are expected are made ahead on the pool, and the least used are
 * dropped. */
#pragma once

#include "base/threads/ordered_queue.h"
#include "model/schedule/page.h"

/* The struct must not move once it is started. */
struct page_cache {
	struct page_maker maker;
	bool is_stopped;     /* by its progress; every page is empty from then on */
	struct page **pages; /* by checkpoint; NULL for one that is not at hand */
	size_t page_count, first_expected, end_expected;

	/* Only page_cache.c uses these. */
	const struct progress *progress;
	VEC(size_t) kept;
	size_t bytes_kept;
	uint64_t uses;
	struct ordered_queue queue;
	size_t first_queued, end_queued; /* the pages between these are under way */
	struct page **queued;		 /* by checkpoint; only the thread that makes a page touches its place */
};

void page_cache_start(struct page_cache *cache, const struct state_history *history, const struct source *source,
		      const struct progress *progress);
void page_cache_free(struct page_cache *cache);

/* Says that the pages from @first up to @end are about to be asked for, roughly in order. */
void page_cache_expect(struct page_cache *cache, size_t first, size_t end);

/* The page is valid until the next is asked for. */
const struct page *page_cache_get(struct page_cache *cache, size_t number);
