/* The long replay: it merges the streams' batches of state events, and applies them. */
#include "loader/index/stream_queue.h"
#include "model/state/read_ahead.h"
#include "model/state/replay.h"

enum { MANY_STREAMS = 256 };

struct batch_cursor {
	const struct batch *batch; /* NULL before the stream's first */
	const struct state_event *next, *end;
};

struct merging {
	struct replay *replay;
	struct read_ahead *reading;
	struct batch_cursor *cursors; /* by stream */
	/* A stream's time is that of its next state event, or else that of the end of its batch. */
	struct stream_time *heap;
	size_t count;
	double stored_size;
};

static inline int64_t time_of(const struct batch_cursor *cursor)
{
	return LIKELY(cursor->next < cursor->end) ? cursor->next->position.time : cursor->batch->last_time;
}

/* So many batches do not fit the processor's caches, so this asks early for those that will soon have their turn. */
static inline void fetch_soonest(const struct merging *merging)
{
	for (size_t i = 3; i <= 6; i++) {
		const struct state_event *next = merging->cursors[merging->heap[i].stream].next;

		if (!next)
			continue;
		memory_prefetch(next);
		memory_prefetch(next + 1);
	}
}

/* Applies state events until the end, or until a batch is used up. Returns false at the end. */
static bool apply_events(struct merging *merging, const struct position *to)
{
	struct replay *replay = merging->replay;
	struct stream_time *heap = merging->heap;
	const struct state_event *latest = NULL;
	struct position end = position_min(*to, event_map_end(replay->event_map));
	size_t count = merging->count;
	bool is_within = true;

	for (;;) {
		struct batch_cursor *cursor = &merging->cursors[heap[0].stream];

		if (UNLIKELY(cursor->next == cursor->end)) {
			is_within = heap[0].time <= end.time;
			break;
		}
		if (UNLIKELY(heap[0].time >= end.time) && !position_before(&cursor->next->position, &end)) {
			is_within = false;
			break;
		}
		latest = cursor->next++;
		/* Another core has written the batch, so this asks for it early. */
		memory_prefetch(latest + 4);
		heap[0].time = time_of(cursor);
		stream_times_sink(heap, count);
		if (UNLIKELY(count > MANY_STREAMS))
			fetch_soonest(merging);
		replay_apply(replay, latest);
	}
	if (latest)
		replay->position = position_after(latest->position);
	return is_within;
}

/* A loss begins where the batch before it ends, so a guess learns of it just in time. */
static bool take_losses(struct replay *replay, const struct batch *batch)
{
	for (uint32_t number = batch->first_block; number < batch->end_block; number++)
		if (!event_map_take_losses(replay->event_map, stream_block(batch->stream, number), &replay->position))
			return false;
	return true;
}

/* Moves the first stream on to its next batch. Returns false if the pass is to stop. */
static bool change_batch(struct merging *merging, const struct progress *progress)
{
	struct replay *replay = merging->replay;
	struct batch_cursor *cursor = &merging->cursors[merging->heap[0].stream];

	if (cursor->batch) {
		replay->passed.time = MAX(replay->passed.time, merging->heap[0].time);
		replay->passed.rows += cursor->batch->rows;
		replay->passed.stored_size += cursor->batch->stored_size;
		if (!progress_report(progress, MIN((double)replay->passed.stored_size / merging->stored_size, 1)))
			return false;
	}
	if (cursor->batch && cursor->batch->is_last) {
		stream_times_pop(merging->heap, &merging->count);
		return true;
	}
	const struct batch *batch = read_ahead_next(merging->reading, merging->heap[0].stream);

	*cursor = (struct batch_cursor){ .batch = batch, .next = batch->events.at, .end = batch->events.at };
	if (batch->events.count)
		cursor->end += batch->events.count;
	merging->heap[0].time = time_of(cursor);
	stream_times_sink(merging->heap, merging->count);
	return !batch->has_gap_rows || !replay->event_map->is_guess || take_losses(replay, batch);
}

bool replay_pass_until(struct replay *replay, const struct position *to, const struct progress *progress)
{
	struct event_map *event_map = replay->event_map;
	struct position from = position_max(replay->position, replay->passed.end);
	/* A pass that leads the indexer is as urgent as the index is. */
	enum urgency least = trace_is_indexed(event_map->trace) || !event_map->is_guess ? URGENCY_IDLE : URGENCY_INDEX;
	struct merging merging = {
		.replay = replay,
		.reading = read_ahead_start(event_map, &from, MIN(to->time, event_map->until),
					    MAX(progress_urgency(progress), least)),
		.stored_size = (double)(recording_stored_size(event_map->trace->recording) + 1),
	};
	bool goes_on = true;

	merging.count = read_ahead_stream_count(merging.reading);
	merging.cursors = NEW_ARRAY(struct batch_cursor, merging.count);
	merging.heap = NEW_ARRAY(struct stream_time, merging.count);
	for (uint32_t i = 0; i < merging.count; i++)
		merging.heap[i] = (struct stream_time){ .time = INT64_MIN, .stream = i };
	while (goes_on && merging.count && apply_events(&merging, to))
		goes_on = change_batch(&merging, progress);
	replay->passed.has_all = goes_on && !merging.count;
	if (goes_on)
		replay->passed.end = position_min(*to, event_map_end(event_map));
	read_ahead_free(merging.reading);
	free(merging.cursors);
	free(merging.heap);
	return goes_on;
}

bool replay_pass(struct replay *replay, const struct progress *progress)
{
	return replay_pass_until(replay, &POSITION_END, progress);
}
