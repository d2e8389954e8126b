#include "model/why/diagnosis.h"

#include "loader/kernel/scheduler.h"
#include "model/coverage/losses.h"
#include "model/schedule/wakers.h"
#include "model/why/cycles.h"
#include "model/why/noise.h"

struct examination {
	struct diagnosis *diagnosis;
	const struct diagnosis_query *query;
	struct schedule *schedule;
	uint16_t source;
	struct idmap finding_numbers;
	struct periods periods;
};

static uint64_t hash_of_name(const struct examination *examination, int32_t task, int64_t time)
{
	struct task_name name = task ? schedule_task_name(examination->schedule, task, time) : (struct task_name){ 0 };

	return name.text[0] ? slice_hash(slice_of(name.text)) : (uint64_t)task;
}

/*
 * Tasks of one name are one culprit. Whoever had the CPU while a timer was late may be a bystander, and is left out.
 * With no culprit, victims are told apart if they are real-time, or have used up a budget.
 */
static uint64_t key_of_finding(const struct examination *examination, const struct delay_case *found)
{
	uint64_t key = hash_mixed(hash_mixed(0, (uint64_t)found->source << 1 | found->is_real_time),
				  (uint64_t)found->kind << 8 | found->cause);

	if (found->kind == CASE_IDLE_CPU)
		return hash_mixed(key, found->cpu);
	key = hash_mixed(key, found->name.label);
	if (found->culprit && found->cause != CAUSE_LATE_TIMER)
		return hash_mixed(key, hash_of_name(examination, found->culprit, found->end));
	if (found->is_real_time || cause_is_throttling(found->cause))
		return hash_mixed(key, hash_of_name(examination, found->task, found->end));
	return key;
}

static void add_case(struct examination *examination, struct delay_case found)
{
	struct diagnosis *diagnosis = examination->diagnosis;

	found.source = examination->source;
	if (examination->query->visit_case)
		examination->query->visit_case(examination->query->context, &found);
	uint32_t number = idmap_add(&examination->finding_numbers, key_of_finding(examination, &found));

	if (number == diagnosis->findings.count)
		vec_push(diagnosis->findings, (struct finding){ .worst = found });
	struct finding *finding = &diagnosis->findings.at[number];

	finding->count++;
	finding->total += case_duration(&found);
	if (case_duration(&found) > case_duration(&finding->worst))
		finding->worst = found;
}

static bool is_wanted(const struct examination *examination, const struct delay_case *found,
		      const struct position *first, const struct position *last)
{
	const struct diagnosis_query *query = examination->query;

	if (!event_range_is_whole(&query->events) && !event_range_has_edge(&query->events, first) &&
	    !event_range_has_edge(&query->events, last))
		return false;
	return !task_choice_narrows(&query->tasks) ||
	       task_choice_has(&query->tasks, found->task,
			       schedule_task_name(examination->schedule, found->task, found->end).text,
			       found->priority);
}

/* A lock's holder may itself wait for another lock, and then that one's holder is to blame. */
static int32_t last_holder(const struct path *path, const struct path_piece *piece)
{
	int32_t holder = piece->task;

	for (uint32_t via = piece->via; path->sleepers.at[via].cause != CAUSE_LOCK; via = path->sleepers.at[via].via)
		holder = path->sleepers.at[via].task;
	return holder;
}

/* The task to blame is a lock's holder, or else whoever worked or held the CPU at the end of the chain. */
static void blame(const struct path *path, const struct delay *delay, struct delay_case *found)
{
	const struct path_piece *piece = &delay->leaf->longest;

	found->cause = delay->cause;
	found->evidence = piece->evidence;
	found->culprit = piece->culprit;
	if (delay->lock && delay->cause == CAUSE_LOCK) {
		found->name = delay->lock->name;
		found->evidence = delay->lock->left;
		found->culprit = last_holder(path, piece);
	} else if (piece->cause == CAUSE_RUNNING) {
		found->culprit = piece->task;
	} else if (!cause_has_holder(piece->cause) && piece->cause != CAUSE_LATE_TIMER) {
		found->name = piece->name;
	}
}

