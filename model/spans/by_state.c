#include "model/spans/by_state.h"

#include "model/spans/gaps.h"

/* No event has this type, so its labels are those of task names. */
enum { TYPE_OF_TASK_NAMES = UINT16_MAX };

struct watched_cpu {
	int64_t went_idle;
	int64_t contradicted; /* from when it is in doubt, until its next switch; NO_TIME if it is not */
};

/* One source's part of the pass. */
struct watcher {
	const struct pair_sink *sink;
	struct vocabulary *vocabulary;
	struct scribe *scribe;
	struct machine_state *machine;
	uint16_t source;
	unsigned modes;
	struct watched_cpu *cpus;
	/* By slot. A task that is preempted on its way to sleep is woken with no change of state. */
	VEC(struct position) late_wakeups;
};

static uint32_t name_label(struct watcher *watcher, int32_t task, const struct position *position)
{
	struct vocabulary *vocabulary = watcher->vocabulary;
	const struct source *source = vocabulary->trace->recording->sources.at[watcher->source];
	const struct name_answer *answer = &scribe_label(watcher->scribe, source, task, position)->answer;
	struct span name = span_of(answer->is_known ? answer->name.text : "<...>");
	uint64_t hash = span_hash(name);
	const struct known_label *known = labels_recall(&vocabulary->labels, TYPE_OF_TASK_NAMES, hash);

	return (known ? known : labels_remember(&vocabulary->labels, TYPE_OF_TASK_NAMES, hash, name))->label;
}

static struct pair pair_of_wakeup(struct watcher *watcher, const struct task_state *task, const struct position *begin,
				  const struct position *end)
{
	return (struct pair){
		*begin,	   *end,	   PART_UNKNOWN, .task = task->id, name_label(watcher, task->id, end),
		task->cpu, watcher->source
	};
}

static void set_apart(const struct watcher *watcher, const struct pair *pair, enum doubt doubt)
{
	watcher->sink->set_apart(watcher->sink->context, pair, doubt);
}

static struct position *late_wakeup(struct watcher *watcher, const struct task_state *task)
{
	size_t slot = (size_t)(task - watcher->machine->tasks.at);

	while (watcher->late_wakeups.count <= slot)
		vec_push(watcher->late_wakeups, POSITION_START);
	return &watcher->late_wakeups.at[slot];
}

bool wait_has_strayed(const struct machine_state *machine, uint16_t awaited_cpu, uint16_t cpu, bool went_idle)
{
	if (!went_idle && (awaited_cpu == cpu || machine->coverage->wakes_early))
		return false;
	vec_each(other, machine->cpus)
		if (!other->is_recorded)
			return true;
	return false;
}

static void status_ended(void *context, const struct task_state *task, const struct fact *by)
{
	struct watcher *watcher = context;

	if (task->status != STATUS_RUNNABLE || task_is_idle(task))
		return;
	const struct position *begin = task->is_woken ? &task->since : late_wakeup(watcher, task);

	if (position_before(begin, &task->since))
		return;
	bool has_end = by && by->kind == FACT_SWITCH && by->other == task->id;
	struct pair pair = pair_of_wakeup(watcher, task, begin, has_end ? &by->position : begin);

	pair.cpu = has_end ? by->cpu : pair.cpu;
	if (!has_end)
		set_apart(watcher, &pair, DOUBT_NO_END);
	else if (wait_has_strayed(watcher->machine, task->cpu, by->cpu, watcher->cpus[by->cpu].went_idle > begin->time))
		set_apart(watcher, &pair, DOUBT_CROSSES_GAP);
	else
		watcher->sink->take(watcher->sink->context, &pair, true);
}

static void activity_ended(void *context, const struct task_state *task, const struct activity *activity,
			   const struct fact *by)
{
	const struct watcher *watcher = context;

	if (UNLIKELY(!(watcher->modes >> activity->mode & 1)))
		return;
	if (UNLIKELY(!by)) {
		struct pair pair = pair_of_activity(
			task, activity, &(struct fact){ activity->began, .cpu = task->cpu, watcher->source });

		set_apart(watcher, &pair, DOUBT_NO_END);
		return;
	}
	struct pair pair = pair_of_activity(task, activity, by);
	bool has_switches = watcher->machine->coverage->has_switches[by->cpu];
	bool is_whole = activity->began.stream != BEFORE_THE_CUT;
	int64_t off_cpu = task->off_cpu - activity->off_cpu_before;

	if (activity->mode == MODE_SYSCALL && has_switches && is_whole)
		pair.part = off_cpu;
	if (activity->mode == MODE_FUNCTION && is_whole)
		pair.part = pair_duration(&pair) - activity->time_in_callees;
	watcher->sink->take(watcher->sink->context, &pair,
			    has_switches ? off_cpu != 0 : !mode_is_interrupt(activity->mode));
}

static void end_unmatched(void *context, const struct fact *end)
{
	const struct watcher *watcher = context;

	set_apart(watcher,
		  &(struct pair){ end->position, end->position, .task = end->actor, end->label, end->cpu, end->source,
				  end->mode },
		  DOUBT_NO_BEGINNING);
}

