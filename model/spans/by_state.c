#include "model/spans/by_state.h"

#include "model/calls/graph.h"
#include "model/spans/steps.h"

/* Labels are cached by event type. No event has this type, so it is free for the names of tasks. */
enum { TYPE_OF_TASK_NAMES = UINT16_MAX };

/* A time off the CPU may have two statuses, and the state keeps only the start of the latest. */
struct absence {
	bool is_open;
	uint32_t generation; /* of its task */
	struct position switch_out;
	int64_t asleep; /* so far; or PART_UNKNOWN */
};

static uint32_t name_label(const struct span_watcher *watcher, int32_t task, const struct position *position)
{
	struct event_map *event_map = watcher->event_map;
	const struct source *source = event_map->trace->recording->sources.at[watcher->source];
	const struct name_answer *answer = &formatter_final_label(watcher->formatter, source, task, position)->answer;
	struct slice name = slice_of(answer->is_known ? answer->name.text : "<...>");
	uint64_t hash = slice_hash(name);
	const struct known_label *known = labels_recall(&event_map->labels, TYPE_OF_TASK_NAMES, hash);

	return (known ? known : labels_remember(&event_map->labels, TYPE_OF_TASK_NAMES, hash, name))->label;
}

static inline uint64_t digest_between(const struct span_watcher *watcher, const struct position *begin,
				      const struct position *end)
{
	if (!watcher->digests)
		return NO_DIGEST;
	return digest_of_span(digest_log_find(watcher->digests, begin), digest_log_find(watcher->digests, end));
}

static inline struct span span_of(const struct span_watcher *watcher, const struct task_state *task,
				  const struct position *begin, const struct state_event *end)
{
	const struct position *last = end ? &end->position : begin;

	return (struct span){ .begin = *begin,
			      .end = *last,
			      .part = PART_UNKNOWN,
			      .digest = digest_between(watcher, begin, last),
			      .task = task_shown_id(task),
			      .priority = span_priority_of(task),
			      .generation = (uint16_t)task->generation,
			      .cpu = end ? end->cpu : task->cpu,
			      .source = watcher->source };
}

static void set_apart(const struct span_watcher *watcher, const struct span *span, enum doubt doubt)
{
	watcher->sink->set_apart(watcher->sink->context, span, doubt);
}

/* @switch_in is NULL if the wait's end was not seen. */
static struct span wait_of(const struct span_watcher *watcher, const struct task_state *task,
			   const struct position *begin, const struct state_event *switch_in)
{
	struct span span = span_of(watcher, task, begin, switch_in);

	/* The task has not yet taken the priority that the switch tells. */
	if (switch_in && switch_in->other_priority != NO_PRIORITY)
		span.priority = switch_in->other_priority;
	if (watcher->formatter)
		span.label = name_label(watcher, task->id, &span.end);
	return span;
}

static void take_time_off_cpu(const struct span_watcher *watcher, const struct span *span, bool has_end)
{
	if (has_end)
		watcher->sink->take(watcher->sink->context, span, GAPS_IN_SCHEDULING);
	else
		set_apart(watcher, span, DOUBT_NO_END);
}

static void watch_wakeups(void *context, const struct task_state *task, const struct state_event *by)
{
	if (!task->has_wakeup)
		return;
	bool has_end = wakeup_span_ends(task, by);
	struct span span = wait_of(context, task, &task->wakeup, has_end ? by : NULL);

	take_time_off_cpu(context, &span, has_end);
}

static void watch_run_queues(void *context, const struct task_state *task, const struct state_event *by)
{
	if (task_is_idle(task) || task->status == STATUS_RUNNING)
		return;
	bool comes_in = by && by->kind == STATE_SWITCH && by->other == task->id;

	if (task->status == STATUS_RUNNABLE) {
		struct span span = wait_of(context, task, &task->since, comes_in ? by : NULL);

		take_time_off_cpu(context, &span, comes_in);
	} else if (comes_in) {
		struct span span = wait_of(context, task, &by->position, by);

		set_apart(context, &span, DOUBT_NO_BEGINNING);
	}
}

