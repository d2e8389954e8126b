/* Pieces of work that run on the pool and come back to the caller's thread in order. Only a few are in flight. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/text/text.h"
#include "base/threads/pool.h"

struct ordered_queue_item {
	void *subject;
	struct text input, output; /* their memory is used again */
	struct error fault;
	bool is_done;
};

/* Set the first four members; the rest starts as zeros. */
struct ordered_queue {
	struct pool *pool;
	void *context;
	void (*work)(void *context, struct ordered_queue_item *item);
	bool (*finish)(void *context, struct ordered_queue_item *item); /* false stops the relay */

	struct job job;
	pthread_mutex_t lock;
	pthread_cond_t item_done;
	struct ordered_queue_item *items; /* a ring */
	size_t item_count, head, claimed, tail;
};

/* The item has what @input held, which is left empty; it may be NULL. Both return false if the relay has stopped. */
bool ordered_queue_put(struct ordered_queue *ordered_queue, void *subject, struct text *input);
bool ordered_queue_drain(struct ordered_queue *ordered_queue);

/* Drops what has not come back. */
void ordered_queue_free(struct ordered_queue *ordered_queue);
