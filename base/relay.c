#include "base/relay.h"

#include <stdlib.h>

enum { ITEMS_PER_THREAD = 8, MOST_ITEMS = 128 };

static struct relay_item *item_at(const struct relay *relay, size_t number)
{
	return &relay->items[number % relay->item_count];
}

static bool step(void *context)
{
	struct relay *relay = context;

	pthread_mutex_lock(&relay->lock);
	struct relay_item *item = relay->claimed < relay->tail ? item_at(relay, relay->claimed++) : NULL;
	pthread_mutex_unlock(&relay->lock);
	if (!item)
		return false;
	relay->work(relay->context, item);
	pthread_mutex_lock(&relay->lock);
	item->is_done = true;
	pthread_cond_signal(&relay->item_done);
	pthread_mutex_unlock(&relay->lock);
	return true;
}

static void start(struct relay *relay)
{
	relay->job = (struct job){ step, relay, URGENCY_AWAITED };
	pthread_mutex_init(&relay->lock, NULL);
	pthread_cond_init(&relay->item_done, NULL);
	relay->item_count = MIN(ITEMS_PER_THREAD * pool_threads(relay->pool), MOST_ITEMS);
	relay->items = NEW_ARRAY(struct relay_item, relay->item_count);
}

static bool finish_oldest(struct relay *relay)
{
	struct relay_item *item = item_at(relay, relay->head++);

	pthread_mutex_lock(&relay->lock);
	while (!item->is_done)
		pthread_cond_wait(&relay->item_done, &relay->lock);
	pthread_mutex_unlock(&relay->lock);
	return relay->finish(relay->context, item);
}

bool relay_put(struct relay *relay, void *subject, struct text *input)
{
	if (!relay->items)
		start(relay);
	if (relay->tail - relay->head == relay->item_count && !finish_oldest(relay))
		return false;
	struct relay_item *item = item_at(relay, relay->tail);
	struct text spare = { item->input.at, 0, item->input.capacity };

	*item = (struct relay_item){ subject, input ? *input : spare, { item->output.at, 0, item->output.capacity } };
	if (input)
		*input = spare;
	pthread_mutex_lock(&relay->lock);
	relay->tail++;
	pthread_mutex_unlock(&relay->lock);
	pool_submit(relay->pool, &relay->job);
	return true;
}

bool relay_drain(struct relay *relay)
{
	while (relay->head < relay->tail)
		if (!finish_oldest(relay))
			return false;
	return true;
}

void relay_free(struct relay *relay)
{
	if (!relay->items)
		return;
	pool_cancel(relay->pool, &relay->job);
	for (size_t i = 0; i < relay->item_count; i++) {
		text_free(&relay->items[i].input);
		text_free(&relay->items[i].output);
	}
	free(relay->items);
	relay->items = NULL;
}