/* A sleep is named after the system call or work item that the task is in. If none is known, its state has to do. */
static uint32_t sleep_label(const struct span_watcher *watcher, const struct task_state *task)
{
	for (size_t depth = task->contexts.count; depth-- > 0;)
		if (!task->contexts.at[depth].is_interrupt)
			return task->contexts.at[depth].label;
	return task->prev_state ?: labels_add(&watcher->event_map->labels, slice_of(status_names[task->status]));
}

static void watch_sleeps(void *context, const struct task_state *task, const struct state_event *by)
{
	if (task_is_idle(task) || !status_is_asleep(task->status))
		return;
	bool is_woken = by && by->kind == STATE_WAKEUP;

	/* A dump of all tasks does not tell since when they have slept. */
	if (task->was_found_asleep && !is_woken)
		return;
	struct span span =
		span_of(context, task, task->was_found_asleep ? &by->position : &task->since, is_woken ? by : NULL);

	span.label = sleep_label(context, task);
	span.prev_state = task->prev_state;
	span.status = task->status;
	if (task->was_found_asleep)
		set_apart(context, &span, DOUBT_NO_BEGINNING);
	else
		take_time_off_cpu(context, &span, is_woken);
}

static void begin_absence(struct span_watcher *watcher, const struct task_state *task, struct absence *absence,
			  const struct state_event *switch_out)
{
	*absence =
		(struct absence){ .is_open = true, .generation = task->generation, .switch_out = switch_out->position };
	if (task->status != STATUS_RUNNING)
		return;
	struct span span = span_of(watcher, task, &task->since, switch_out);

	span.status = STATUS_RUNNING;
	watcher->sink->take(watcher->sink->context, &span, GAPS_IN_RUNNING | ON_OWN_CPU);
}

static void watch_task_time(void *context, const struct task_state *task, const struct state_event *by)
{
	struct span_watcher *watcher = context;
	size_t slot = (size_t)(task - watcher->system->tasks.at);

	if (task_is_idle(task))
		return;
	while (watcher->absences.count <= slot)
		vec_push(watcher->absences, (struct absence){ 0 });
	struct absence *absence = &watcher->absences.at[slot];
	bool is_switch = by && by->kind == STATE_SWITCH, comes_in = is_switch && by->other == task->id;

	absence->is_open &= absence->generation == task->generation && task->status != STATUS_DEAD;
	if (absence->is_open && by && by->kind == STATE_WAKEUP) {
		bool has_slept = status_is_asleep(task->status) && !absence->asleep;

		absence->asleep = has_slept ? time_difference(by->position.time, task->since.time) : PART_UNKNOWN;
	} else if (absence->is_open) {
		struct span span = span_of(watcher, task, &absence->switch_out, comes_in ? by : NULL);

		absence->is_open = false;
		span.part = task->status == STATUS_RUNNABLE ? absence->asleep : PART_UNKNOWN;
		take_time_off_cpu(watcher, &span, comes_in);
	}
	if (is_switch && !comes_in)
		begin_absence(watcher, task, absence, by);
}

static void take_call(const struct span_watcher *watcher, const struct context_frame *call, bool has_left_cpu,
		      struct span *span, int64_t duration)
{
	const struct coverage *coverage = watcher->system->coverage;

	if (!call_is_sound(coverage, &span->begin, &span->end, duration)) {
		set_apart(watcher, span, DOUBT_CROSSES_GAP);
		return;
	}
	if (!call->is_incomplete && call->began.stream != NOT_IN_RECORDING &&
	    (!has_left_cpu || call_is_covered(coverage, &span->begin, &span->end)))
		span->part = span_duration(span) - call->time_in_callees;
	watcher->sink->take(watcher->sink->context, span, 0);
}

