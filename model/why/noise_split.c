#include "model/why/noise_split.h"

void noise_split_free(struct noise_split *split)
{
	noise_events_free(&split->events);
	string_table_free(&split->keys);
	vec_free(split->longest);
}

bool noise_split_may_widen(const struct noise_split *split, int64_t margin)
{
	vec_each(event, split->events.all)
		if (noise_event_is_interference(event))
			return margin < NOISE_LAST_MARGIN;
	return margin < 10 * MILLISECOND;
}

struct noise_part noise_part_of(const struct noise_event *event)
{
	static const enum noise_part_kind kinds[] = { [NOISE_EVENT_NMI] = NOISE_NMI,
						      [NOISE_EVENT_IRQ] = NOISE_IRQ,
						      [NOISE_EVENT_SOFTIRQ] = NOISE_SOFTIRQ,
						      [NOISE_EVENT_THREAD] = NOISE_THREAD };
	struct noise_part part = { .kind = kinds[event->kind],
				   .cause = CAUSE_INTERRUPTS,
				   .time = event->duration,
				   .count = 1,
				   .task = TASK_UNKNOWN,
				   .evidence = event->position };

	memcpy(part.name, event->name, sizeof(part.name));
	if (event->kind == NOISE_EVENT_THREAD) {
		part.task = event->task;
		/* The idle task holds nobody up. These events do not tell why the tracer did not run instead. */
		part.cause = event->task ? CAUSE_CPU_BUSY : CAUSE_UNKNOWN;
	}
	return part;
}

void noise_split_add(struct noise_split *split, const struct noise_part *part)
{
	struct noise_sample *sample = split->sample;
	SCOPED(text) key = { 0 };

	/* Past twice the latency the parts are discarded anyway, and stopping keeps the sums from overflowing. */
	if (part->time <= 0 || split->explained > 2 * sample->latency + MILLISECOND)
		return;
	split->explained += part->time;
	text_printf(&key, "%d %d %s", part->kind, part->task, part->name);
	uint32_t number = string_table_add(&split->keys, text_slice(&key));

	if (number == sample->parts.count) {
		vec_push(sample->parts, *part);
		vec_push(split->longest, part->time);
		return;
	}
	struct noise_part *sum = &sample->parts.at[number];

	sum->time += part->time;
	sum->count += part->count;
	if (part->time > split->longest.at[number]) {
		split->longest.at[number] = part->time;
		sum->evidence = part->evidence;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct noise_part *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return position_before(&b->evidence, &a->evidence) - position_before(&a->evidence, &b->evidence);
}

static void sort_parts(struct noise_sample *sample)
{
	if (sample->parts.count)
		qsort(sample->parts.at, sample->parts.count, sizeof(struct noise_part), by_time);
}

/*
 * The latency and the durations are measured by two clocks, whose rates differ a little, so the longest part may have
 * to give up a small excess. Returns false if the excess is too large for that.
 */
static bool trim_excess(struct noise_sample *sample, int64_t excess)
{
	sort_parts(sample);
	if (excess > sample->latency / 100 + MICROSECOND || excess >= sample->parts.at[0].time)
		return false;
	sample->parts.at[0].time -= excess;
	return true;
}

void noise_split_finish(struct noise_split *split)
{
	struct noise_sample *sample = split->sample;
	struct noise_part rest = { .kind = NOISE_UNEXPLAINED,
				   .cause = CAUSE_UNKNOWN,
				   .time = sample->latency - split->explained,
				   .task = TASK_UNKNOWN,
				   .evidence = sample->position };

	if (rest.time < 0 && !trim_excess(sample, -rest.time)) {
		sample->lacks |= NOISE_LACKS_AGREEMENT;
		sample->parts.count = 0;
		sample->earlier_irq.time = 0;
		rest.time = sample->latency;
	}
	if (rest.time > 0)
		vec_push(sample->parts, rest);
	sort_parts(sample);
}
