/* Pieces of work that run on the pool and come back to the caller's thread in order. Only a few are in flight. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/pool.h"
#include "base/text.h"

struct relay_item {
	void *subject;
	struct text input, output; /* their memory is used again */
	struct error fault;
	bool is_done;
};

/* Set the first four members; the rest starts as zeros. */
struct relay {
	struct pool *pool;
	void *context;
	void (*work)(void *context, struct relay_item *item);
	bool (*finish)(void *context, struct relay_item *item); /* false stops the relay */

	struct job job;
	pthread_mutex_t lock;
	pthread_cond_t item_done;
	struct relay_item *items; /* a ring */
	size_t item_count, head, claimed, tail;
};

/* The item has what @input held, which is left empty; it may be NULL. Both return false if the relay has stopped. */
bool relay_put(struct relay *relay, void *subject, struct text *input);
bool relay_drain(struct relay *relay);

/* Drops what has not come back. */
void relay_free(struct relay *relay);
