/* A run's spans of every kind, by name and by task, and the causes of its delays. */
#include "loader/kernel/scheduler.h"
#include "model/diff/gathering.h"
#include "model/spans/by_key.h"
#include "model/spans/several_kinds.h"
#include "model/spans/timers.h"

/* What is worked out once for each label and execution context. */
struct span_name {
	struct measure_key key;
	bool only_sleeps;
};

/* A taker is the sink of one kind of span. */
struct taker {
	struct gathering *gathering;
	const struct span_kind *kind;
	struct labels *labels;
	struct idmap label_numbers; /* indexes @names */
	VEC(struct span_name) names;
};

static void taker_free(struct taker *taker)
{
	idmap_free(&taker->label_numbers);
	vec_free(taker->names);
}

/* Returns the span's task, or NULL if the span is not to be counted. */
static inline struct task_tally *task_of(const struct taker *taker, const struct span *span, unsigned gap_kinds)
{
	struct gathering *gathering = taker->gathering;
	const struct event_range *range = &gathering->range;

	if (span->source != gathering->run->source->number ||
	    (range->selection && !event_range_has_edge(range, &span->end) &&
	     !event_range_has_edge(range, &span->begin)) ||
	    (gap_kinds && span_crosses_gap(run_coverage(gathering->run), span, gap_kinds)))
		return NULL;
	struct task_tally *task = gathering_task(gathering, span->task, span_naming(taker->kind, span)->time);

	return task->is_chosen ? task : NULL;
}

static enum numbers_ignored numbers_ignored_in(const struct span_kind *kind)
{
	if (kind->name_has_numbers)
		return IGNORES_ALL_NUMBERS;
	return kind->name_has_address ? IGNORES_ADDRESSES : IGNORES_NO_NUMBERS;
}

static const struct span_name *name_of(struct taker *taker, const struct span *span)
{
	uint32_t number = idmap_add(&taker->label_numbers, (uint64_t)span->exec_context << 32 | span->label);

	if (UNLIKELY(number == taker->names.count)) {
		struct group_names *names = &taker->gathering->run->names;
		const char *text = labels_text(taker->labels, span->label);
		struct span_name name = { .key = { .topic = topic_of_spans(taker->kind),
						   .name = group_names_add(names, slice_of(text[0] ? text : "?"),
									   numbers_ignored_in(taker->kind)) },
					  .only_sleeps = syscall_only_sleeps(text) };

		if (span_kind_has_several_contexts(taker->kind))
			name.key.within = group_names_add(names, slice_of(exec_context_names[span->exec_context]),
							  IGNORES_NO_NUMBERS);
		vec_push(taker->names, name);
	}
	return &taker->names.at[number];
}

static void add_span(struct run *run, struct measure_key key, const struct span *span, int64_t busy)
{
	struct measure *measure = run_measure(run, key);

	if (UNLIKELY(!measure->count) && !key.task && span->end.stream != NOT_IN_RECORDING) {
		const struct event_type *type =
			recording_type(run->trace->recording, trace_key(run->trace, &span->end)->type);

		measure->event =
			group_names_key(&run->names, group_names_add(&run->names, slice_of(event_common_name(type)),
								     IGNORES_NO_NUMBERS));
	}
	measure_add(measure, span, span_duration(span));
	measure->busy = (int64_t)((uint64_t)measure->busy + (uint64_t)busy);
}

static void take_wait(void *context, const struct span *span, unsigned gap_kinds)
{
	const struct taker *taker = context;
	const struct task_tally *task = task_of(taker, span, gap_kinds);

	if (task)
		add_span(taker->gathering->run,
			 (struct measure_key){
				 .topic = topic_of_spans(taker->kind), .name = task->group, .task = task->group },
			 span, span_duration(span));
}

/* An interruptible sleep is what a task does when it has no work, and a wait for a CPU is counted as such. */
static int64_t busy_time(const struct taker *taker, struct task_tally *task, const struct span_name *name,
			 const struct span *span)
{
	int64_t duration = span_duration(span);

	if (taker->kind->is_sleep) {
		if (span->status != STATUS_UNINTERRUPTIBLE)
			return 0;
		task->blocked = (task->blocked_in == span->label ? task->blocked : 0) + duration;
		task->blocked_in = span->label;
		return duration;
	}
	if (taker->kind->part != SPAN_PART_BLOCKED)
		return duration;
	int64_t blocked = task->blocked_in == span->label ? task->blocked : 0;

	task->blocked = 0;
	if (span->part != PART_UNKNOWN)
		return duration - span->part + MIN(blocked, span->part);
	return name->only_sleeps || taker->gathering->run->can_tell[TOPIC_RUN] ? 0 : duration;
}

