#include "model/state/snapshot.h"

#include <inttypes.h>

#include "model/times.h"

enum { MOST_LISTED_IN_BRIEF = 20 };

static int by_id(const void *left, const void *right)
{
	const struct task_state *a = *(const struct task_state *const *)left,
				*b = *(const struct task_state *const *)right;

	return (a->id > b->id) - (a->id < b->id);
}

static int by_wait(const void *left, const void *right)
{
	const struct task_state *a = *(const struct task_state *const *)left,
				*b = *(const struct task_state *const *)right;

	if (position_before(&a->since, &b->since))
		return -1;
	return position_before(&b->since, &a->since) ? 1 : by_id(left, right);
}

static bool is_in_gap(const struct snapshot *snapshot, unsigned kinds, uint16_t cpu)
{
	const struct coverage *coverage = &snapshot->event_map->sources[snapshot->source->number];

	return snapshot->is_outside || coverage_has_gap(coverage, kinds, cpu, &snapshot->position, &snapshot->position);
}

static struct snapshot_cpu take_cpu(const struct snapshot *snapshot, const struct system_state *system, uint16_t number)
{
	const struct cpu_state *cpu = &system->cpus.at[number];

	if (is_in_gap(snapshot, GAPS_IN_RUNNING, number))
		return (struct snapshot_cpu){
			.idle_state = IDLE_UNKNOWN,
			.is_in_gap = true,
			.is_offline = !is_in_gap(snapshot, GAPS_IN_SCHEDULING, number),
		};
	return (struct snapshot_cpu){ .running = cpu->running == NO_SLOT ? NULL : &system->tasks.at[cpu->running],
				      .idle_state = cpu->idle_state,
				      .frequency = cpu->frequency };
}

/* Of any CPU, at the snapshot's position. */
struct doubts {
	bool of_scheduling, of_contexts, of_calls;
};

/* The task itself, or a copy without what is in doubt. */
static const struct task_state *take_task(struct snapshot *snapshot, const struct task_state *task,
					  struct doubts doubts)
{
	if (task->status == STATUS_RUNNING) {
		/* No other CPU can have changed it. */
		doubts.of_scheduling = snapshot->cpus.at[task->cpu].running != task;
		doubts.of_contexts = doubts.of_contexts && is_in_gap(snapshot, LOST_CONTEXTS, task->cpu);
		doubts.of_calls = doubts.of_calls && is_in_gap(snapshot, LOST_CALLS, task->cpu);
	}
	if (task->status == STATUS_DEAD ||
	    !(doubts.of_scheduling || doubts.of_contexts || doubts.of_calls || task->doubtful_sleep))
		return task;
	struct task_state shown = *task;

	if (doubts.of_scheduling || task->doubtful_sleep) {
		shown.status = STATUS_UNKNOWN;
		shown.letters = NO_LABEL;
	}
	if (doubts.of_scheduling || doubts.of_contexts) {
		shown.contexts.count = 0;
		shown.is_in_user = false;
	}
	if (doubts.of_scheduling || doubts.of_calls)
		shown.calls.count = 0;
	return arena_copy(&snapshot->arena, &shown, sizeof(shown));
}

struct snapshot snapshot_take(const struct state_history *history, struct replay *replay, const struct source *source,
			      bool sorts)
{
	struct system_state *system = &replay->systems[source->number];
	const struct source_record *record = &history->sources[source->number];
	struct snapshot snapshot = { .event_map = history->event_map, .source = source, .position = replay->position };
	struct position end = position_after_time(record->last_time);

	snapshot.is_outside = replay->position.time < record->first_time || position_before(&end, &replay->position);
	struct doubts doubts = { .of_scheduling = is_in_gap(&snapshot, GAPS_IN_SCHEDULING, CPU_UNKNOWN),
				 .of_contexts = is_in_gap(&snapshot, LOST_CONTEXTS, CPU_UNKNOWN),
				 .of_calls = is_in_gap(&snapshot, LOST_CALLS, CPU_UNKNOWN) };

	for (size_t cpu = 0; cpu < system->cpus.count; cpu++)
		vec_push(snapshot.cpus, take_cpu(&snapshot, system, (uint16_t)cpu));
	vec_each(task, system->tasks) {
		if (!system_state_renew(system, task))
			continue;
		const struct task_state *shown = take_task(&snapshot, task, doubts);

		if (shown->status == STATUS_RUNNING)
			snapshot.cpus.at[shown->cpu].running = shown;
		if (task_is_idle(task))
			continue;
		vec_push(snapshot.tasks, shown);
		if (shown->status == STATUS_RUNNABLE && shown->cpu != CPU_UNKNOWN)
			vec_push(snapshot.cpus.at[shown->cpu].waiting, shown);
	}
	vec_each(cpu, snapshot.cpus)
		if (cpu->waiting.at)
			qsort(cpu->waiting.at, cpu->waiting.count, sizeof(void *), by_wait);
	if (sorts && snapshot.tasks.at)
		qsort(snapshot.tasks.at, snapshot.tasks.count, sizeof(void *), by_id);
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	vec_each(cpu, snapshot->cpus)
		vec_free(cpu->waiting);
	vec_free(snapshot->cpus);
	vec_free(snapshot->tasks);
	arena_free(&snapshot->arena);
}