static void look_for_idle_cpu(struct examination *examination, struct delay_case found)
{
	const struct coverage *coverage = schedule_subject(examination->schedule)->coverage;

	found.kind = CASE_IDLE_CPU;
	found.cause = CAUSE_IDLE_CPU;
	found.is_real_time = false;
	for (size_t cpu = 0; cpu < coverage->cpus.count; cpu++) {
		found.idle_cpu = (uint16_t)cpu;
		found.idle_time = cpu == found.cpu ? 0
						   : schedule_idle_time(examination->schedule, found.idle_cpu,
									found.begin, found.end);
		if (found.idle_time >= LONG_WAIT && found.idle_time > case_duration(&found) / 2) {
			add_case(examination, found);
			return;
		}
	}
}

/* An interruptible sleep is what a task does when it has no work, and is a fault only as a priority inversion. */
static bool is_fault(const struct stretch *stretch, bool is_blocked, const struct delay *delay, int64_t duration)
{
	if (!delay->leaf || delay->cause == CAUSE_UNKNOWN)
		return false;
	if (stretch->status == STATUS_RUNNABLE)
		return true;
	if (is_blocked)
		return delay->time > duration / 2;
	return delay->cause == CAUSE_PRIORITY_INVERSION && delay->cause_time > duration / 2 &&
	       delay->cause_time >= LONG_REAL_TIME_SLEEP;
}

static void explain_case(struct examination *examination, const struct stretch *stretch, bool is_blocked,
			 struct delay_case found)
{
	if (!is_wanted(examination, &found, &stretch->since,
		       stretch->ending == STRETCH_ENDS ? &stretch->until : &stretch->since))
		return;
	SCOPED(path) path =
		path_find(examination->schedule,
			  (struct path_query){ .task = found.task, .begin = found.begin, .end = found.end });
	struct delay delay = path_delay(&path);

	if (!is_fault(stretch, is_blocked, &delay, case_duration(&found)))
		return;
	blame(&path, &delay, &found);
	add_case(examination, found);
	if (stretch->status == STATUS_RUNNABLE && cause_has_holder(found.cause) && !delay.leaf->has_several_cpus &&
	    delay.leaf->longest.via == NO_SLEEPER) {
		found.cpu = delay.leaf->longest.cpu;
		found.begin = stretch->since.time;
		look_for_idle_cpu(examination, found);
	}
}

static bool is_real_time_program(const struct examination *examination, const struct stretch *stretch)
{
	return priority_is_real_time(stretch->priority) &&
	       !thread_is_kernel_service(schedule_task_name(examination->schedule, stretch->task, stretch->end).text);
}

/* Is the piece in a sleep that began after @time, and that is no case by itself? */
static bool is_in_ordinary_sleep(struct examination *examination, int32_t task, const struct path_piece *piece,
				 int64_t time)
{
	struct stretch sleep = schedule_stretch(examination->schedule, task, piece->begin);
	struct clue lock;

	return sleep.status == STATUS_SLEEPING && sleep.since.time > time && piece->cause != CAUSE_UNKNOWN &&
	       piece->cause != CAUSE_PRIORITY_INVERSION && !find_awaited_lock(examination->schedule, &sleep, &lock) &&
	       !start_of_delay(examination->schedule, task, sleep.end).is_of_timer;
}

/*
 * A task's own work and its ordinary sleeps are no delays, until they cost it a period. An overrun that is mostly
 * anything else has been found as a wait or a sleep.
 */
static void examine_overrun(struct examination *examination, const struct overrun *overrun, struct delay_case found)
{
	struct stretch last = schedule_stretch(examination->schedule, found.task, overrun->end);
	struct stretch first = schedule_stretch(examination->schedule, found.task, overrun->begin);
	const struct path_share *work = NULL;
	int64_t running = 0;

	found.kind = CASE_OVERRUN;
	found.is_real_time = true;
	found.begin = overrun->begin;
	found.end = overrun->end;
	found.period = overrun->period;
	if (!is_wanted(examination, &found, first.ending == STRETCH_ENDS ? &first.until : &last.since, &last.since))
		return;
	SCOPED(path) path =
		path_find(examination->schedule,
			  (struct path_query){ .task = found.task, .begin = found.begin, .end = found.end });
	struct delay delay = path_delay(&path);

	vec_each(leaf, path.leaves) {
		const struct path_piece *piece = &leaf->longest;

		if (piece->via != NO_SLEEPER)
			continue;
		/* Other cycles may have begun there. */
		if (piece->cause == CAUSE_UNKNOWN ||
		    ((piece->cause == CAUSE_TIMER || piece->cause == CAUSE_SLEEP) && leaf->time > found.period / 2))
			return;
		if (piece->cause == CAUSE_RUNNING) {
			work = work ?: leaf;
			running += leaf->time;
		}
	}
	if (work && running > delay.time) {
		found.cause = CAUSE_RUNNING;
		found.evidence = work->longest.evidence;
		found.culprit = found.task;
	} else if (delay.leaf && is_in_ordinary_sleep(examination, found.task, &delay.leaf->longest, found.begin)) {
		blame(&path, &delay, &found);
		if (!found.culprit && delay.leaf->longest.task != found.task)
			found.culprit = delay.leaf->longest.task;
	} else {
		return;
	}
	add_case(examination, found);
}

