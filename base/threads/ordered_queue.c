#include "base/threads/ordered_queue.h"

#include <stdlib.h>

enum { ITEMS_PER_THREAD = 8, MOST_ITEMS = 128 };

static struct ordered_queue_item *item_at(const struct ordered_queue *queue, size_t number)
{
	return &queue->items[number % queue->capacity];
}

/* Returns the oldest item that waits for a thread, or NULL. */
static struct ordered_queue_item *claim_item(struct ordered_queue *queue)
{
	struct ordered_queue_item *item = NULL;

	pthread_mutex_lock(&queue->lock);
	for (size_t number = queue->head; number < queue->tail && !item; number++)
		if (item_at(queue, number)->state == ITEM_WAITING)
			item = item_at(queue, number);
	if (item)
		item->state = ITEM_RUNNING;
	pthread_mutex_unlock(&queue->lock);
	return item;
}

static bool step(void *context)
{
	struct ordered_queue *queue = context;
	struct ordered_queue_item *item = claim_item(queue);

	if (!item)
		return false;
	queue->work(queue->context, item);
	pthread_mutex_lock(&queue->lock);
	item->state = ITEM_DONE;
	pthread_cond_signal(&queue->item_done);
	pthread_mutex_unlock(&queue->lock);
	return true;
}

static void start(struct ordered_queue *queue)
{
	queue->job = (struct job){ .step = step,
				   .context = queue,
				   .urgency = queue->is_background ? URGENCY_IDLE : URGENCY_AWAITED };
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->item_done, NULL);
	if (!queue->capacity)
		queue->capacity = MIN(ITEMS_PER_THREAD * pool_threads(queue->pool), MOST_ITEMS);
	queue->items = NEW_ARRAY(struct ordered_queue_item, queue->capacity);
}

static bool finish_oldest(struct ordered_queue *queue)
{
	struct ordered_queue_item *item = item_at(queue, queue->head);

	pthread_mutex_lock(&queue->lock);
	while (item->state != ITEM_DONE)
		pthread_cond_wait(&queue->item_done, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
	if (!queue->finish(queue->context, item))
		return false;
	bool has_more = item->has_more;

	item->output.len = 0;
	item->has_more = false;
	pthread_mutex_lock(&queue->lock);
	if (has_more)
		item->state = ITEM_WAITING;
	else
		queue->head++;
	pthread_mutex_unlock(&queue->lock);
	if (has_more)
		pool_submit(queue->pool, &queue->job);
	return true;
}

bool ordered_queue_make_room(struct ordered_queue *queue)
{
	if (!queue->items)
		start(queue);
	while (queue->tail - queue->head == queue->capacity)
		if (!finish_oldest(queue))
			return false;
	return true;
}

bool ordered_queue_put(struct ordered_queue *queue, void *subject, struct text *input)
{
	if (!ordered_queue_make_room(queue))
		return false;
	struct ordered_queue_item *item = item_at(queue, queue->tail);
	struct text spare = { .at = item->input.at, .capacity = item->input.capacity };

	*item = (struct ordered_queue_item){ .subject = subject,
					     .input = input ? *input : spare,
					     .output = item->output };
	if (input)
		*input = spare;
	pthread_mutex_lock(&queue->lock);
	queue->tail++;
	pthread_mutex_unlock(&queue->lock);
	pool_submit(queue->pool, &queue->job);
	return true;
}

bool ordered_queue_drain(struct ordered_queue *queue)
{
	while (queue->head < queue->tail)
		if (!finish_oldest(queue))
			return false;
	return true;
}

void ordered_queue_free(struct ordered_queue *queue)
{
	if (!queue->items)
		return;
	pool_cancel(queue->pool, &queue->job);
	for (size_t i = 0; i < queue->capacity; i++) {
		text_free(&queue->items[i].input);
		text_free(&queue->items[i].output);
	}
	free(queue->items);
	queue->items = NULL;
}
