#include "model/timeline/timeline.h"

#include "base/clock.h"
#include "model/order/seek.h"

enum { MOST_EVENTS_REPLAYED = 300000, EVENTS_PER_FOLLOWED_BIN = 512, LEAST_FOLLOWED_BINS = 1024 };

struct timeline_pass {
	const struct state_history *history;
	struct lane_watch watch;
	struct bin_builder *builders; /* by lane */
};

static struct bin bin_value_of(const struct lane_watch *watch, struct system_state *system,
			       const struct lane_spec *lane)
{
	if (lane->is_queue)
		return bin_value_of_queue(&watch->sources.at[lane->source].queues, system, lane->cpu);
	return lane_is_of_task(lane) ? bin_value_of_task(system, lane->task) : bin_value_of_cpu(system, lane->cpu);
}

static void update_bins(void *context, size_t lane, struct system_state *system, const struct state_event *event)
{
	struct timeline_pass *pass = context;

	bin_builder_use(&pass->builders[lane], event->position.time,
			bin_value_of(&pass->watch, system, &pass->watch.lanes[lane]));
}

static void timeline_pass_start(struct timeline_pass *pass, struct replay *replay, const struct scale *scale,
				const struct lane_spec *lanes, size_t count, struct bin *bins)
{
	pass->builders = NEW_ARRAY(struct bin_builder, count);
	pass->watch = (struct lane_watch){ .lanes = lanes, .count = count, .changed = update_bins, .context = pass };
	lane_watch_start(&pass->watch, replay);
	for (size_t i = 0; i < count; i++) {
		pass->builders[i] = (struct bin_builder){ .scale = *scale, .bins = bins + i * scale->count };
		bin_builder_use(&pass->builders[i], pass->history->sources[lanes[i].source].first_time,
				bin_value_of(&pass->watch, &replay->systems[lanes[i].source], &lanes[i]));
	}
}

static void timeline_pass_finish(struct timeline_pass *pass)
{
	for (size_t i = 0; i < pass->watch.count; i++)
		bin_builder_finish(&pass->builders[i], pass->history->sources[pass->watch.lanes[i].source].last_time);
	lane_watch_stop(&pass->watch);
	free(pass->builders);
}

/* A screen has many more tasks than CPUs, so their bins are fewer, to bound the memory and the time of a frame. */
static struct scale followed_scale(const struct state_history *history)
{
	uint64_t wanted = history->rows / EVENTS_PER_FOLLOWED_BIN;

	return scale_over(history->first_time, history->last_time,
			  MIN(MAX(wanted, LEAST_FOLLOWED_BINS), history->scale.count));
}

/* Returns the scale of this lane's coarse bins. */
static struct scale coarse_scale_of(const struct state_history *history, const struct lane_spec *lane)
{
	return lane->is_queue || lane_is_of_task(lane) ? followed_scale(history) : history->scale;
}

uint64_t timeline_events_in(const struct state_history *history, const struct scale *scale)
{
	struct trace *trace = history->event_map->trace;
	struct recording *recording = trace->recording;
	struct position start = position_at_time(scale->start),
			end = position_min(position_at_time(scale_time(scale, scale->count)),
					   event_map_end(history->event_map));
	uint64_t events = 0;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		uint32_t first = 0, last = 0;

		seek_block(stream, &start, NO_DEADLINE, &first);
		seek_block(stream, &end, NO_DEADLINE, &last);
		if (first < last)
			events += (last < stream->stitched ? stream_block(stream, last)->events_before
							   : indexer_totals(&trace->indexer, stream).events) -
				  stream_block(stream, first)->events_before;
	}
	return events;
}

static void resample_coarse(const struct scale *coarse_scale, const struct bin *coarse, const struct scale *scale,
			    struct bin *bins)
{
	struct bin_builder builder = { .scale = *scale, .bins = bins };
	size_t end = MIN(scale_index(coarse_scale, scale_time(scale, scale->count)) + 1, coarse_scale->count);

	for (size_t i = scale_index(coarse_scale, scale->start); i < end; i++)
		bin_builder_use(&builder, scale_time(coarse_scale, i), coarse[i]);
	bin_builder_finish(&builder, scale_time(coarse_scale, end));
}

static void flag_gaps(const struct gap_set *set, const struct scale *scale, struct bin *bins)
{
	struct position start = position_at_time(scale->start);

	for (const struct gap *gap = gap_set_find(set, &start); gap;) {
		size_t first = scale_index(scale, gap->from.time), last = scale_index(scale, gap->to.time);
		struct position next = position_at_time(scale_time(scale, last + 1));

		for (size_t i = first; i <= last && i < scale->count; i++)
			bins[i].has_gap = true;
		gap = last + 1 < scale->count && next.time > gap->to.time ? gap_set_find(set, &next) : NULL;
	}
}

/* A burst may be shorter than a coarse bin, which would smear it. */
bool timeline_is_replayed(const struct state_history *history, const struct scale *scale)
{
	return scale->step < followed_scale(history).step || timeline_events_in(history, scale) <= MOST_EVENTS_REPLAYED;
}

bool timeline_is_always_replayed(const struct state_history *history)
{
	return history->rows <= MOST_EVENTS_REPLAYED;
}

void timeline_fill(const struct state_history *history, struct replay *replay, const struct scale *scale,
		   const struct lane_spec *lanes, size_t lane_count, struct bin *bins)
{
	struct position start = position_at_time(scale->start), end = position_at_time(scale_time(scale, scale->count));
	bool is_replayed = timeline_is_replayed(history, scale);

	memset(bins, 0, lane_count * scale->count * sizeof(*bins));
	if (is_replayed) {
		struct timeline_pass pass = { .history = history };

		state_history_seek(history, replay, &start);
		timeline_pass_start(&pass, replay, scale, lanes, lane_count, bins);
		replay_advance(replay, &end);
		timeline_pass_finish(&pass);
	}
	for (size_t i = 0; i < lane_count; i++) {
		const struct lane_spec *lane = &lanes[i];
		struct scale coarse_scale = coarse_scale_of(history, lane);
		/* Any CPU may have woken a task or taken it off a queue, but not one that is offline. */
		const struct gap_sets *gaps = coverage_gaps(state_history_coverage(history, lane->source),
							    lane->is_queue ? CPU_UNKNOWN : lane->cpu);
		unsigned kinds = lane->is_queue ? GAPS_IN_SCHEDULING : GAPS_IN_RUNNING;

		if (!is_replayed && lane->coarse)
			resample_coarse(&coarse_scale, lane->coarse, scale, bins + i * scale->count);
		for (; kinds; kinds &= kinds - 1)
			flag_gaps(gaps_of_kind(gaps, kinds), scale, bins + i * scale->count);
	}
}

struct bin *timeline_follow(const struct state_history *history, struct lane_spec *lanes, size_t lane_count,
			    const struct progress *progress)
{
	struct scale scale = followed_scale(history);
	struct bin *bins = NEW_ARRAY(struct bin, lane_count * scale.count);
	SCOPED(replay) replay = replay_new(history->event_map);
	struct timeline_pass pass = { .history = history };

	timeline_pass_start(&pass, &replay, &scale, lanes, lane_count, bins);
	bool is_done = replay_pass(&replay, progress);

	timeline_pass_finish(&pass);
	if (!is_done) {
		free(bins);
		return NULL;
	}
	for (size_t i = 0; i < lane_count; i++)
		lanes[i].coarse = bins + i * scale.count;
	return bins;
}