static void examine_wait(struct examination *examination, const struct stretch *wait, struct delay_case found)
{
	if (wait->is_woken) {
		struct delay_start start = start_of_delay(examination->schedule, wait->task, found.begin);
		struct overrun overrun;

		if (start.is_of_timer && priority_is_real_time(wait->priority) &&
		    periods_take(&examination->periods, examination->schedule, wait->task, &start, found.begin,
				 &overrun) &&
		    is_real_time_program(examination, wait))
			examine_overrun(examination, &overrun, found);
		found.begin = start.late;
	}
	if (case_duration(&found) < (priority_is_real_time(wait->priority) ? LONG_REAL_TIME_WAIT : LONG_WAIT))
		return;
	found.is_real_time = is_real_time_program(examination, wait);
	if (found.is_real_time || case_duration(&found) >= LONG_WAIT)
		explain_case(examination, wait, false, found);
}

static void examine_sleep(struct examination *examination, const struct stretch *sleep, struct delay_case found)
{
	struct clue lock;

	if (case_duration(&found) < (priority_is_real_time(sleep->priority) ? LONG_REAL_TIME_SLEEP : LONG_SLEEP))
		return;
	bool is_blocked =
		sleep->status == STATUS_UNINTERRUPTIBLE || find_awaited_lock(examination->schedule, sleep, &lock);

	found.is_real_time = is_real_time_program(examination, sleep);
	if (!found.is_real_time && !(is_blocked && case_duration(&found) >= LONG_SLEEP))
		return;
	/* The time after a timer was due is part of the wait that follows, and must not count twice. */
	if (!start_of_delay(examination->schedule, sleep->task, sleep->end).is_of_timer)
		explain_case(examination, sleep, is_blocked, found);
}

static void examine_stretch(void *context, const struct stretch *stretch)
{
	const struct examination *examination = context;
	struct delay_case found = { .kind = CASE_DELAY,
				    .cpu = stretch->cpu,
				    .begin = stretch->since.time,
				    .end = stretch->end,
				    .task = stretch->task,
				    .priority = stretch->priority };

	if (examination->query->visit_stretch)
		examination->query->visit_stretch(examination->query->context, examination->schedule, stretch);
	if (stretch->status == STATUS_RUNNABLE)
		examine_wait(context, stretch, found);
	else
		examine_sleep(context, stretch, found);
}

static void examine_interrupt(void *context, uint16_t cpu, const struct interrupt *interrupt)
{
	struct examination *examination = context;

	if (time_difference(interrupt->end, interrupt->began.time) < LONG_INTERRUPT)
		return;
	struct turn turn = schedule_turn(examination->schedule, cpu, interrupt->began.time);
	struct delay_case found = { .kind = CASE_INTERRUPT,
				    .cause = CAUSE_INTERRUPTS,
				    .cpu = cpu,
				    .begin = interrupt->began.time,
				    .end = interrupt->end,
				    .evidence = interrupt->began,
				    .task = turn.task,
				    .priority = turn.priority,
				    .name = interrupt->mostly_in };

	/* Its true end may be among events that are missing. */
	if (turn.task != TASK_UNKNOWN && turn.end >= interrupt->end &&
	    is_wanted(examination, &found, &interrupt->began, &interrupt->began))
		add_case(examination, found);
}

