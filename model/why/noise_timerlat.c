/*
 * One period of timerlat leaves these rows on its CPU, in this order: the IRQ's sample, from within the timer's
 * interrupt; that interrupt's irq_noise; the thread_noise of the task that it interrupted; and the thread's sample.
 * Other interference may come between them. Both samples count from when the timer was due.
 */
#include "model/why/noise_split.h"

/* Each is NULL if it is missing. */
struct landmarks {
	const struct noise_event *irq_sample, *timer_irq, *blocking, *thread_sample;
	int64_t lead; /* from the beginning of the timer's interrupt to the IRQ's sample */
};

static bool is_sample_of(const struct noise_event *event, const struct noise_event *own, enum timerlat_context context)
{
	return event->kind == NOISE_EVENT_TIMERLAT && event->sequence == own->sequence && event->context == context;
}

bool noise_find_thread_sample(const struct noise_reader *reader, const struct noise_event *irq,
			      struct noise_event *thread)
{
	SCOPED(noise_events) events = { .has_later_rows = true };
	int64_t time = irq->position.time;

	for (int64_t reach = NOISE_FIRST_MARGIN; events.has_later_rows && reach < INT64_MAX / 8; reach *= 2) {
		noise_events_gather(reader, irq, time, time + reach, &events);
		vec_each(event, events.all) {
			if (event->kind != NOISE_EVENT_TIMERLAT || !position_before(&irq->position, &event->position))
				continue;
			*thread = *event;
			return is_sample_of(event, irq, TIMERLAT_IN_THREAD) && event->duration >= irq->duration;
		}
	}
	return false;
}

/* Gathers the events back to the IRQ's sample, and drops those after the sample's own. */
static void find_samples(struct noise_split *split, struct landmarks *marks)
{
	const struct noise_event *own = split->own;
	struct noise_events *events = &split->events;
	bool has_earlier_period = false;

	for (int64_t margin = NOISE_FIRST_MARGIN;; margin *= 2) {
		*marks = (struct landmarks){ 0 };
		noise_events_gather(split->reader, own, split->sample->begin - margin, own->position.time, events);
		if (noise_events_have_loss(events, split->sample->begin))
			split->sample->lacks |= NOISE_LACKS_LOST_EVENTS;
		events->all.count =
			vec_count_leading(event, events->all, !position_before(&own->position, &event->position));
		vec_each(event, events->all) {
			if (is_sample_of(event, own, TIMERLAT_IN_IRQ) && event->duration <= own->duration)
				marks->irq_sample = event;
			else if (is_sample_of(event, own, TIMERLAT_IN_THREAD))
				marks->thread_sample = event;
			else if (event->kind == NOISE_EVENT_TIMERLAT && event->sequence != own->sequence)
				has_earlier_period = true;
		}
		if (marks->irq_sample || has_earlier_period || !noise_split_may_widen(split, margin))
			return;
	}
}

static bool is_between(int64_t value, int64_t least, int64_t most)
{
	return value >= least && value <= most;
}

/*
 * Works out the lead, given the interrupt's whole @length with any NMIs. Returns false if the IRQ's sample was not
 * taken within this interrupt, as happens when the right one is filtered out.
 */
static bool find_lead(struct landmarks *marks, int64_t length)
{
	const struct noise_event *sample = marks->irq_sample, *irq = marks->timer_irq;

	/* This is rtla's way, which needs the recording to be on the same clock as the start. */
	marks->lead = sample->position.time - irq->start;
	if (strcmp(sample->buffer->clock, "local") == 0 && is_between(marks->lead, 0, length))
		return true;
	/* The kernel restarts the interrupted task's noise as it takes the sample, so that start marks the moment. */
	if (marks->blocking) {
		marks->lead = marks->blocking->start - irq->start;
		return is_between(marks->lead, 0, length);
	}
	/* An irq_noise is written a little after its interrupt's end, so this comes out a little short. */
	int64_t lead = length - (irq->position.time - sample->position.time);

	marks->lead = MAX(lead, 0);
	return lead > -NOISE_FIRST_MARGIN;
}

/* After a loss, the first event of a kind need not be the one that is looked for. */
static void find_noise(const struct noise_split *split, struct landmarks *marks)
{
	const struct noise_event *last = vec_last(split->events.all);
	int64_t nmi_time = 0;

	for (const struct noise_event *event = marks->irq_sample + 1; event < last; event++) {
		if (event->kind == NOISE_EVENT_LOSS || event->kind == NOISE_EVENT_TIMERLAT)
			break;
		if (event->kind == NOISE_EVENT_NMI && !marks->timer_irq)
			nmi_time = MIN(nmi_time + event->duration, split->sample->latency);
		if (event->kind == NOISE_EVENT_IRQ && !marks->timer_irq)
			marks->timer_irq = event;
		if (event->kind == NOISE_EVENT_THREAD) {
			marks->blocking = event->task == marks->irq_sample->task ? event : NULL;
			break;
		}
	}
	if (marks->timer_irq && !find_lead(marks, marks->timer_irq->duration + nmi_time))
		marks->timer_irq = NULL;
}