static const struct position *naming_position(const struct snapshot *snapshot, const struct task_state *task)
{
	return task->status == STATUS_DEAD ? &task->since : &snapshot->position;
}

const char *snapshot_task_name(const struct snapshot *snapshot, const struct task_state *task,
			       struct name_answer *answer)
{
	*answer = names_at(snapshot->event_map->trace->names, snapshot->source, task_shown_id(task),
			   naming_position(snapshot, task));
	return answer->is_known ? answer->name.text : NULL;
}

void causes_link(struct causes *causes, struct property *row, const struct position *cause)
{
	if (!cause || cause->stream == NOT_IN_RECORDING)
		return;
	property_list_link(row, LINK_EVENT, causes->all.count);
	vec_push(causes->all, *cause);
}

struct describer {
	const struct snapshot *snapshot;
	int64_t now;
	struct causes *causes;
	struct property_list *properties;
	struct text text;
};

static const char *label_text(const struct describer *describer, uint32_t label)
{
	return labels_text(&describer->snapshot->event_map->labels, label);
}

static void add_name(struct describer *describer, const struct task_state *task)
{
	const struct snapshot *snapshot = describer->snapshot;

	names_label(snapshot->event_map->trace->names, snapshot->source, task_shown_id(task),
		    naming_position(snapshot, task), &describer->text);
}

static void add_bounded_length(struct describer *describer, const char *bound, const struct position *since)
{
	text_printf(&describer->text, " for %s%s", bound,
		    duration_text(time_difference(describer->now, since->time),
				  trace_is_in_ticks(describer->snapshot->event_map->trace))
			    .text);
}

static void add_length(struct describer *describer, const struct position *since)
{
	add_bounded_length(describer, "", since);
}

static void add_priority(struct describer *describer, const struct task_state *task)
{
	if (task->priority != NO_PRIORITY && !task_is_idle(task))
		text_printf(&describer->text, ", prio %d", task->priority);
}

/* With the text that has been gathered. @cause may be NULL. */
static struct property *add_row(struct describer *describer, unsigned depth, const char *label,
				const struct position *cause)
{
	struct property *row =
		property_list_add(describer->properties, depth, label, "%s", text_terminated(&describer->text));

	describer->text.len = 0;
	causes_link(describer->causes, row, cause);
	return row;
}

static void add_context_frames(struct describer *describer, const struct context_frames *context_frames)
{
	vec_each(context_frame, *context_frames) {
		text_string(&describer->text, label_text(describer, context_frame->label));
		add_length(describer, &context_frame->began);
		add_row(describer, 1,
			context_frame->exec_context == EXEC_FUNCTION ? "calling"
								     : exec_context_names[context_frame->exec_context],
			&context_frame->began);
	}
}

static void add_inside(struct describer *describer, const struct task_state *task, bool with_calls)
{
	if (task_is_in_user(task)) {
		text_string(&describer->text, "user space");
		add_row(describer, 1, "in", NULL);
	}
	add_context_frames(describer, &task->contexts);
	if (with_calls)
		add_context_frames(describer, &task->calls);
}

static const char *why_unknown(const struct snapshot *snapshot, size_t number)
{
	const struct coverage *coverage = &snapshot->event_map->sources[snapshot->source->number];
	const struct snapshot_cpu *cpu = &snapshot->cpus.at[number];

	if (snapshot->is_outside)
		return "outside this recording";
	if (cpu->is_offline)
		return "it is offline, or about to be";
	if (cpu->is_in_gap)
		return "events are missing";
	if (coverage->is_cut_described && snapshot->source->cut_filter)
		return "not in this cut";
	return coverage_has_switches(coverage, number) ? "until its next switch" : "no switches were recorded";
}