static void examine_sample(void *context, const struct noise_sample *sample)
{
	struct examination *examination = context;

	if (sample->source->number != examination->source || !sample->parts.count)
		return;
	const struct noise_part *part = sample->parts.at;
	struct delay_case found = { .kind = CASE_SAMPLE,
				    .cause = part->cause,
				    .cpu = sample->cpu,
				    .begin = sample->begin,
				    .end = sample->end,
				    .evidence = sample->position,
				    .task = MAX(sample->task, 0),
				    .culprit = noise_part_culprit(part),
				    .priority = NO_PRIORITY,
				    .is_real_time = true };

	if (is_wanted(examination, &found, &sample->position, &sample->position))
		add_case(examination, found);
}

/* Returns false if it was stopped. */
static bool examine_delays(struct examination *examination, const struct progress *progress)
{
	const struct event_range *events = &examination->query->events;
	struct schedule_visitor visitor = { .stretch = examine_stretch,
					    .interrupt = examine_interrupt,
					    .context = examination,
					    .is_ordered = examination->query->visit_stretch };

	if (!schedule_visit(examination->schedule, events->from.time, events->to.time, &visitor))
		return false;
	return schedule_subject(examination->schedule)->coverage->has_kind[STATE_SWITCH] ||
	       noise_samples_visit(events->trace, events->from.time,
				   MIN(events->to.time, examination->diagnosis->history->event_map->until),
				   LONG_REAL_TIME_WAIT, examine_sample, examination, progress);
}

static void examine_losses(struct examination *examination)
{
	const struct state_history *history = examination->diagnosis->history;
	const struct source_record *record = &history->sources[examination->source];
	SCOPED(loss_list) losses = loss_list_find(history->event_map->trace, history->event_map->until);

	vec_each(loss, losses.all)
		if (loss->buffer->source->number == examination->source &&
		    event_range_encloses(&examination->query->events, &loss->row))
			add_case(examination,
				 (struct delay_case){
					 .kind = CASE_LOSS,
					 .cause = CAUSE_UNKNOWN,
					 .cpu = loss->cpu,
					 .begin = CLAMP(loss->stretch.from.time, record->first_time, record->last_time),
					 .end = CLAMP(loss->stretch.to.time, record->first_time, record->last_time),
					 .evidence = loss->row,
					 .priority = NO_PRIORITY });
}

static int urgency_of(const struct delay_case *found)
{
	if (found->cause == CAUSE_PRIORITY_INVERSION && found->is_real_time)
		return 3;
	if (found->is_real_time)
		return 2;
	/* An idle CPU only adds to a finding of the wait itself. */
	return found->kind != CASE_IDLE_CPU;
}

static int worst_first(const void *left, const void *right)
{
	const struct delay_case *a = &((const struct finding *)left)->worst,
				*b = &((const struct finding *)right)->worst;

	if (urgency_of(a) != urgency_of(b))
		return urgency_of(b) - urgency_of(a);
	if (case_duration(a) != case_duration(b))
		return case_duration(a) > case_duration(b) ? -1 : 1;
	return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
				    : (a->task > b->task) - (a->task < b->task);
}

bool diagnosis_make(struct diagnosis *diagnosis, const struct state_history *history,
		    const struct diagnosis_query *query, const struct progress *progress)
{
	struct examination examination = { .diagnosis = diagnosis, .query = query };
	bool is_done = true;

	*diagnosis = (struct diagnosis){ .history = history };
	vec_each(source, history->event_map->trace->recording->sources) {
		examination.source = (uint16_t)(*source)->number;
		examination.schedule = schedule_new(history, *source, progress);
		vec_push(diagnosis->schedules, examination.schedule);
		is_done = is_done && examine_delays(&examination, progress);
		examine_losses(&examination);
		periods_free(&examination.periods);
	}
	idmap_free(&examination.finding_numbers);
	if (diagnosis->findings.count)
		qsort(diagnosis->findings.at, diagnosis->findings.count, sizeof(struct finding), worst_first);
	return is_done;
}

void diagnosis_drop_schedules(struct diagnosis *diagnosis)
{
	vec_each(schedule, diagnosis->schedules)
		schedule_free(*schedule);
	vec_free(diagnosis->schedules);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	diagnosis_drop_schedules(diagnosis);
	vec_free(diagnosis->findings);
}
