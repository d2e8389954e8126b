/*
 * Items of work that run on the pool, several at once, and come back to the caller's thread in the order in which they
 * were put in. Only a few are in flight, which bounds the memory that their results take.
 */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/text/text.h"
#include "base/threads/pool.h"

struct ordered_queue_item {
	void *subject;
	struct text input, output; /* later items reuse their memory */
	struct error fault;
	/* If work() stops early it sets this. The item then goes to work() again after finish(), with no output. */
	bool has_more;
	enum { ITEM_WAITING, ITEM_RUNNING, ITEM_DONE } state;
};

/* Set the members down to @is_background; the rest starts as zeros. */
struct ordered_queue {
	struct pool *pool;
	void *context;
	/* This runs on the pool. */
	void (*work)(void *context, struct ordered_queue_item *item);
	/* This runs on the caller's thread. Returning false stops the queue. */
	bool (*finish)(void *context, struct ordered_queue_item *item);
	size_t capacity;    /* 0 for a few items for each thread */
	bool is_background; /* any other work on the pool goes first */

	struct job job;
	pthread_mutex_t lock;
	pthread_cond_t item_done;
	struct ordered_queue_item *items; /* a ring */
	size_t head, tail;
};

/* Finishes items until there is room for another. Like the next two, it returns false if the queue has stopped. */
bool ordered_queue_make_room(struct ordered_queue *queue);

/* Adds an item, which takes what @input holds and leaves it empty. @input may be NULL. */
bool ordered_queue_put(struct ordered_queue *queue, void *subject, struct text *input);

/* Waits for all the items, and finishes them in order. */
bool ordered_queue_drain(struct ordered_queue *queue);

/* Drops the items that have not come back. */
void ordered_queue_free(struct ordered_queue *queue);
