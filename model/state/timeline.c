#include "model/state/timeline.h"

#include "base/clock.h"
#include "model/seek.h"

enum { MOST_EVENTS_REPLAYED = 300000 };

struct easel {
	const struct chronicle *chronicle;
	const struct lane_of *lanes;
	struct painter *painters;
	size_t count;
	VEC(uint32_t) epochs; /* by source */
};

static struct cell brush_of(struct machine_state *machine, const struct lane_of *lane)
{
	return lane->cpu == CPU_UNKNOWN ? brush_of_task(machine, lane->task) : brush_of_cpu(machine, lane->cpu);
}

static void paint_fact(void *context, struct machine_state *machine, const struct fact *fact)
{
	struct easel *easel = context;
	bool may_change_all = easel->epochs.at[fact->source] != machine->epoch || fact->kind == FACT_HOLE;

	if (!may_change_all && !fact_may_change_brush(fact))
		return;
	easel->epochs.at[fact->source] = machine->epoch;
	for (size_t i = 0; i < easel->count; i++) {
		const struct lane_of *lane = &easel->lanes[i];

		if (lane->source == fact->source &&
		    (may_change_all || lane->cpu == fact->cpu || lane->cpu == CPU_UNKNOWN))
			painter_use(&easel->painters[i], fact->position.time, brush_of(machine, lane));
	}
}

static struct easel easel_new(const struct chronicle *chronicle, struct replay *replay, const struct scale *scale,
			      const struct lane_of *lanes, size_t count, struct cell *cells)
{
	struct easel easel = { chronicle, lanes, NEW_ARRAY(struct painter, count), count };

	for (size_t i = 0; i < replay->vocabulary->trace->recording->sources.count; i++)
		vec_push(easel.epochs, replay->machines[i].epoch);
	for (size_t i = 0; i < count; i++) {
		easel.painters[i] = (struct painter){ *scale, cells + i * scale->count };
		painter_use(&easel.painters[i], chronicle->sources[lanes[i].source].first_time,
			    brush_of(&replay->machines[lanes[i].source], &lanes[i]));
	}
	return easel;
}

static void easel_finish(struct easel *easel)
{
	for (size_t i = 0; i < easel->count; i++)
		painter_finish(&easel->painters[i], easel->chronicle->sources[easel->lanes[i].source].last_time);
	free(easel->painters);
	vec_free(easel->epochs);
}

/* In the blocks that lie wholly between the times; so at least that many. */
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

static void paint_from_coarse(const struct scale *coarse_scale, const struct cell *coarse, const struct scale *scale,
			      struct cell *cells)
{
	struct painter painter = { *scale, cells };
	size_t end = MIN(scale_index(coarse_scale, scale_time(scale, scale->count)) + 1, coarse_scale->count);

	for (size_t i = scale_index(coarse_scale, scale->start); i < end; i++)
		painter_use(&painter, scale_time(coarse_scale, i), coarse[i]);
	painter_finish(&painter, scale_time(coarse_scale, end));
}

static void mark_gaps(const struct gap_set *set, const struct scale *scale, struct cell *cells)
{
	struct position start = position_at_time(scale->start);

	for (const struct gap *gap = gap_set_find(set, &start); gap;) {
		size_t first = scale_index(scale, gap->from.time), last = scale_index(scale, gap->to.time);
		struct position next = position_at_time(scale_time(scale, last + 1));

		for (size_t i = first; i <= last && i < scale->count; i++)
			cells[i].has_gap = true;
		gap = last + 1 < scale->count && next.time > gap->to.time ? gap_set_find(set, &next) : NULL;
	}
}

/* A burst may be shorter than a coarse cell, which would smear it. */
bool timeline_is_replayed(const struct chronicle *chronicle, const struct scale *scale)
{
	return scale->step < chronicle->scale.step ||
	       events_between(chronicle->vocabulary->trace->recording, scale->start, scale_time(scale, scale->count)) <=
		       MOST_EVENTS_REPLAYED;
}

void timeline_paint(const struct chronicle *chronicle, struct replay *replay, const struct scale *scale,
		    const struct lane_of *lanes, size_t lane_count, struct cell *cells)
{
	struct position start = position_at_time(scale->start), end = position_at_time(scale_time(scale, scale->count));
	bool is_replayed = timeline_is_replayed(chronicle, scale);

	memset(cells, 0, lane_count * scale->count * sizeof(*cells));
	if (is_replayed) {
		chronicle_seek(chronicle, replay, &start);
		struct easel easel = easel_new(chronicle, replay, scale, lanes, lane_count, cells);

		replay->listener = paint_fact;
		replay->context = &easel;
		replay_advance(replay, &end);
		replay->listener = NULL;
		replay->context = NULL;
		easel_finish(&easel);
	}
	for (size_t i = 0; i < lane_count; i++) {
		const struct gap_sets *gaps =
			coverage_gaps(chronicle_coverage(chronicle, lanes[i].source), lanes[i].cpu);

		if (!is_replayed && lanes[i].coarse)
			paint_from_coarse(&chronicle->scale, lanes[i].coarse, scale, cells + i * scale->count);
		for (unsigned kinds = GAPS_IN_RUNNING; kinds; kinds &= kinds - 1)
			mark_gaps(gaps_of_kind(gaps, kinds), scale, cells + i * scale->count);
	}
}

struct cell *timeline_follow_task(const struct chronicle *chronicle, uint16_t source, int32_t task,
				  const struct progress *progress)
{
	struct cell *cells = NEW_ARRAY(struct cell, chronicle->scale.count);
	struct lane_of lane = { source, CPU_UNKNOWN, task };
	SCOPED(replay) replay = replay_new(chronicle->vocabulary);
	struct easel easel = easel_new(chronicle, &replay, &chronicle->scale, &lane, 1, cells);

	replay.listener = paint_fact;
	replay.context = &easel;
	bool is_done = replay_pass(&replay, progress);

	easel_finish(&easel);
	if (!is_done)
		free(cells);
	return is_done ? cells : NULL;
}
