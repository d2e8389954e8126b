/* A run's tasks: which group each is in, and the groups' run time, waits and preemptions. */
#include "base/text/escape.h"
#include "loader/kernel/scheduler.h"
#include "model/diff/gathering.h"
#include "model/state/history_maker.h"
#include "model/state/selected_tasks.h"

const struct task_group *run_task_group(const struct run *run, const char *key)
{
	uint32_t group = string_table_find(&run->names.keys, slice_of(key));

	return group < run->task_groups.count && run->task_groups.at[group].tasks ? &run->task_groups.at[group] : NULL;
}

/* A thread is born with its parent's name, so a task goes by the last name that it had. */
static struct task_tally *add_task(struct gathering *gathering, const struct task_stats *stats)
{
	struct run *run = gathering->run;
	struct name_answer answer = names_at(run->trace->names, run->source, stats->id, &stats->last);
	const char *name = answer.is_known ? answer.name.text : NAMELESS_TASK;
	uint32_t number = idmap_add(&gathering->task_ids, (uint32_t)stats->id);
	SCOPED(text) shown = { 0 };

	escape_for_display(&shown, thread_plain_name(stats->id ? name : "<idle>"));
	uint32_t group = group_names_add(&run->names, text_slice(&shown), IGNORES_ALL_NUMBERS);

	while (run->task_groups.count <= group)
		vec_push(run->task_groups, (struct task_group){ 0 });
	run->task_groups.at[group].tasks++;
	run->task_groups.at[group].is_real_time |=
		priority_is_real_time(stats->priority) && !thread_is_kernel_service(name);
	if (number == gathering->latest_tasks.count)
		vec_push(gathering->latest_tasks, IDMAP_ABSENT);
	vec_push(gathering->tasks,
		 (struct task_tally){
			 .first_time = stats->first_time,
			 .earlier = gathering->latest_tasks.at[number],
			 .group = group,
			 .is_chosen = task_choice_has(&gathering->query->tasks, stats->id, name, stats->priority) });
	gathering->latest_tasks.at[number] = (uint32_t)gathering->tasks.count - 1;
	return vec_last(gathering->tasks);
}

void gathering_list_tasks(struct gathering *gathering)
{
	vec_each(stats, gathering->run->history->task_stats)
		if (stats->source == gathering->run->source->number)
			add_task(gathering, stats);
}

struct task_tally *gathering_task(struct gathering *gathering, int32_t id, int64_t time)
{
	uint32_t number = idmap_find(&gathering->task_ids, (uint32_t)id);

	if (UNLIKELY(number == IDMAP_ABSENT))
		return add_task(gathering,
				&(struct task_stats){ .id = id, .priority = NO_PRIORITY, .last = POSITION_END });
	struct task_tally *task = &gathering->tasks.at[gathering->latest_tasks.at[number]];

	while (UNLIKELY(task->first_time > time && task->earlier != IDMAP_ABSENT))
		task = &gathering->tasks.at[task->earlier];
	return task;
}

static struct measure *measure_of(struct run *run, enum topic topic, const struct task_tally *task)
{
	return run_measure(run, (struct measure_key){ .topic = topic, .name = task->group, .task = task->group });
}

static void keep_if_worst(struct measure *measure, const struct span *span)
{
	if (!measure->has_worst || span_duration(span) > span_duration(&measure->worst))
		measure->worst = *span;
	measure->has_worst = true;
}

/*
 * A wakeup is a task's unit of work. Its single turns and waits would not do as samples, as preemption cuts the same
 * work into more and shorter ones.
 */
static void fall_asleep(struct run *run, struct task_tally *task)
{
	for (enum topic topic = TOPIC_RUN; task->is_awake && topic <= TOPIC_WAIT; topic++) {
		struct measure *measure = measure_of(run, topic, task);

		measure->count++;
		samples_add(&measure->samples, task->last_time, topic == TOPIC_RUN ? task->ran : task->waited);
	}
	task->is_awake = false;
	task->ran = task->waited = 0;
}

/* A task's totals stop at the ends of the period, and so must their samples. */
static int64_t time_within(const struct run *run, int64_t from, int64_t to)
{
	return MAX(time_difference(MIN(to, run->period.last), MAX(from, run->period.first)), 0);
}

static void take_turn(struct run *run, struct task_tally *task, const struct span *span)
{
	struct task_group *group = &run->task_groups.at[task->group];

	while (group->run_by_cpu.count <= span->cpu)
		vec_push(group->run_by_cpu, 0);
	group->run_by_cpu.at[span->cpu] += span_duration(span);
	task->ran += time_within(run, span->begin.time, span->end.time);
	task->is_awake = true;
	keep_if_worst(measure_of(run, TOPIC_RUN, task), span);
}

void gathering_take_task_time(struct gathering *gathering, struct task_tally *task, const struct span *span)
{
	struct run *run = gathering->run;

	if (span->status == STATUS_RUNNING) {
		take_turn(run, task, span);
	} else if (!span->part) {
		measure_add(measure_of(run, TOPIC_PREEMPTIONS, task), span, span_duration(span));
		task->waited += time_within(run, span->begin.time, span->end.time);
	} else {
		fall_asleep(run, task);
		task->waited = span->part == PART_UNKNOWN
				       ? 0
				       : time_within(run, span->begin.time + span->part, span->end.time);
	}
	task->last_time = span->end.time;
}

static void add_totals(struct gathering *gathering, const struct task_stats *stats)
{
	const struct task_tally *task = gathering_task(gathering, stats->id, stats->last.time);

	for (enum topic topic = TOPIC_RUN; task->is_chosen && topic <= TOPIC_WAIT; topic++) {
		struct measure *measure = measure_of(gathering->run, topic, task);

		measure->total += topic == TOPIC_RUN ? stats->run_time : stats->wait_time;
		measure->busy = measure->total;
		/* A task that is on its CPU all the time has no turn that ends. */
		measure->count = MAX(measure->count, (uint64_t)(measure->total > 0));
	}
}

/* The totals are those of the table of tasks, which also has the turns and waits that the recording's ends cut short.
 */
bool gathering_add_task_totals(struct gathering *gathering, const struct progress *progress)
{
	struct run *run = gathering->run;

	if (!run->can_tell[TOPIC_RUN])
		return true;
	const struct state_history *history =
		run->is_part ? state_history_make_with(run->trace, (struct history_options){ .period = run->period },
						       progress)
			     : state_history_share(run->history);
	bool is_filtered = gathering->query->selection;
	bool *is_selected =
		history && is_filtered ? find_selected_tasks(history, gathering->range.selection, progress) : NULL;
	bool is_done = history && (is_selected || !is_filtered);

	vec_each(task, gathering->tasks)
		fall_asleep(run, task);
	for (size_t i = 0; is_done && i < history->task_stats.count; i++) {
		const struct task_stats *stats = &history->task_stats.at[i];

		if (stats->source == run->source->number && stats->is_active && (!is_selected || is_selected[i]))
			add_totals(gathering, stats);
	}
	free(is_selected);
	state_history_free(history);
	return is_done;
}