static void find_earlier_irq(struct noise_split *split, const struct noise_event *irq_sample, int64_t delay)
{
	int64_t due = irq_sample->position.time - irq_sample->duration;
	struct noise_part *longest = &split->sample->earlier_irq;

	for (const struct noise_event *event = split->events.all.at; event < irq_sample; event++) {
		if (event->kind != NOISE_EVENT_IRQ && event->kind != NOISE_EVENT_NMI)
			continue;
		int64_t since_due = MIN(event->position.time - due, delay);
		int64_t overlap = MIN(event->duration, since_due);

		if (overlap > longest->time) {
			*longest = noise_part_of(event);
			longest->time = overlap;
		}
	}
}

static void add_delay(struct noise_split *split, const struct landmarks *marks)
{
	const struct noise_event *irq_sample = marks->irq_sample;
	struct noise_part delay = { .kind = NOISE_IRQ_LATENCY,
				    .cause = CAUSE_LATE_TIMER,
				    .time = irq_sample->duration,
				    .count = 1,
				    .task = MAX(irq_sample->task, TASK_UNKNOWN),
				    .evidence = irq_sample->position };

	if (marks->timer_irq) {
		delay.kind = NOISE_IRQ_DELAY;
		delay.time -= marks->lead;
	}
	find_earlier_irq(split, irq_sample, delay.time);
	delay.is_leaving_idle = !irq_sample->task && 2 * split->sample->earlier_irq.time < delay.time;
	noise_split_add(split, &delay);
}

static struct noise_part timer_irq_part(const struct landmarks *marks)
{
	struct noise_part part = noise_part_of(marks->timer_irq);

	/* The timer may fall due within an interrupt that began for another. The time before that is no latency. */
	part.time -= MAX(marks->lead - marks->irq_sample->duration, 0);
	part.kind = NOISE_TIMER_IRQ;
	return part;
}

/* The events have no priorities, but the flags at the interrupt's end show whether the task was told to give way. */
static struct noise_part blocking_part(const struct landmarks *marks)
{
	struct noise_part part = noise_part_of(marks->blocking);
	bool is_known = marks->timer_irq && marks->timer_irq->has_flags;
	bool was_told = is_known && marks->timer_irq->needs_resched;

	part.kind = NOISE_BLOCKING_THREAD;
	part.is_leaving_idle = !part.task && (was_told || !is_known);
	if (part.is_leaving_idle)
		part.cause = CAUSE_WAKEUP;
	else if (was_told)
		part.cause = CAUSE_NOT_PREEMPTED;
	return part;
}

/* Adds the parts after the IRQ's sample. Returns how much of their time came after the thread's sample. */
static int64_t add_noise(struct noise_split *split, const struct landmarks *marks)
{
	struct noise_sample *sample = split->sample;
	int64_t due = marks->irq_sample->position.time - marks->irq_sample->duration;
	int64_t taken = due + sample->latency, before_thread = -1;

	for (const struct noise_event *event = marks->irq_sample; event <= vec_last(split->events.all); event++) {
		struct noise_part part;

		if (event == marks->thread_sample)
			before_thread = split->explained;
		if (!noise_event_is_interference(event))
			continue;
		if (event == marks->timer_irq) {
			part = timer_irq_part(marks);
		} else if (event == marks->blocking) {
			part = blocking_part(marks);
		} else if (event->position.time - event->duration / 2 <= taken + MICROSECOND) {
			part = noise_part_of(event);
		} else {
			/* This came after the sample was taken, and only made its row late. */
			sample->begin = due;
			sample->end = taken;
			continue;
		}
		/* Without the timer's own irq_noise, nothing tells how much of one is already in the IRQ's latency. */
		if (part.kind == NOISE_IRQ && !marks->timer_irq &&
		    event->position.time - event->duration < marks->irq_sample->position.time)
			continue;
		noise_split_add(split, &part);
	}
	return before_thread < 0 ? 0 : split->explained - before_thread;
}

static void add_user_space(struct noise_split *split, const struct noise_event *thread_sample, int64_t interference)
{
	struct noise_sample *sample = split->sample;
	struct noise_part part = { .kind = NOISE_USER_SPACE,
				   .cause = sample->lacks ? CAUSE_UNKNOWN : CAUSE_RUNNING,
				   .time = sample->latency - thread_sample->duration - interference,
				   .count = 1,
				   .task = sample->task,
				   .evidence = thread_sample->position };

	noise_split_add(split, &part);
}

void noise_split_timerlat(struct noise_split *split)
{
	struct noise_sample *sample = split->sample;
	struct landmarks marks = { 0 };

	find_samples(split, &marks);
	if (!marks.thread_sample)
		sample->lacks |= NOISE_LACKS_THREAD_SAMPLE;
	if (!marks.irq_sample) {
		sample->lacks |= NOISE_LACKS_IRQ_SAMPLE;
		return;
	}
	find_noise(split, &marks);
	add_delay(split, &marks);
	if (sample->kind == NOISE_TIMERLAT_IRQ)
		return;
	if (!marks.timer_irq && !marks.blocking && split->own->sequence == 1)
		sample->lacks |= NOISE_LACKS_FIRST_PERIOD;
	if (!marks.timer_irq)
		sample->lacks |= NOISE_LACKS_IRQ_NOISE;
	/* The tracer's own thread is no noise, and the timer can fire before that has gone to sleep. */
	if (!marks.blocking && marks.irq_sample->task != sample->task)
		sample->lacks |= NOISE_LACKS_THREAD_NOISE;
	int64_t interference_in_user_space = add_noise(split, &marks);

	if (sample->kind == NOISE_TIMERLAT_USER && marks.thread_sample)
		add_user_space(split, marks.thread_sample, interference_in_user_space);
}