static void take_named(void *context, const struct span *span, unsigned gap_kinds)
{
	struct taker *taker = context;
	struct run *run = taker->gathering->run;
	struct task_tally *task = task_of(taker, span, gap_kinds);

	if (!task)
		return;
	const struct span_name *name = name_of(taker, span);
	struct measure_key key = name->key;
	int64_t busy = busy_time(taker, task, name, span);

	add_span(run, key, span, busy);
	if (taker->kind->part == SPAN_PART_SELF && span->part != PART_UNKNOWN)
		samples_add(&run_measure(run, (struct measure_key){ .topic = TOPIC_CALL, .name = key.name })->samples,
			    span->end.time, span->part);
	/* The task under an interrupt is a bystander. */
	key.task = task->group;
	if (!key.within)
		add_span(run, key, span, busy);
}

static void take_task_time(void *context, const struct span *span, unsigned gap_kinds)
{
	const struct taker *taker = context;
	struct task_tally *task = task_of(taker, span, gap_kinds);

	if (task)
		gathering_take_task_time(taker->gathering, task, span);
}

static void ignore_span(void *context, const struct span *span, enum doubt doubt)
{
	(void)context, (void)span, (void)doubt;
}

static struct span_sink sink_of(struct taker *taker)
{
	struct span_sink sink = { .take = take_named, .set_apart = ignore_span, .context = taker };

	if (taker->kind->is_task_time)
		sink.take = take_task_time;
	else if (span_kind_is_wait_for_cpu(taker->kind) || taker->kind->is_timer)
		sink.take = take_wait;
	return sink;
}

static bool has_edges(const struct run *run, const struct edge_format *format)
{
	vec_each(type, run->trace->recording->catalog.types)
		if (edge_format_may_end_at(format, *type) && run_has_recorded(run, event_common_name(*type)))
			return true;
	return false;
}

static bool can_tell_spans(const struct run *run, const struct span_kind *kind)
{
	if (kind->edges)
		return has_edges(run, kind->edges);
	const struct coverage *coverage = run_coverage(run);
	struct state_evidence evidence = { .has_switches = coverage->has_kind[STATE_SWITCH],
					   .has_wakeups = coverage->has_wakeups,
					   .has_timers = run_has_recorded(run, "hrtimer_start") };

	for (enum exec_context context = 0; context < EXEC_COUNT; context++)
		evidence.contexts |= (unsigned)coverage->has_context[context] << context;
	return span_kind_has_evidence(kind, &evidence);
}

static bool add_state_spans(struct gathering *gathering, const struct progress *progress)
{
	struct run *run = gathering->run;
	struct taker *takers = NEW_ARRAY(struct taker, span_kind_count() + 1);
	struct wanted_spans *wanted = NEW_ARRAY(struct wanted_spans, span_kind_count() + 1);
	size_t count = 0;

	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (!kind->edges && !kind->is_timer && run->can_tell[topic_of_spans(kind)])
			takers[count++].kind = kind;
	if (run->can_tell[TOPIC_RUN])
		takers[count++].kind = &task_time_spans;
	for (size_t i = 0; i < count; i++) {
		takers[i].gathering = gathering;
		takers[i].labels = &run->history->event_map->labels;
		wanted[i] = (struct wanted_spans){ .kind = takers[i].kind, .sink = sink_of(&takers[i]) };
	}
	bool is_done = !count || find_spans_of_kinds(run->history, run->source, wanted, count, progress);

	for (size_t i = 0; i < count; i++)
		taker_free(&takers[i]);
	free(takers);
	free(wanted);
	return is_done;
}

