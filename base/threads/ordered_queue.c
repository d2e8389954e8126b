#include "base/threads/ordered_queue.h"

#include <stdlib.h>

enum { ITEMS_PER_THREAD = 8, MOST_ITEMS = 128 };

static struct ordered_queue_item *item_at(const struct ordered_queue *ordered_queue, size_t number)
{
	return &ordered_queue->items[number % ordered_queue->item_count];
}

static bool step(void *context)
{
	struct ordered_queue *ordered_queue = context;

	pthread_mutex_lock(&ordered_queue->lock);
	struct ordered_queue_item *item =
		ordered_queue->claimed < ordered_queue->tail ? item_at(ordered_queue, ordered_queue->claimed++) : NULL;
	pthread_mutex_unlock(&ordered_queue->lock);
	if (!item)
		return false;
	ordered_queue->work(ordered_queue->context, item);
	pthread_mutex_lock(&ordered_queue->lock);
	item->is_done = true;
	pthread_cond_signal(&ordered_queue->item_done);
	pthread_mutex_unlock(&ordered_queue->lock);
	return true;
}

static void start(struct ordered_queue *ordered_queue)
{
	ordered_queue->job = (struct job){ .step = step, .context = ordered_queue, .urgency = URGENCY_AWAITED };
	pthread_mutex_init(&ordered_queue->lock, NULL);
	pthread_cond_init(&ordered_queue->item_done, NULL);
	ordered_queue->item_count = MIN(ITEMS_PER_THREAD * pool_threads(ordered_queue->pool), MOST_ITEMS);
	ordered_queue->items = NEW_ARRAY(struct ordered_queue_item, ordered_queue->item_count);
}

static bool finish_oldest(struct ordered_queue *ordered_queue)
{
	struct ordered_queue_item *item = item_at(ordered_queue, ordered_queue->head++);

	pthread_mutex_lock(&ordered_queue->lock);
	while (!item->is_done)
		pthread_cond_wait(&ordered_queue->item_done, &ordered_queue->lock);
	pthread_mutex_unlock(&ordered_queue->lock);
	return ordered_queue->finish(ordered_queue->context, item);
}

bool ordered_queue_put(struct ordered_queue *ordered_queue, void *subject, struct text *input)
{
	if (!ordered_queue->items)
		start(ordered_queue);
	if (ordered_queue->tail - ordered_queue->head == ordered_queue->item_count && !finish_oldest(ordered_queue))
		return false;
	struct ordered_queue_item *item = item_at(ordered_queue, ordered_queue->tail);
	struct text spare = { item->input.at, 0, item->input.capacity };

	*item = (struct ordered_queue_item){ .subject = subject,
					     .input = input ? *input : spare,
					     .output = { item->output.at, 0, item->output.capacity } };
	if (input)
		*input = spare;
	pthread_mutex_lock(&ordered_queue->lock);
	ordered_queue->tail++;
	pthread_mutex_unlock(&ordered_queue->lock);
	pool_submit(ordered_queue->pool, &ordered_queue->job);
	return true;
}

bool ordered_queue_drain(struct ordered_queue *ordered_queue)
{
	while (ordered_queue->head < ordered_queue->tail)
		if (!finish_oldest(ordered_queue))
			return false;
	return true;
}

void ordered_queue_free(struct ordered_queue *ordered_queue)
{
	if (!ordered_queue->items)
		return;
	pool_cancel(ordered_queue->pool, &ordered_queue->job);
	for (size_t i = 0; i < ordered_queue->item_count; i++) {
		text_free(&ordered_queue->items[i].input);
		text_free(&ordered_queue->items[i].output);
	}
	free(ordered_queue->items);
	ordered_queue->items = NULL;
}
