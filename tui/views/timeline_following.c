#include "tui/views/timeline_following.h"

void following_start(struct following *following, const struct state_history *history)
{
	*following = (struct following){ .history = state_history_share(history) };
}

void following_free(struct following *following)
{
	free(background_task_reset(&following->pass));
	vec_each(bins, following->memory)
		free(*bins);
	vec_free(following->memory);
	vec_free(following->lanes);
	vec_free(following->passed);
	idmap_free(&following->keys);
	state_history_free(following->history);
	*following = (struct following){ 0 };
}

void following_want(struct following *following, struct lane_spec lane)
{
	if (!timeline_is_always_replayed(following->history) &&
	    idmap_add(&following->keys, lane_key(&lane)) == following->lanes.count)
		vec_push(following->lanes, lane);
}

static void *follow(void *context, const struct progress *progress)
{
	struct following *following = context;

	return timeline_follow(following->history, following->passed.at, following->passed.count, progress);
}

bool following_poll(struct following *following)
{
	if (!following_is_busy(following))
		return false;
	if (!following->passed.count) {
		for (size_t i = following->followed; i < following->lanes.count; i++)
			vec_push(following->passed, following->lanes.at[i]);
		/* The replays of the frames meanwhile go first. */
		following->pass =
			(struct background_task){ .run = follow, .context = following, .is_background = true };
	}
	if (!background_task_poll(&following->pass))
		return false;
	vec_push(following->memory, background_task_reset(&following->pass));
	vec_each(lane, following->passed)
		following->lanes.at[following->followed++] = *lane;
	following->passed.count = 0;
	return true;
}

const struct bin *following_bins(const struct following *following, const struct lane_spec *lane)
{
	uint32_t index = idmap_find(&following->keys, lane_key(lane));

	return index < following->followed ? following->lanes.at[index].coarse : NULL;
}