/* What left out some of a CPU's switches may leave out more, and until it has one we would not notice. */
static void events_missed(void *context, uint16_t number, const struct position *from, const struct fact *by)
{
	struct watcher *watcher = context;
	struct watched_cpu *cpu = &watcher->cpus[number];

	if (by->kind == FACT_LOSS || cpu->contradicted != NO_TIME)
		return;
	cpu->contradicted = MAX(from->time, NO_TIME + 1);
}

static void end_doubt(struct watcher *watcher, struct watched_cpu *cpu, int64_t time)
{
	if (cpu->contradicted == NO_TIME)
		return;
	gaps_add(watcher->sink->gaps, watcher->source, cpu->contradicted, time);
	cpu->contradicted = NO_TIME;
}

static void after_fact(void *context, struct machine_state *machine, const struct fact *fact)
{
	struct watcher *watcher = &((struct watcher *)context)[fact->source];

	if (fact->kind == FACT_SWITCH && fact->cpu < machine->cpus.count) {
		end_doubt(watcher, &watcher->cpus[fact->cpu], fact->position.time);
		if (!fact->other)
			watcher->cpus[fact->cpu].went_idle = fact->position.time;
	} else if (fact->kind == FACT_WAKEUP && fact->task > 0 && !watcher->modes) {
		const struct task_state *task = machine_task(machine, fact->task);

		if (task->status == STATUS_RUNNABLE && !task->is_woken &&
		    position_before(late_wakeup(watcher, task), &task->since))
			*late_wakeup(watcher, task) = fact->position;
	} else if (UNLIKELY(fact->kind == FACT_LOSS)) {
		gaps_add_mark(watcher->sink->gaps, watcher->vocabulary->trace, &fact->position, fact->cpu);
	}
}

static void start_watching(struct watcher *watcher)
{
	struct machine_state *machine = watcher->machine;

	watcher->cpus = NEW_ARRAY(struct watched_cpu, machine->cpus.count);
	for (size_t i = 0; i < machine->cpus.count; i++)
		watcher->cpus[i] = (struct watched_cpu){ NO_TIME, NO_TIME };
	machine->observer = (struct observer){ watcher->modes ? NULL : status_ended, activity_ended, end_unmatched,
					       .events_missed = events_missed, watcher };
}

static void finish_watching(struct watcher *watcher)
{
	vec_each(task, watcher->machine->tasks) {
		if (!watcher->modes)
			status_ended(watcher, task, NULL);
		vec_each(activity, task->modes.stack)
			activity_ended(watcher, task, activity, NULL);
		vec_each(activity, task->calls.stack)
			activity_ended(watcher, task, activity, NULL);
	}
	for (size_t i = 0; i < watcher->machine->cpus.count; i++)
		end_doubt(watcher, &watcher->cpus[i], INT64_MAX);
	free(watcher->cpus);
	vec_free(watcher->late_wakeups);
}

bool pair_by_state(struct vocabulary *vocabulary, struct gleaning *gleaning, enum span_kind kind,
		   const struct pair_sink *sink, const struct progress *progress)
{
	size_t count = vocabulary->trace->recording->sources.count;
	struct watcher *watchers = NEW_ARRAY(struct watcher, count);
	struct scribe *scribe = scribe_borrow(vocabulary->trace, PRINT_ONE_LINE);
	SCOPED(replay) replay = replay_new(vocabulary);

	for (size_t i = 0; i < count; i++) {
		watchers[i] = (struct watcher){ sink,	     vocabulary,	   scribe, &replay.machines[i],
						(uint16_t)i, span_kind_modes(kind) };
		start_watching(&watchers[i]);
	}
	replay.listener = after_fact;
	replay.context = watchers;
	bool is_done = gleaning ? gleaning_replay(gleaning, &replay, progress) : replay_pass(&replay, progress);

	for (size_t i = 0; i < count; i++)
		finish_watching(&watchers[i]);
	scribe_return(scribe);
	free(watchers);
	return is_done;
}

/* Only a CPU's own events count: perf stops one CPU after another, so at its end the others contradict a silent one. */
static void note_contradiction(void *is_lacking, uint16_t cpu, const struct position *from, const struct fact *by)
{
	(void)from;
	*(bool *)is_lacking |= by->kind != FACT_LOSS && by->cpu == cpu;
}

static bool has_switch_type(const struct vocabulary *vocabulary, const struct filter *types)
{
	vec_each(type, vocabulary->trace->recording->catalog.types) {
		const struct term *term = vocabulary_term(vocabulary, *type);

		if (term && term->kind == FACT_SWITCH && filter_judge_type(types, (*type)->number) != VERDICT_NO)
			return true;
	}
	return false;
}

bool types_lack_switches(struct trace *trace, const struct filter *types, const struct progress *progress)
{
	struct vocabulary *vocabulary = vocabulary_new_narrow(trace, 0);
	bool is_lacking = false;

	if (has_switch_type(vocabulary, types)) {
		SCOPED(replay) replay = replay_new(vocabulary);

		for (size_t i = 0; i < trace->recording->sources.count; i++) {
			struct machine_state *machine = &replay.machines[i];

			machine->observer = (struct observer){ .events_missed = note_contradiction, &is_lacking };
			vec_each(cpu, machine->cpus)
				is_lacking |= machine->coverage->has_kind[FACT_SWITCH] && !cpu->is_recorded;
		}
		if (!is_lacking)
			replay_pass(&replay, progress);
	}
	vocabulary_free(vocabulary);
	return is_lacking;
}
