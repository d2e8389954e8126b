#include "model/spans/by_state.h"

#include "model/calls/graph.h"

/* Labels are cached by event type. No event has this type, so it is free for the names of tasks. */
enum { TYPE_OF_TASK_NAMES = UINT16_MAX };

static uint32_t name_label(const struct span_watcher *watcher, int32_t task, const struct position *position)
{
	struct event_map *event_map = watcher->event_map;
	const struct source *source = event_map->trace->recording->sources.at[watcher->source];
	const struct name_answer *answer = &formatter_label(watcher->formatter, source, task, position)->answer;
	struct slice name = slice_of(answer->is_known ? answer->name.text : "<...>");
	uint64_t hash = slice_hash(name);
	const struct known_label *known = labels_recall(&event_map->labels, TYPE_OF_TASK_NAMES, hash);

	return (known ? known : labels_remember(&event_map->labels, TYPE_OF_TASK_NAMES, hash, name))->label;
}

static inline struct span span_of(const struct span_watcher *watcher, const struct task_state *task,
				  const struct position *begin, const struct state_event *end)
{
	return (struct span){ .begin = *begin,
			      .end = end ? end->position : *begin,
			      .part = PART_UNKNOWN,
			      .task = task_shown_id(task),
			      .generation = (uint16_t)task->generation,
			      .cpu = end ? end->cpu : task->cpu,
			      .source = watcher->source };
}

static void set_apart(const struct span_watcher *watcher, const struct span *span, enum doubt doubt)
{
	watcher->sink->set_apart(watcher->sink->context, span, doubt);
}

static void status_ended(void *context, const struct task_state *task, const struct state_event *by)
{
	const struct span_watcher *watcher = context;

	if (!task->has_wakeup)
		return;
	bool has_end = wakeup_span_ends(task, by);
	struct span span = span_of(watcher, task, &task->wakeup, has_end ? by : NULL);

	if (watcher->formatter)
		span.label = name_label(watcher, task->id, &span.end);
	if (has_end)
		watcher->sink->take(watcher->sink->context, &span, GAPS_IN_SCHEDULING);
	else
		set_apart(watcher, &span, DOUBT_NO_END);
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

static void end_unmatched(void *context, const struct state_event *end)
{
	const struct span_watcher *watcher = context;
	struct span span = { .begin = end->position,
			     .end = end->position,
			     .task = end->actor,
			     .label = end->label,
			     .cpu = end->cpu,
			     .source = end->source,
			     .exec_context = end->exec_context };

	if (watcher->kind->contexts >> end->exec_context & 1)
		set_apart(watcher, &span, DOUBT_NO_BEGINNING);
}

static void task_born(void *context, const struct task_state *task, const struct state_event *fork)
{
	const struct span_watcher *watcher = context;

	(void)fork;
	watcher->sink->id_reused(watcher->sink->context, watcher->source, task);
}

void span_watcher_start(struct span_watcher *watcher)
{
	watcher->system->observer = (struct observer){
		.status_ended = watcher->kind->is_wakeup ? status_ended : NULL,
		.context_frame_ended = context_frame_ended,
		.end_unmatched = end_unmatched,
		.task_born = watcher->sink->id_reused ? task_born : NULL,
		.context = watcher,
	};
}

static void set_open_spans_apart(struct span_watcher *watcher)
{
	vec_each(task, watcher->system->tasks) {
		if (watcher->kind->is_wakeup)
			status_ended(watcher, task, NULL);
		vec_each(frame, task->contexts)
			context_frame_ended(watcher, task, frame, NULL);
		vec_each(frame, task->calls)
			context_frame_ended(watcher, task, frame, NULL);
	}
}

bool find_spans_by_state(struct event_map *event_map, struct sched_cache *sched_cache, const struct span_kind *kind,
			 bool is_first_pass, const struct span_sink *sink, const struct progress *progress)
{
	size_t count = event_map->trace->recording->sources.count;
	struct span_watcher *watchers = NEW_ARRAY(struct span_watcher, count);
	struct formatter *formatter = formatter_borrow(event_map->trace, PRINT_ONE_LINE);
	SCOPED(replay) replay = replay_new(event_map);

	if (is_first_pass)
		replay_start_learning(&replay);
	for (size_t i = 0; i < count; i++) {
		watchers[i] = (struct span_watcher){ .sink = sink,
						     .event_map = event_map,
						     .formatter = formatter,
						     .source = (uint16_t)i,
						     .kind = kind,
						     .system = &replay.systems[i] };
		span_watcher_start(&watchers[i]);
	}
	bool is_done =
		sched_cache ? sched_cache_replay(sched_cache, &replay, progress) : replay_pass(&replay, progress);

	replay_finish(&replay);
	for (size_t i = 0; i < count; i++)
		set_open_spans_apart(&watchers[i]);
	formatter_return(formatter);
	free(watchers);
	return is_done;
}
