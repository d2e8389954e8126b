#include "model/timeline/activities.h"

#include "model/times.h"

enum { MOST_EVENTS = 50000 };

struct open_bar {
	struct bar bar;
	struct position began;
	uint8_t exec_context;
};

/* One lane's bars that have not ended. They mirror its task's frames. */
struct track {
	VEC(struct open_bar) open;
	int64_t running_since; /* NO_TIME while its task does not run */
};

struct finder {
	const struct state_history *history;
	const struct lane_spec *lanes;
	int64_t start;
	struct track *tracks;
	struct activities *found;
};

/* Returns NULL if the task is not known. */
static const struct task_state *task_of_lane(struct system_state *system, const struct lane_spec *lane)
{
	if (lane_is_of_task(lane))
		return system_state_find_task(system, lane->task);
	uint32_t slot = system->cpus.at[lane->cpu].running;

	return slot == NO_SLOT ? NULL : &system->tasks.at[slot];
}

static void stop_at_gap(const struct finder *finder, const struct lane_spec *lane, struct bar *bar)
{
	const struct gap_sets *gaps = coverage_gaps(state_history_coverage(finder->history, lane->source), lane->cpu);
	struct position begin = position_after_time(bar->begin);

	for (unsigned kinds = GAPS_IN_SCHEDULING | LOST_CONTEXTS; kinds; kinds &= kinds - 1) {
		const struct gap *gap = gap_set_find(gaps_of_kind(gaps, kinds), &begin);

		if (gap && gap->from.time < bar->end) {
			bar->end = MAX(bar->begin, gap->from.time);
			bar->has_end = false;
		}
	}
}

/* Counts the time up to @end for which the lane's task has run inside @bar. */
static void note_run(const struct finder *finder, size_t lane, const struct bar *bar, int64_t end)
{
	int64_t since = finder->tracks[lane].running_since;
	struct activities *found = &finder->found[lane];

	if (since != NO_TIME)
		found->longest_run = MAX(found->longest_run, time_difference(end, MAX(since, bar->begin)));
}

/* Ends all but the first @kept bars. @by is the event that does it, or NULL. */
static void end_bars(const struct finder *finder, size_t lane, size_t kept, int64_t time, const struct state_event *by)
{
	struct track *track = &finder->tracks[lane];
	struct activities *found = &finder->found[lane];

	for (; track->open.count > kept; track->open.count--) {
		const struct open_bar *open = vec_last(track->open);
		struct bar bar = open->bar;

		bar.end = time;
		bar.has_end = by && by->kind == STATE_LEAVE && by->exec_context == open->exec_context;
		stop_at_gap(finder, &finder->lanes[lane], &bar);
		if (bar.end < finder->start)
			continue;
		found->longest = MAX(found->longest, time_difference(bar.end, MAX(bar.begin, finder->start)));
		note_run(finder, lane, &bar, bar.end);
		vec_push(found->bars, bar);
	}
}

static void update_track(const struct finder *finder, size_t lane, struct system_state *system, int64_t time,
			 const struct state_event *by)
{
	const struct task_state *task = task_of_lane(system, &finder->lanes[lane]);
	struct track *track = &finder->tracks[lane];
	size_t depth = task ? task->contexts.count : 0, kept = 0;
	bool is_running = task && task->status == STATUS_RUNNING;

	while (kept < MIN(depth, track->open.count) &&
	       position_equal(&track->open.at[kept].began, &task->contexts.at[kept].began))
		kept++;
	end_bars(finder, lane, kept, time, by);
	if (kept && !is_running)
		note_run(finder, lane, &track->open.at[0].bar, time);
	if (!is_running)
		track->running_since = NO_TIME;
	else if (track->running_since == NO_TIME)
		track->running_since = time;
	for (; kept < depth; kept++) {
		const struct context_frame *frame = &task->contexts.at[kept];
		/* A CPU is in a system call only from when the task came back to it. */
		struct bar bar = { .begin = lane_is_of_task(&finder->lanes[lane]) ? frame->began.time : time,
				   .label = frame->label };

		bar.has_begin = bar.begin == frame->began.time;
		vec_push(track->open,
			 (struct open_bar){ .bar = bar, .began = frame->began, .exec_context = frame->exec_context });
	}
}

static void lane_changed(void *context, size_t lane, struct system_state *system, const struct state_event *event)
{
	update_track(context, lane, system, event->position.time, event);
}

bool activities_are_near(const struct state_history *history, const struct scale *scale)
{
	return timeline_events_in(history, scale) <= MOST_EVENTS;
}

void activities_find(const struct state_history *history, struct replay *replay, const struct scale *scale,
		     const struct lane_spec *lanes, size_t lane_count, struct activities *found)
{
	struct position start = position_at_time(scale->start), end = position_at_time(scale_time(scale, scale->count));
	struct finder finder = { .history = history,
				 .lanes = lanes,
				 .start = scale->start,
				 .tracks = NEW_ARRAY(struct track, lane_count),
				 .found = found };
	struct lane_watch watch = { .lanes = lanes,
				    .count = lane_count,
				    .wants_all_contexts = true,
				    .changed = lane_changed,
				    .context = &finder };

	state_history_seek(history, replay, &start);
	for (size_t i = 0; i < lane_count; i++) {
		finder.tracks[i].running_since = NO_TIME;
		update_track(&finder, i, &replay->systems[lanes[i].source],
			     MAX(start.time, history->sources[lanes[i].source].first_time), NULL);
	}
	lane_watch_start(&watch, replay);
	replay_advance(replay, &end);
	lane_watch_stop(&watch);
	for (size_t i = 0; i < lane_count; i++) {
		end_bars(&finder, i, 0, MIN(end.time, history->sources[lanes[i].source].last_time), NULL);
		vec_free(finder.tracks[i].open);
	}
	free(finder.tracks);
}