/* The history knows all the gaps already, so one pass is enough. */
static bool add_edge_spans(struct gathering *gathering, const struct span_kind *kind, const struct progress *progress)
{
	struct trace *trace = gathering->run->trace;
	SCOPED(taker) taker = { .gathering = gathering,
				.kind = kind,
				.labels = &gathering->run->history->event_map->labels };
	struct edge_reader *reader = edge_reader_new(trace, kind->edges, taker.labels);
	struct event_map *event_map = event_map_new(trace, scope_for_edges(reader, false));
	struct span_sink sink = sink_of(&taker);
	bool is_done = find_spans_by_key(reader, event_map, true, &sink, progress);

	event_map_free(event_map);
	edge_reader_free(reader);
	return is_done;
}

/* Whoever had the CPU while a timer was late may be a bystander. */
static uint32_t culprit_of(struct gathering *gathering, const struct delay_case *found)
{
	struct run *run = gathering->run;

	if (found->culprit && found->cause != CAUSE_LATE_TIMER && found->kind != CASE_IDLE_CPU)
		return gathering_task(gathering, found->culprit, found->end)->group;
	if (!found->name.label || found->kind == CASE_IDLE_CPU)
		return 0;
	return group_names_add(&run->names, slice_of(labels_text(&run->history->event_map->labels, found->name.label)),
			       IGNORES_ADDRESSES);
}

static void take_case(void *context, const struct delay_case *found)
{
	const struct taker *taker = context;
	struct run *run = taker->gathering->run;
	struct span span = { .begin = position_of_absent_event(found->begin),
			     .end = position_of_absent_event(found->end),
			     .task = found->task,
			     .source = found->source };

	if (found->source != run->source->number || found->kind == CASE_LOSS || found->kind == CASE_INTERRUPT ||
	    found->kind == CASE_OVERRUN)
		return;
	struct task_tally task = *gathering_task(taker->gathering, found->task, found->end);

	if (!task.is_chosen)
		return;
	struct measure_key key = { .topic = TOPIC_CAUSE,
				   .task = task.group,
				   .within = culprit_of(taker->gathering, found) };

	key.name = group_names_add(&run->names, slice_of(cause_name(found->cause)), IGNORES_NO_NUMBERS);
	struct measure *measure = run_measure(run, key);

	measure_add(measure, &span, case_duration(found));
	if (measure->worst.end.time == found->end)
		measure->evidence = found->evidence;
	measure->busy = measure->total;
	measure->cause = found->cause;
}

static void take_stretch(void *context, struct schedule *schedule, const struct stretch *stretch)
{
	struct span_sink sink = sink_of(context);

	find_timer_span_of(schedule, stretch, &sink);
}

static bool add_causes_and_timers(struct gathering *gathering, const struct progress *progress)
{
	struct run *run = gathering->run;
	SCOPED(taker) taker = { .gathering = gathering, .kind = span_kind_named("timer") };
	struct diagnosis_query query = { .events = gathering->range,
					 .visit_case = take_case,
					 .visit_stretch =
						 run->can_tell[topic_of_spans(taker.kind)] ? take_stretch : NULL,
					 .context = &taker };
	struct diagnosis diagnosis;

	/* This saves going through another file's time. A delay may outlast a part of a file, but not the file. */
	if (run->filter.len)
		query.events.from = position_at_time(run->period.first);
	if (run->filter.len && !run->is_part)
		query.events.to = position_after_time(run->period.last);
	bool is_done = diagnosis_make(&diagnosis, run->history, &query, progress);

	diagnosis_free(&diagnosis);
	return is_done;
}

bool gathering_add_spans(struct gathering *gathering, const struct progress *progress)
{
	struct run *run = gathering->run;
	struct progress state = progress_part(progress, 0, 0.4), causes = progress_part(progress, 0.4, 0.9),
			edges = progress_part(progress, 0.9, 1);

	for (enum topic topic = TOPIC_RUN; topic <= TOPIC_CAUSE; topic++)
		run->can_tell[topic] = run_coverage(run)->has_kind[STATE_SWITCH];
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		run->can_tell[topic_of_spans(kind)] = can_tell_spans(run, kind);
	if (!add_state_spans(gathering, &state) ||
	    (run->can_tell[TOPIC_CAUSE] && !add_causes_and_timers(gathering, &causes)))
		return false;
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (kind->edges && run->can_tell[topic_of_spans(kind)] && !add_edge_spans(gathering, kind, &edges))
			return false;
	return true;
}