static void context_frame_ended(void *context, const struct task_state *task, const struct context_frame *frame,
				const struct state_event *by)
{
	const struct span_watcher *watcher = context;
	const struct system_state *system = watcher->system;

	if (UNLIKELY(!(watcher->kind->contexts >> frame->exec_context & 1)))
		return;
	struct span span = span_of(watcher, task, &frame->began, by);

	span.label = frame->label;
	span.exec_context = frame->exec_context;
	if (UNLIKELY(!by)) {
		set_apart(watcher, &span, DOUBT_NO_END);
		return;
	}
	bool has_left_cpu = task->status != STATUS_UNKNOWN && position_before(&frame->began, &task->since);

	if (frame->exec_context == EXEC_FUNCTION) {
		take_call(watcher, frame, has_left_cpu, &span, (int64_t)by->value);
		return;
	}
	bool sees_switches = system->cpus.at[by->cpu].is_recorded && !frame->is_incomplete;
	bool has_stayed = sees_switches ? !has_left_cpu : frame->is_interrupt;

	span.result = (int64_t)by->value;
	if (frame->exec_context == EXEC_SYSCALL && sees_switches && frame->began.stream != NOT_IN_RECORDING)
		span.part = task->off_cpu - frame->off_cpu_before;
	if (UNLIKELY(system->coverage->has_unrecorded_cpus) && !has_stayed && !system->cpus.at[by->cpu].is_recorded)
		set_apart(watcher, &span, DOUBT_CROSSES_GAP);
	else
		watcher->sink->take(watcher->sink->context, &span,
				    LOST_CONTEXTS | (has_stayed ? ON_OWN_CPU : GAPS_IN_SCHEDULING));
}

/* Does the exit stand for a whole call? It does if no entry could have been paired with it, though none is missing. */
static bool is_whole_call(const struct span_watcher *watcher, const struct state_event *exit)
{
	const struct event_map *event_map = watcher->event_map;

	if (exit->kind != STATE_RETURN || (int64_t)exit->value < 0)
		return false;
	if (watcher->system->coverage->lacks_entries)
		return true;
	if (!watcher->has_calls_without_task)
		return false;
	struct stream_totals totals =
		event_map_totals(event_map, event_map->trace->recording->sources.at[exit->source]);

	return time_difference(exit->position.time, totals.first_time) >= (int64_t)exit->value - CALL_TIME_SLACK;
}

static void end_unmatched(void *context, const struct state_event *end)
{
	const struct span_watcher *watcher = context;

	if (!(watcher->kind->contexts >> end->exec_context & 1))
		return;
	const struct task_state *task = system_state_find_task(watcher->system, end->actor);
	struct span span = { .begin = end->position,
			     .end = end->position,
			     .digest = digest_between(watcher, &end->position, &end->position),
			     .task = end->actor,
			     .label = end->label,
			     .priority = span_priority_of(task),
			     .cpu = end->cpu,
			     .source = end->source,
			     .exec_context = end->exec_context };

	if (!is_whole_call(watcher, end)) {
		set_apart(watcher, &span, DOUBT_NO_BEGINNING);
		return;
	}
	span_reach_back(&span, (int64_t)end->value);
	span.part = PART_UNKNOWN;
	watcher->sink->take(watcher->sink->context, &span, 0);
}

static void call_has_no_task(void *context, const struct state_event *event)
{
	struct span_watcher *watcher = context;

	watcher->has_calls_without_task = true;
	if (event->kind == STATE_RETURN)
		end_unmatched(watcher, event);
}

static void task_born(void *context, const struct task_state *task, const struct state_event *fork)
{
	const struct span_watcher *watcher = context;

	(void)fork;
	watcher->sink->id_reused(watcher->sink->context, watcher->source, task);
}

void span_watcher_start(struct span_watcher *watcher)
{
	struct observer *observer = &watcher->system->observer;

	*observer = (struct observer){
		.context_frame_ended = context_frame_ended,
		.end_unmatched = end_unmatched,
		.call_has_no_task = call_has_no_task,
		.task_born = watcher->sink->id_reused ? task_born : NULL,
		.context = watcher,
	};
	if (watcher->kind->is_wakeup)
		observer->status_ended = watch_wakeups;
	else if (watcher->kind->is_runqueue)
		observer->status_ended = watch_run_queues;
	else if (watcher->kind->is_sleep)
		observer->status_ended = watch_sleeps;
	else if (watcher->kind->is_task_time)
		observer->status_ended = watch_task_time;
}

