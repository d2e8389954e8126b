#include "model/spans/timers.h"

#include "model/schedule/wakers.h"
#include "model/spans/span_keys.h"

struct timer_watcher {
	const struct span_sink *sink;
	struct schedule *schedule;
};

/* The tasks that have had one id are told apart by when they were born. */
static uint16_t generation_of(int64_t birth)
{
	return (uint16_t)(hash_mixed(0, (uint64_t)birth) >> 32);
}

static uint64_t digest_of_end(const struct timer_watcher *watcher, const struct position *end)
{
	struct trace *trace = schedule_subject(watcher->schedule)->trace;
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	SCOPED(held_row) held = trace_row(trace, end);
	uint64_t digest = span_keys_digest(watcher->sink->keys, formatter, &held.row);

	formatter_return(formatter);
	return digest;
}

static void take_wait(void *context, const struct stretch *wait)
{
	const struct timer_watcher *watcher = context;
	const struct schedule_subject *subject = schedule_subject(watcher->schedule);

	if (wait->status != STATUS_RUNNABLE || !wait->is_woken || wait->ending != STRETCH_ENDS ||
	    wait->ran_on == CPU_UNKNOWN)
		return;
	struct delay_start start = start_of_delay(watcher->schedule, wait->task, wait->since.time);

	if (!start.is_of_timer)
		return;
	struct task_name name = schedule_task_name(watcher->schedule, wait->task, wait->end);
	struct span span = { .begin = position_of_absent_event(start.due),
			     .end = wait->until,
			     .part = PART_UNKNOWN,
			     .digest = watcher->sink->keys ? digest_of_end(watcher, &wait->until) : 0,
			     .task = wait->task,
			     .label = labels_add(subject->labels, slice_of(name.text[0] ? name.text : "<...>")),
			     .priority = wait->priority,
			     .generation = generation_of(schedule_birth(watcher->schedule, wait->task, wait->end)),
			     .cpu = wait->ran_on,
			     .source = (uint16_t)subject->source->number };

	watcher->sink->take(watcher->sink->context, &span, GAPS_IN_SCHEDULING);
}

void find_timer_span_of(struct schedule *schedule, const struct stretch *stretch, const struct span_sink *sink)
{
	if (schedule_subject(schedule)->has_clue[CLUE_TIMER_START])
		take_wait(&(struct timer_watcher){ .sink = sink, .schedule = schedule }, stretch);
}

static void tell_deaths(const struct state_history *history, const struct span_sink *sink)
{
	vec_each(stats, history->task_stats)
		if (stats->has_died)
			sink->id_reused(sink->context, stats->source,
					&(struct task_state){ .id = stats->id,
							      .generation = generation_of(
								      stats->was_born ? stats->first_time : INT64_MIN),
							      .status = STATUS_DEAD,
							      .since = stats->last });
}

bool find_timer_spans(const struct state_history *history, const struct span_sink *sink,
		      const struct progress *progress)
{
	bool is_done = true;

	if (sink->id_reused)
		tell_deaths(history, sink);
	vec_each(source, history->event_map->trace->recording->sources) {
		struct timer_watcher watcher = { .sink = sink, .schedule = schedule_new(history, *source, progress) };
		struct schedule_visitor visitor = { .stretch = take_wait, .context = &watcher, .is_ordered = true };

		if (is_done && schedule_subject(watcher.schedule)->has_clue[CLUE_TIMER_START])
			is_done = schedule_visit(watcher.schedule, INT64_MIN, INT64_MAX, &visitor);
		schedule_free(watcher.schedule);
	}
	return is_done;
}
