#include "model/spans/by_state.h"

#include "model/calls/graph.h"

/* No event has this type, so its labels are those of task names. */
enum { TYPE_OF_TASK_NAMES = UINT16_MAX };

unsigned span_kind_modes(enum span_kind kind)
{
	unsigned modes = 0;

	for (enum mode mode = 0; mode < MODE_COUNT; mode++)
		modes |= (unsigned)(span_kind_of_mode(mode) == kind) << mode;
	return modes;
}

static uint32_t name_label(const struct span_watcher *watcher, int32_t task, const struct position *position)
{
	struct vocabulary *vocabulary = watcher->vocabulary;
	const struct source *source = vocabulary->trace->recording->sources.at[watcher->source];
	const struct name_answer *answer = &scribe_label(watcher->scribe, source, task, position)->answer;
	struct span name = span_of(answer->is_known ? answer->name.text : "<...>");
	uint64_t hash = span_hash(name);
	const struct known_label *known = labels_recall(&vocabulary->labels, TYPE_OF_TASK_NAMES, hash);

	return (known ? known : labels_remember(&vocabulary->labels, TYPE_OF_TASK_NAMES, hash, name))->label;
}

static inline struct pair pair_of(const struct span_watcher *watcher, const struct task_state *task,
				  const struct position *begin, const struct fact *end)
{
	return (struct pair){ .begin = *begin,
			      .end = end ? end->position : *begin,
			      .part = PART_UNKNOWN,
			      .task = task_shown_id(task),
			      .life = (uint16_t)task->life,
			      .cpu = end ? end->cpu : task->cpu,
			      .source = watcher->source };
}

static void set_apart(const struct span_watcher *watcher, const struct pair *pair, enum doubt doubt)
{
	watcher->sink->set_apart(watcher->sink->context, pair, doubt);
}

static void status_ended(void *context, const struct task_state *task, const struct fact *by)
{
	const struct span_watcher *watcher = context;

	if (!task->has_wakeup)
		return;
	bool has_end = wakeup_span_ends(task, by);
	struct pair pair = pair_of(watcher, task, &task->wakeup, has_end ? by : NULL);

	if (watcher->scribe)
		pair.label = name_label(watcher, task->id, &pair.end);
	if (has_end)
		watcher->sink->take(watcher->sink->context, &pair, GAPS_IN_SCHEDULING);
	else
		set_apart(watcher, &pair, DOUBT_NO_END);
}

static void take_call(const struct span_watcher *watcher, const struct activity *call, bool has_left_cpu,
		      struct pair *pair, int64_t duration)
{
	const struct coverage *coverage = watcher->machine->coverage;

	if (!call_is_sound(coverage, &pair->begin, &pair->end, duration)) {
		set_apart(watcher, pair, DOUBT_CROSSES_GAP);
		return;
	}
	if (!call->is_incomplete && call->began.stream != NOT_IN_RECORDING &&
	    (!has_left_cpu || call_is_covered(coverage, &pair->begin, &pair->end)))
		pair->part = pair_duration(pair) - call->time_in_callees;
	watcher->sink->take(watcher->sink->context, pair, 0);
}

static void activity_ended(void *context, const struct task_state *task, const struct activity *activity,
			   const struct fact *by)
{
	const struct span_watcher *watcher = context;
	const struct machine_state *machine = watcher->machine;

	if (UNLIKELY(!(watcher->modes >> activity->mode & 1)))
		return;
	struct pair pair = pair_of(watcher, task, &activity->began, by);

	pair.label = activity->label;
	pair.mode = activity->mode;
	if (UNLIKELY(!by)) {
		set_apart(watcher, &pair, DOUBT_NO_END);
		return;
	}
	bool has_left_cpu = task->status != STATUS_UNKNOWN && position_before(&activity->began, &task->since);

	if (activity->mode == MODE_FUNCTION) {
		take_call(watcher, activity, has_left_cpu, &pair, (int64_t)by->value);
		return;
	}
	bool sees_switches = machine->cpus.at[by->cpu].is_recorded && !activity->is_incomplete;
	bool has_stayed = sees_switches ? !has_left_cpu : activity->is_interrupt;

	pair.result = (int64_t)by->value;
	if (activity->mode == MODE_SYSCALL && sees_switches && activity->began.stream != NOT_IN_RECORDING)
		pair.part = task->off_cpu - activity->off_cpu_before;
	if (UNLIKELY(machine->coverage->has_unrecorded_cpus) && !has_stayed && !machine->cpus.at[by->cpu].is_recorded)
		set_apart(watcher, &pair, DOUBT_CROSSES_GAP);
	else
		watcher->sink->take(watcher->sink->context, &pair,
				    LOST_MODES | (has_stayed ? ON_OWN_CPU : GAPS_IN_SCHEDULING));
}

static void end_unmatched(void *context, const struct fact *end)
{
	const struct span_watcher *watcher = context;
	struct pair pair = { .begin = end->position,
			     .end = end->position,
			     .task = end->actor,
			     .label = end->label,
			     .cpu = end->cpu,
			     .source = end->source,
			     .mode = end->mode };

	if (watcher->modes >> end->mode & 1)
		set_apart(watcher, &pair, DOUBT_NO_BEGINNING);
}

static void task_born(void *context, const struct task_state *task, const struct fact *fork)
{
	const struct span_watcher *watcher = context;

	(void)fork;
	watcher->sink->life_ended(watcher->sink->context, watcher->source, task);
}

void span_watcher_start(struct span_watcher *watcher)
{
	watcher->machine->observer = (struct observer){
		.status_ended = watcher->wants_wakeups ? status_ended : NULL,
		.activity_ended = activity_ended,
		.end_unmatched = end_unmatched,
		.task_born = watcher->sink->life_ended ? task_born : NULL,
		.context = watcher,
	};
}

static void set_open_spans_apart(struct span_watcher *watcher)
{
	vec_each(task, watcher->machine->tasks) {
		if (watcher->wants_wakeups)
			status_ended(watcher, task, NULL);
		vec_each(activity, task->modes)
			activity_ended(watcher, task, activity, NULL);
		vec_each(activity, task->calls)
			activity_ended(watcher, task, activity, NULL);
	}
}

bool pair_by_state(struct vocabulary *vocabulary, struct gleaning *gleaning, enum span_kind kind, bool is_first_pass,
		   const struct pair_sink *sink, const struct progress *progress)
{
	size_t count = vocabulary->trace->recording->sources.count;
	struct span_watcher *watchers = NEW_ARRAY(struct span_watcher, count);
	struct scribe *scribe = scribe_borrow(vocabulary->trace, PRINT_ONE_LINE);
	SCOPED(replay) replay = replay_new(vocabulary);

	if (is_first_pass)
		replay_start_learning(&replay);
	for (size_t i = 0; i < count; i++) {
		watchers[i] = (struct span_watcher){ .sink = sink,
						     .vocabulary = vocabulary,
						     .scribe = scribe,
						     .source = (uint16_t)i,
						     .wants_wakeups = kind == SPAN_WAKEUP,
						     .modes = span_kind_modes(kind),
						     .machine = &replay.machines[i] };
		span_watcher_start(&watchers[i]);
	}
	bool is_done = gleaning ? gleaning_replay(gleaning, &replay, progress) : replay_pass(&replay, progress);

	replay_finish(&replay);
	for (size_t i = 0; i < count; i++)
		set_open_spans_apart(&watchers[i]);
	scribe_return(scribe);
	free(watchers);
	return is_done;
}
