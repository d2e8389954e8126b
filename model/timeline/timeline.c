#include "model/timeline/timeline.h"

#include "base/clock.h"
#include "model/order/seek.h"

enum { MOST_EVENTS_REPLAYED = 300000 };

struct timeline_pass {
	const struct state_history *history;
	const struct lane_spec *lanes;
	struct bin_builder *builders;
	size_t count;
	VEC(uint32_t) epochs; /* by source */
};

static struct bin bin_value_of(struct system_state *system, const struct lane_spec *lane)
{
	return lane->cpu == CPU_UNKNOWN ? bin_value_of_task(system, lane->task) : bin_value_of_cpu(system, lane->cpu);
}

static void update_bins(void *context, struct system_state *system, const struct state_event *event)
{
	struct timeline_pass *pass = context;
	bool may_change_all = pass->epochs.at[event->source] != system->epoch || event->kind == STATE_HOLE;

	if (!may_change_all && !event_may_change_bin_value(event))
		return;
	pass->epochs.at[event->source] = system->epoch;
	for (size_t i = 0; i < pass->count; i++) {
		const struct lane_spec *lane = &pass->lanes[i];

		if (lane->source == event->source &&
		    (may_change_all || lane->cpu == event->cpu || lane->cpu == CPU_UNKNOWN))
			bin_builder_use(&pass->builders[i], event->position.time, bin_value_of(system, lane));
	}
}

static struct timeline_pass timeline_pass_new(const struct state_history *history, struct replay *replay,
					      const struct scale *scale, const struct lane_spec *lanes, size_t count,
					      struct bin *bins)
{
	struct timeline_pass pass = {
		.history = history, .lanes = lanes, .builders = NEW_ARRAY(struct bin_builder, count), .count = count
	};

	for (size_t i = 0; i < replay->event_map->trace->recording->sources.count; i++)
		vec_push(pass.epochs, replay->systems[i].epoch);
	for (size_t i = 0; i < count; i++) {
		pass.builders[i] = (struct bin_builder){ .scale = *scale, .bins = bins + i * scale->count };
		bin_builder_use(&pass.builders[i], history->sources[lanes[i].source].first_time,
				bin_value_of(&replay->systems[lanes[i].source], &lanes[i]));
	}
	return pass;
}

static void timeline_pass_finish(struct timeline_pass *pass)
{
	for (size_t i = 0; i < pass->count; i++)
		bin_builder_finish(&pass->builders[i], pass->history->sources[pass->lanes[i].source].last_time);
	free(pass->builders);
	vec_free(pass->epochs);
}

/* Estimates the events between the times from whole blocks, with no decoding. */
static uint64_t events_between(struct recording *recording, int64_t from, int64_t to)
{
	struct position start = position_at_time(from), end = position_at_time(to);
	uint64_t events = 0;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		uint32_t first = 0, last = 0;

		seek_block(stream, &start, NO_DEADLINE, &first);
		seek_block(stream, &end, NO_DEADLINE, &last);
		if (first < last)
			events += (last < stream->block_count ? stream_block(stream, last)->events_before
							      : stream->totals.events) -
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
	return scale->step < history->scale.step ||
	       events_between(history->event_map->trace->recording, scale->start, scale_time(scale, scale->count)) <=
		       MOST_EVENTS_REPLAYED;
}

void timeline_fill(const struct state_history *history, struct replay *replay, const struct scale *scale,
		   const struct lane_spec *lanes, size_t lane_count, struct bin *bins)
{
	struct position start = position_at_time(scale->start), end = position_at_time(scale_time(scale, scale->count));
	bool is_replayed = timeline_is_replayed(history, scale);

	memset(bins, 0, lane_count * scale->count * sizeof(*bins));
	if (is_replayed) {
		state_history_seek(history, replay, &start);
		struct timeline_pass pass = timeline_pass_new(history, replay, scale, lanes, lane_count, bins);

		replay->listener = update_bins;
		replay->context = &pass;
		replay_advance(replay, &end);
		replay->listener = NULL;
		replay->context = NULL;
		timeline_pass_finish(&pass);
	}
	for (size_t i = 0; i < lane_count; i++) {
		const struct gap_sets *gaps =
			coverage_gaps(state_history_coverage(history, lanes[i].source), lanes[i].cpu);

		if (!is_replayed && lanes[i].coarse)
			resample_coarse(&history->scale, lanes[i].coarse, scale, bins + i * scale->count);
		for (unsigned kinds = GAPS_IN_RUNNING; kinds; kinds &= kinds - 1)
			flag_gaps(gaps_of_kind(gaps, kinds), scale, bins + i * scale->count);
	}
}

struct bin *timeline_follow_task(const struct state_history *history, uint16_t source, int32_t task,
				 const struct progress *progress)
{
	struct bin *bins = NEW_ARRAY(struct bin, history->scale.count);
	struct lane_spec lane = { .source = source, .cpu = CPU_UNKNOWN, .task = task };
	SCOPED(replay) replay = replay_new(history->event_map);
	struct timeline_pass pass = timeline_pass_new(history, &replay, &history->scale, &lane, 1, bins);

	replay.listener = update_bins;
	replay.context = &pass;
	bool is_done = replay_pass(&replay, progress);

	timeline_pass_finish(&pass);
	if (!is_done)
		free(bins);
	return is_done ? bins : NULL;
}
