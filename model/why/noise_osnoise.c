/*
 * osnoise reads the clock in a loop. A sample_threshold is one long step between two readings, with a count of the
 * interference in it, and a period's noise is the sum of those steps. Interference is matched to a step by the `start`
 * fields, which are all on one clock, whatever the recording's is.
 */
#include "model/why/noise_split.h"

struct steps {
	VEC(const struct noise_event *) all; /* in order */
	int64_t time;
	uint64_t counted, found; /* interference, by the kernel's count and by the events */
};

static void steps_free(struct steps *steps)
{
	vec_free(steps->all);
}

static int64_t step_end(const struct noise_event *step)
{
	return step->start + step->duration;
}

static bool is_in_a_step(const struct steps *steps, const struct noise_event *event)
{
	size_t begun = vec_count_leading(step, steps->all, (*step)->start <= event->start);

	return noise_event_is_interference(event) && begun && event->start < step_end(steps->all.at[begun - 1]);
}

static void add_step(struct steps *steps, const struct noise_event *step)
{
	vec_push(steps->all, step);
	steps->time = MIN(steps->time + step->duration, INT64_MAX / 2);
	steps->counted += step->interference;
}

static void clear_steps(struct steps *steps)
{
	steps->all.count = 0;
	steps->time = 0;
	steps->counted = 0;
}

static void count_interference(const struct noise_split *split, struct steps *steps)
{
	steps->found = 0;
	vec_each(event, split->events.all)
		steps->found += is_in_a_step(steps, event);
}

/* Returns the first interference that came between the end of the step and the writing of its row, or NULL. */
static const struct noise_event *first_late_event(const struct noise_split *split)
{
	const struct noise_event *step = split->own;

	vec_each(event, split->events.all)
		if (noise_event_is_interference(event) && event->start >= step_end(step) &&
		    position_before(&event->position, &step->position))
			return event;
	return NULL;
}

static bool reaches_before_step(const struct noise_split *split)
{
	vec_each(event, split->events.all)
		if (event->kind >= NOISE_EVENT_THRESHOLD && event->start < split->own->start)
			return true;
	return false;
}

static void gather_step(struct noise_split *split, struct steps *steps)
{
	const struct noise_event *step = split->own;
	struct noise_sample *sample = split->sample;

	add_step(steps, step);
	for (int64_t margin = NOISE_FIRST_MARGIN;; margin *= 2) {
		noise_events_gather(split->reader, step, sample->begin - margin, sample->end, &split->events);
		count_interference(split, steps);
		if (steps->found >= steps->counted || reaches_before_step(split) ||
		    !noise_split_may_widen(split, margin))
			break;
	}
	const struct noise_event *late = first_late_event(split);

	if (late) {
		int64_t late_began = late->position.time - late->duration;

		sample->end = late_began - MIN(late->start - step_end(step), NOISE_LAST_MARGIN);
		sample->begin = sample->end - sample->latency;
	}
}

/* Takes the steps since the summary before. Returns false if there is no such summary among the events. */
static bool take_period_steps(const struct noise_split *split, struct steps *steps)
{
	bool has_earlier_period = false;

	clear_steps(steps);
	vec_each(event, split->events.all) {
		if (!position_before(&event->position, &split->own->position))
			break;
		if (event->kind == NOISE_EVENT_THRESHOLD)
			add_step(steps, event);
		if (event->kind == NOISE_EVENT_SUMMARY) {
			clear_steps(steps);
			has_earlier_period = true;
		}
	}
	return has_earlier_period;
}

static void gather_period(struct noise_split *split, struct steps *steps)
{
	const struct noise_event *summary = split->own;
	struct noise_sample *sample = split->sample;

	sample->begin = sample->end - MAX(summary->runtime, sample->latency);
	for (int64_t margin = NOISE_FIRST_MARGIN; margin <= NOISE_LAST_MARGIN; margin *= 2) {
		noise_events_gather(split->reader, summary, sample->begin - margin, sample->end, &split->events);
		bool has_earlier_period = take_period_steps(split, steps);

		count_interference(split, steps);
		if (has_earlier_period || (steps->time >= sample->latency && steps->found >= steps->counted))
			break;
	}
	/* Where a text leaves out the runtime, the first step is the earliest that is known of the period. */
	if (!summary->runtime && steps->all.count)
		sample->begin = MIN(sample->begin, steps->all.at[0]->position.time - steps->all.at[0]->duration);
	/* The summary has only whole microseconds. */
	if (steps->time / MICROSECOND == sample->latency / MICROSECOND)
		sample->latency = steps->time;
	else if (steps->time < sample->latency)
		sample->lacks |= NOISE_LACKS_THRESHOLDS;
	else
		sample->lacks |= NOISE_LACKS_AGREEMENT;
}

static void add_parts(struct noise_split *split, const struct steps *steps)
{
	vec_each(event, split->events.all) {
		if (!is_in_a_step(steps, event))
			continue;
		struct noise_part part = noise_part_of(event);

		noise_split_add(split, &part);
	}
	vec_each(step, steps->all) {
		struct noise_part part = { .kind = NOISE_HARDWARE,
					   .cause = CAUSE_UNKNOWN,
					   .time = (*step)->duration,
					   .count = 1,
					   .task = TASK_UNKNOWN,
					   .evidence = (*step)->position };

		if (!(*step)->interference)
			noise_split_add(split, &part);
	}
}

void noise_split_osnoise(struct noise_split *split)
{
	struct noise_sample *sample = split->sample;
	SCOPED(steps) steps = { 0 };

	if (sample->kind == NOISE_OSNOISE_PERIOD)
		gather_period(split, &steps);
	else
		gather_step(split, &steps);
	if (steps.found < steps.counted)
		sample->lacks |= NOISE_LACKS_INTERFERENCE;
	/* If the kernel's counts are all met, a loss has cost this sample nothing. */
	if (sample->lacks && noise_events_have_loss(&split->events, sample->begin))
		sample->lacks |= NOISE_LACKS_LOST_EVENTS;
	if (!(sample->lacks & NOISE_LACKS_AGREEMENT))
		add_parts(split, &steps);
}