static void describe_cpu(struct describer *describer, size_t number, bool is_brief)
{
	const struct snapshot_cpu *cpu = &describer->snapshot->cpus.at[number];
	enum tone tone = cpu->running ? TONE_PLAIN : TONE_QUIET;
	SCOPED(text) label = { 0 };

	text_printf(&label, "CPU %zu", number);
	if (cpu->running) {
		add_name(describer, cpu->running);
		add_length(describer, &cpu->running->since);
		add_priority(describer, cpu->running);
	} else {
		text_printf(&describer->text, "unknown: %s", why_unknown(describer->snapshot, number));
	}
	if (cpu->idle_state >= 0)
		text_printf(&describer->text, ", idle state %" PRId32, cpu->idle_state);
	if (cpu->frequency)
		text_printf(&describer->text, ", %" PRIu32 " MHz", (cpu->frequency + 500) / 1000);
	if (cpu->is_in_gap && !cpu->is_offline && !describer->snapshot->is_outside)
		tone = TONE_TROUBLE;
	add_row(describer, 0, text_terminated(&label), cpu->running ? &cpu->running->since : NULL)->tone = tone;
	if (cpu->running)
		add_inside(describer, cpu->running, false);
	vec_each(task, cpu->waiting) {
		if (is_brief && task - cpu->waiting.at == MOST_LISTED_IN_BRIEF) {
			property_list_add(describer->properties, 1, "waiting", "and %zu more",
					  cpu->waiting.count - MOST_LISTED_IN_BRIEF);
			break;
		}
		add_name(describer, *task);
		add_length(describer, &(*task)->since);
		add_priority(describer, *task);
		add_row(describer, 1, task_is_woken(*task) ? "woken" : "preempted", &(*task)->since);
	}
}

static void describe_task(struct describer *describer, const struct task_state *task)
{
	add_name(describer, task);
	text_printf(&describer->text, "  %s", status_names[task->status]);
	if (task->letters)
		text_printf(&describer->text, " (%s)", label_text(describer, task->letters));
	if (task->status != STATUS_UNKNOWN)
		add_bounded_length(describer, task->was_found_asleep ? "at least " : "", &task->since);
	if (task->cpu != CPU_UNKNOWN)
		text_printf(&describer->text,
			    task->status == STATUS_RUNNING || task->status == STATUS_RUNNABLE ? ", on CPU %u"
											      : ", last on CPU %u",
			    task->cpu);
	add_priority(describer, task);
	if (task->parent)
		text_printf(&describer->text, ", parent %" PRId32, task->parent);
	add_row(describer, 0, "", task->status == STATUS_UNKNOWN ? NULL : &task->since);
	add_inside(describer, task, true);
}

static void describe_tasks(struct describer *describer, const int32_t *only)
{
	const struct snapshot *snapshot = describer->snapshot;
	size_t counts[STATUS_COUNT] = { 0 }, listed = 0;

	vec_each(task, snapshot->tasks)
		counts[(*task)->status]++;
	for (enum status status = STATUS_RUNNING; status <= STATUS_COUNT; status++)
		if (counts[status % STATUS_COUNT] && status != STATUS_DEAD)
			text_printf(&describer->text, "%s%s %s", describer->text.len ? ", " : "",
				    grouped(counts[status % STATUS_COUNT]).text, status_names[status % STATUS_COUNT]);
	text_string(&describer->text, describer->text.len ? "" : "none seen yet");
	add_row(describer, 0, "Tasks", NULL)->tone = TONE_HEADING;
	vec_each(task, snapshot->tasks)
		if (only && (*task)->id == *only)
			describe_task(describer, *task);
	vec_each(task, snapshot->tasks)
		if (!only || ((*task)->id != *only && (*task)->status == STATUS_UNINTERRUPTIBLE &&
			      listed++ < MOST_LISTED_IN_BRIEF))
			describe_task(describer, *task);
}

static void add_caveat(void *properties, const char *caveat)
{
	property_list_toned(property_list_add(properties, 0, "Note", "%s", caveat), TONE_QUIET);
}

void snapshot_describe(const struct snapshot *snapshot, int64_t now, const int32_t *only, struct causes *causes,
		       struct property_list *properties)
{
	struct describer describer = { .snapshot = snapshot, .now = now, .causes = causes, .properties = properties };

	if (recording_has_several(snapshot->source->recording))
		property_list_toned(property_list_add(properties, 0, "", "%s", snapshot->source->name), TONE_HEADING);
	for (size_t cpu = 0; cpu < snapshot->cpus.count; cpu++)
		describe_cpu(&describer, cpu, only);
	describe_tasks(&describer, only);
	event_map_visit_caveats(snapshot->event_map, snapshot->source, add_caveat, properties);
	text_free(&describer.text);
}

void snapshot_describe_one(const struct snapshot *snapshot, int64_t now, uint16_t cpu, int32_t id,
			   struct causes *causes, struct property_list *properties)
{
	struct describer describer = { .snapshot = snapshot, .now = now, .causes = causes, .properties = properties };

	if (cpu != CPU_UNKNOWN)
		describe_cpu(&describer, cpu, true);
	vec_each(task, snapshot->tasks)
		if (cpu == CPU_UNKNOWN && (*task)->id == id)
			describe_task(&describer, *task);
	text_free(&describer.text);
}
