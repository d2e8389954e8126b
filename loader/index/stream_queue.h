/* A queue of streams by a time of each, so that finding the earliest does not mean looking at thousands of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/containers/heap.h"
#include "base/containers/vec.h"

struct stream_time {
	int64_t time;
	uint32_t stream;
};

static inline bool stream_time_is_before(const struct stream_time *a, const struct stream_time *b)
{
	return (a->time < b->time) | ((a->time == b->time) & (a->stream < b->stream));
}

DEFINE_HEAP(stream_times, struct stream_time, stream_time_is_before)

/* It is a VEC in heap order, so the earliest is at[0]. All zeros is an empty queue. */
struct stream_queue {
	struct stream_time *at;
	size_t count, capacity;
};

static inline void stream_queue_add(struct stream_queue *queue, uint32_t stream, int64_t time)
{
	vec_push(*queue, (struct stream_time){ .time = time, .stream = stream });
	stream_times_rise(queue->at, queue->count);
}

static inline void stream_queue_remove_first(struct stream_queue *queue)
{
	stream_times_pop(queue->at, &queue->count);
}

/* Gives the first stream a later time. */
static inline void stream_queue_delay_first(struct stream_queue *queue, int64_t time)
{
	queue->at[0].time = time;
	stream_times_sink(queue->at, queue->count);
}