static void set_open_spans_apart(struct span_watcher *watcher)
{
	const struct observer *observer = &watcher->system->observer;

	vec_each(task, watcher->system->tasks) {
		if (observer->status_ended)
			observer->status_ended(watcher, task, NULL);
		vec_each(frame, task->contexts)
			context_frame_ended(watcher, task, frame, NULL);
		vec_each(frame, task->calls)
			context_frame_ended(watcher, task, frame, NULL);
	}
}

struct event_map_scope scope_for_state(const struct span_kind *kind)
{
	unsigned names_of_sleeps = 1U << EXEC_SYSCALL | 1U << EXEC_WORK;

	return (struct event_map_scope){ .contexts = kind->is_sleep ? names_of_sleeps : kind->contexts };
}

/* A replay that also logs the digest of each state event's row. */
struct logging_replay {
	struct replay *replay;
	struct digest_log *digests;
};

static void hold_beginnings(struct digest_log *digests, const struct task_state *task)
{
	digest_log_hold(digests, &task->since);
	digest_log_hold(digests, &task->wakeup);
	vec_each(frame, task->contexts)
		digest_log_hold(digests, &frame->began);
	vec_each(frame, task->calls)
		digest_log_hold(digests, &frame->began);
}

static void sweep_digests_if_due(const struct logging_replay *logging)
{
	const struct system_state *systems = logging->replay->systems;
	size_t count = logging->replay->event_map->trace->recording->sources.count, tasks = 0;

	for (size_t i = 0; i < count; i++)
		tasks += systems[i].tasks.count;
	if (!digest_log_needs_sweep(logging->digests, tasks))
		return;
	for (size_t i = 0; i < count; i++)
		vec_each(task, systems[i].tasks)
			hold_beginnings(logging->digests, task);
	digest_log_sweep(logging->digests);
}

static bool log_and_apply(void *context, const struct step *steps, size_t count)
{
	const struct logging_replay *logging = context;

	for (const struct step *step = steps; step < steps + count; step++) {
		digest_log_add(logging->digests, &step->event.position, step->digest);
		replay_apply(logging->replay, &step->event);
	}
	sweep_digests_if_due(logging);
	return true;
}

static bool replay_with_digests(struct logging_replay logging, const struct span_keys *keys,
				const struct progress *progress)
{
	struct step_pass pass = { .event_map = logging.replay->event_map,
				  .keys = keys,
				  .from = POSITION_START,
				  .to = event_map_end(logging.replay->event_map),
				  .take = log_and_apply,
				  .context = &logging };

	return step_pass_run(&pass, progress);
}

bool find_spans_by_state(struct event_map *event_map, const struct span_kind *kind, bool is_first_pass,
			 const struct span_sink *sink, const struct progress *progress)
{
	size_t count = event_map->trace->recording->sources.count;
	struct span_watcher *watchers = NEW_ARRAY(struct span_watcher, count);
	struct formatter *formatter = formatter_borrow(event_map->trace, PRINT_ONE_LINE);
	SCOPED(replay) replay = replay_new(event_map);
	SCOPED(digest_log) digests = { 0 };
	bool is_done;

	if (is_first_pass)
		replay_start_learning(&replay);
	for (size_t i = 0; i < count; i++) {
		watchers[i] = (struct span_watcher){ .sink = sink,
						     .event_map = event_map,
						     .formatter = formatter,
						     .digests = sink->keys ? &digests : NULL,
						     .source = (uint16_t)i,
						     .kind = kind,
						     .system = &replay.systems[i] };
		span_watcher_start(&watchers[i]);
	}
	if (sink->keys)
		is_done = replay_with_digests((struct logging_replay){ .replay = &replay, .digests = &digests },
					      sink->keys, progress);

	else
		while ((is_done = replay_pass(&replay, progress)) && sink->goes_on && sink->goes_on(sink->context))
			continue;
	replay_finish(&replay);
	for (size_t i = 0; i < count; i++) {
		set_open_spans_apart(&watchers[i]);
		vec_free(watchers[i].absences);
	}
	formatter_return(formatter);
	free(watchers);
	return is_done;
}
