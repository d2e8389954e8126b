#include "model/state/state_history.h"

#include "model/state/saved_state.h"

enum { LARGE_SIZE = 16 << 20 };
enum {
	LEAD_SHARE = 16,		 /* the anchor lies 1/16 of the way back to the checkpoint */
	MOST_TASKS_OF_AN_ANCHOR = 20000, /* a larger one saves little time, and takes much memory */
};

static size_t source_count(const struct state_history *history)
{
	return history->event_map->trace->recording->sources.count;
}

static int64_t time_or_zero(int64_t time)
{
	return time == NO_TIME ? 0 : time;
}

void state_history_set_map(struct state_history *history, struct event_map *event_map)
{
	struct stream_totals totals = event_map_totals(event_map, NULL);

	history->event_map = event_map;
	history->first_time = time_or_zero(totals.first_time);
	history->last_time = time_or_zero(totals.last_time);
	vec_each(source, event_map->trace->recording->sources) {
		totals = event_map_totals(event_map, *source);
		history->sources[(*source)->number].first_time = time_or_zero(totals.first_time);
		history->sources[(*source)->number].last_time = time_or_zero(totals.last_time);
	}
}

struct state_history *state_history_new(struct event_map *event_map)
{
	struct state_history *history = NEW(struct state_history);

	history->users = 1;
	history->settled_until = INT64_MAX;
	history->sources = NEW_ARRAY(struct source_record, event_map->trace->recording->sources.count);
	state_history_set_map(history, event_map);
	return history;
}

const struct state_history *state_history_share(const struct state_history *history)
{
	if (history)
		((struct state_history *)history)->users++;
	return history;
}

void state_history_free(const struct state_history *shared)
{
	struct state_history *history = (struct state_history *)shared;
	if (!history || --history->users)
		return;
	size_t size = history->checkpoint_bytes.len;

	for (size_t i = 0; i < source_count(history); i++) {
		size += history->sources[i].bins.count * history->scale.count * sizeof(struct bin);
		vec_each(bins, history->sources[i].bins)
			free(*bins);
		vec_free(history->sources[i].bins);
	}
	free(history->sources);
	vec_free(history->task_stats);
	vec_free(history->checkpoints);
	text_free(&history->checkpoint_bytes);
	bool is_superseded = !state_history_is_whole(history);

	event_map_free(history->event_map);
	free(history);
	/* It was made on another thread than the views run on, and they could not use what it leaves. */
	if (is_superseded && size >= LARGE_SIZE)
		memory_give_back();
}

size_t state_history_checkpoint_before(const struct state_history *history, const struct position *position)
{
	size_t low = vec_count_leading(one, history->checkpoints, !position_before(position, &one->position));

	return low ? low - 1 : 0;
}

/* Restores the nearest whole checkpoint, and then the changes in each one up to @last. */
static void restore(const struct state_history *history, struct replay *replay, const struct checkpoint *last)
{
	const struct checkpoint *checkpoint = last;

	while (!checkpoint->is_whole)
		checkpoint--;
	if (!replay->systems)
		replay->systems = NEW_ARRAY(struct system_state, source_count(history));
	replay->event_map = history->event_map;
	replay->position = last->position;
	for (size_t i = 0; i < source_count(history); i++)
		system_state_reset(&replay->systems[i], &history->event_map->sources[i]);
	for (; checkpoint <= last; checkpoint++) {
		struct varints in = { .rest = slice_from(text_slice(&history->checkpoint_bytes), checkpoint->offset) };

		for (size_t i = 0; i < source_count(history); i++)
			system_state_restore(&replay->systems[i], varint_take_counted(&in));
	}
	replay_resume(replay);
}

static bool lies_between(const struct replay *replay, const struct position *from, const struct position *to)
{
	return replay->systems && !position_before(&replay->position, from) && !position_before(to, &replay->position);
}

/*
 * One step back is mostly followed by more. So this keeps a copy of the state a little earlier, the anchor, from which
 * each of those is a very short replay.
 */
static void step_back(const struct state_history *history, struct replay *replay, const struct checkpoint *checkpoint,
		      const struct position *position)
{
	int64_t start = MIN(MAX(checkpoint->position.time, history->first_time), position->time);
	struct position lead =
		position_at_time(position->time - (int64_t)(((uint64_t)position->time - (uint64_t)start) / LEAD_SHARE));

	if (!replay->anchor)
		replay->anchor = NEW(struct replay);
	if (!lies_between(replay->anchor, &checkpoint->position, position))
		restore(history, replay->anchor, checkpoint);
	if (position_before(&replay->anchor->position, &lead))
		replay_advance(replay->anchor, &lead);
	for (size_t i = 0; i < source_count(history); i++)
		system_state_copy(&replay->systems[i], &replay->anchor->systems[i]);
	replay->position = replay->anchor->position;
	replay->next_hole = replay->anchor->next_hole;
}

void state_history_seek(const struct state_history *history, struct replay *replay, const struct position *position)
{
	size_t number = state_history_checkpoint_before(history, position);
	const struct checkpoint *checkpoint = &history->checkpoints.at[number];
	state_listener *listener = replay->listener;

	bool goes_back = position_before(position, &replay->position);

	if (!replay->systems || state_history_checkpoint_before(history, &replay->position) != number ||
	    (goes_back && history->task_stats.count > MOST_TASKS_OF_AN_ANCHOR))
		restore(history, replay, checkpoint);
	else if (goes_back)
		step_back(history, replay, checkpoint, position);
	replay->listener = NULL;
	replay_advance(replay, position);
	replay->listener = listener;
}
