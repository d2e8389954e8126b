#include "export/cut_pass.h"

#include "model/spans/steps.h"
#include "model/state/holes.h"
#include "model/state/saved_state.h"

/* A task's sched_waking whose sched_wakeup is still to come. */
struct waking {
	bool is_left_out, is_kept;
	bool is_misleading; /* it is kept, but not what shows that an interrupt made it */
	uint16_t cpu;
};

/* A hole of the present time, whose place among the kept events of that time may yet matter. */
struct recent_hole {
	size_t number;
	uint16_t cpu;
	bool follows_kept; /* fact that it has to do with */
};

struct cutter {
	struct cut_pass *pass;
	struct replay replay;
	struct machine_state *whole, part;
	bool has_kept_since_gap;
	struct hole_finder finder;
	size_t holes_inherited;

	int64_t now;	      /* rounded */
	uint16_t cpu;	      /* of the present fact */
	struct idmap touched; /* the tasks and CPUs of the kept facts of that time */
	VEC(struct recent_hole) recent;

	struct idmap woken; /* numbers @wakings */
	VEC(struct waking) wakings;
	struct idmap subjects; /* of halves, numbering @is_open */
	VEC(bool) is_open;     /* the cut has a beginning, with no hole since */
	bool is_settled;
};

void task_set_add(struct task_set *set, int32_t task)
{
	if (task > 0 && idmap_add(&set->numbers, (uint32_t)task) == set->ids.count)
		vec_push(set->ids, task);
}

void cut_pass_free(struct cut_pass *pass)
{
	idmap_free(&pass->mentioned.numbers);
	vec_free(pass->mentioned.ids);
	vocabulary_free(pass->vocabulary);
	text_free(&pass->state);
	vec_free(pass->tasks);
	vec_free(pass->holes);
}

static void cutter_free(struct cutter *cutter)
{
	replay_free(&cutter->replay);
	machine_free(&cutter->part);
	idmap_free(&cutter->touched);
	vec_free(cutter->recent);
	idmap_free(&cutter->woken);
	vec_free(cutter->wakings);
	idmap_free(&cutter->subjects);
	vec_free(cutter->is_open);
}

static int64_t rounded(const struct cutter *cutter, int64_t time)
{
	return time_mapped((struct time_map){ .step = cutter->pass->times.step }, time);
}

static void set_time(struct cutter *cutter, int64_t time)
{
	if (rounded(cutter, time) == cutter->now)
		return;
	cutter->now = rounded(cutter, time);
	cutter->recent.count = 0;
	idmap_clear(&cutter->touched);
}

/* Until a fact is left out, it would be the same as the whole. */
static void start_part(struct cutter *cutter)
{
	if (!cutter->pass->hides_facts)
		machine_copy(&cutter->part, cutter->whole);
	cutter->pass->hides_facts = true;
}

static uint64_t key_of_cpu(uint16_t cpu)
{
	return UINT64_C(1) << 32 | cpu;
}

static bool is_touched(const struct cutter *cutter, const struct hole *hole, uint16_t cpu)
{
	if (hole->kind > HOLE_WAKER || cpu == CPU_UNKNOWN)
		return cutter->touched.count;
	return idmap_find(&cutter->touched, (uint32_t)hole->subject) != IDMAP_ABSENT ||
	       idmap_find(&cutter->touched, key_of_cpu(cpu)) != IDMAP_ABSENT;
}

static void add_hole(void *context, struct hole hole)
{
	struct cutter *cutter = context;

	hole.time = cutter->now;
	start_part(cutter);
	machine_take_hole(&cutter->part, &hole);
	/* In a recording that is full of gaps, the part has mostly nothing left to forget. */
	if (hole.kind == HOLE_GAP_END && !cutter->has_kept_since_gap)
		return;
	cutter->has_kept_since_gap &= hole.kind != HOLE_GAP_END;
	if (cutter->recent.count < MOST_TIED_HOLES)
		vec_push(cutter->recent,
			 (struct recent_hole){ .number = cutter->pass->holes.count,
					       .cpu = cutter->cpu,
					       .follows_kept = is_touched(cutter, &hole, cutter->cpu) });
	else
		hole.is_tied = true;
	vec_push(cutter->pass->holes, hole);
}

static bool has_to_do_with(const struct recent_hole *recent, const struct hole *hole, const struct fact *fact)
{
	if (hole->kind > HOLE_WAKER || recent->cpu == CPU_UNKNOWN || recent->cpu == fact->cpu)
		return true;
	return hole->subject == task_id_on(fact->cpu, fact->actor) ||
	       (fact_is_of_scheduler(fact->kind) && (hole->subject == task_id_on(fact->cpu, fact->task) ||
						     hole->subject == task_id_on(fact->cpu, fact->other)));
}

/* A hole comes after the events of its time. One that must come before this fact is moved earlier if it can be. */
static void keep_fact(struct cutter *cutter, const struct fact *fact)
{
	vec_each(recent, cutter->recent) {
		struct hole *hole = &cutter->pass->holes.at[recent->number];

		if (hole->time == cutter->now && !hole->is_tied && has_to_do_with(recent, hole, fact)) {
			hole->is_tied = recent->follows_kept;
			hole->time -= !hole->is_tied && hole->time > INT64_MIN;
		}
	}
	machine_apply(&cutter->part, fact);
	vec_each(recent, cutter->recent)
		if (cutter->pass->holes.at[recent->number].is_tied)
			machine_take_hole(&cutter->part, &cutter->pass->holes.at[recent->number]);
}

static void note_touched(struct cutter *cutter, const struct fact *fact)
{
	idmap_add(&cutter->touched, key_of_cpu(fact->cpu));
	idmap_add(&cutter->touched, (uint32_t)task_id_on(fact->cpu, fact->actor));
	if (!fact_is_of_scheduler(fact->kind))
		return;
	idmap_add(&cutter->touched, (uint32_t)task_id_on(fact->cpu, fact->task));
	idmap_add(&cutter->touched, (uint32_t)task_id_on(fact->cpu, fact->other));
	task_set_add(&cutter->pass->mentioned, fact->task);
	if (fact->kind == FACT_SWITCH)
		task_set_add(&cutter->pass->mentioned, fact->other);
}

/* One that no machine takes, but that spans and why ask for. */
static void add_queried_hole(struct cutter *cutter, enum hole_kind kind, int32_t subject, int64_t time)
{
	vec_push(cutter->pass->holes, (struct hole){ .time = rounded(cutter, time), .subject = subject, .kind = kind });
}

/* A cut of a cut has the holes of the first too. */
static void inherit_holes(struct cutter *cutter, int64_t until)
{
	const struct coverage *coverage = cutter->whole->coverage;

	for (; cutter->holes_inherited < coverage->holes.count; cutter->holes_inherited++) {
		const struct hole *hole = &coverage->holes.at[cutter->holes_inherited];

		if (!hole_may_precede(hole, until))
			break;
		set_time(cutter, hole->time);
		cutter->cpu = CPU_UNKNOWN;
		if (hole->kind == HOLE_WAKER || hole->kind == HOLE_MARKER || hole->kind == HOLE_REQUEST)
			add_queried_hole(cutter, hole->kind, hole->subject, hole->time);
		else
			add_hole(cutter, *hole);
	}
}

/* The cut may end before the event that shows it. */
static void status_revised(void *context, const struct revision *revision)
{
	struct cutter *cutter = context;
	struct cut_pass *pass = cutter->pass;
	struct hole hole = { .time = rounded(cutter, revision->since.time),
			     .subject = revision->task,
			     .kind = HOLE_STATUS };

	if (revision->status != STATUS_UNKNOWN || revision->since.time > pass->extent.to.time)
		return;
	vec_push(pass->holes, hole);
	hole.kind = HOLE_MODES;
	vec_push(pass->holes, hole);
}

/* NULL if the fact is neither a waking nor a wakeup. */
static struct waking *waking_of(struct cutter *cutter, const struct fact *fact)
{
	if (fact->kind != FACT_WAKING && fact->kind != FACT_WAKEUP)
		return NULL;
	uint32_t number = idmap_add(&cutter->woken, (uint32_t)fact->task);

	if (number == cutter->wakings.count)
		vec_push(cutter->wakings, (struct waking){ 0 });
	return &cutter->wakings.at[number];
}

/* Do only its flags show the interrupt that the fact was in? */
static bool is_in_unseen_interrupt(struct cutter *cutter, const struct fact *fact)
{
	if (!(fact->signs & (SIGN_IN_HARDIRQ | SIGN_IN_SOFTIRQ)))
		return false;
	const struct task_state *actor = machine_find_task(cutter->pass->hides_facts ? &cutter->part : cutter->whole,
							   task_id_on(fact->cpu, fact->actor));

	if (!actor || !task_is_interrupted(actor))
		return true;
	size_t depth = actor->modes.count;

	/* A timer runs in either kind. */
	if (depth > 1 && actor->modes.at[depth - 1].mode == MODE_TIMER)
		depth--;
	return (fact->signs & SIGN_IN_HARDIRQ) && actor->modes.at[depth - 1].mode == MODE_SOFTIRQ;
}

static void follow_waking(struct cutter *cutter, const struct fact *fact, bool is_kept)
{
	struct waking *waking = waking_of(cutter, fact);

	if (!waking)
		return;
	/* With no wakings at all, a reader takes the wakeup's own context, which is right unless it was relayed. */
	bool lacks_waking = waking->is_left_out && (cutter->pass->keeps_wakings || waking->cpu != fact->cpu);
	bool is_misleading = is_kept && cutter->pass->drops_flags && is_in_unseen_interrupt(cutter, fact);

	if (fact->kind == FACT_WAKING) {
		*waking = (struct waking){
			.is_left_out = !is_kept, .is_kept = is_kept, .is_misleading = is_misleading, .cpu = fact->cpu
		};
		return;
	}
	if (is_kept && (lacks_waking || (waking->is_kept ? waking->is_misleading : is_misleading)))
		add_queried_hole(cutter, HOLE_WAKER, fact->task, fact->position.time);
	*waking = (struct waking){ 0 };
}

static void hear_earlier_fact(void *context, struct machine_state *machine, const struct fact *fact)
{
	(void)machine;
	follow_waking(context, fact, false);
}

static void take_fact(struct cutter *cutter, const struct fact *fact, bool is_picked)
{
	/* A format may move a mark or drop it, so the holes say all that it means. */
	bool is_kept = is_picked && fact->kind != FACT_LOSS;

	inherit_holes(cutter, fact->position.time);
	set_time(cutter, fact->position.time);
	cutter->cpu = fact->cpu;
	if (!is_kept)
		start_part(cutter);
	cutter->finder.whole_epoch = cutter->whole->epoch;
	cutter->finder.part_epoch = cutter->part.epoch;
	replay_apply(&cutter->replay, fact);
	cutter->has_kept_since_gap |= is_kept;
	if (is_kept)
		note_touched(cutter, fact);
	if (is_kept && cutter->pass->hides_facts)
		keep_fact(cutter, fact);
	if (cutter->pass->hides_facts)
		holes_find(&cutter->finder, fact, is_kept);
	follow_waking(cutter, fact, is_kept);
}

static void take_half(struct cutter *cutter, const struct step *step, bool is_picked)
{
	enum hole_kind kind = half_reader_holes(step->reader);
	uint64_t key = (uint64_t)kind << 32 | (uint32_t)step->half.subject;
	uint32_t number = is_picked ? idmap_add(&cutter->subjects, key) : idmap_find(&cutter->subjects, key);

	if (number == cutter->is_open.count)
		vec_push(cutter->is_open, false);
	if (is_picked) {
		cutter->is_open.at[number] |= step->half.role != HALF_ENDS;
	} else if (number != IDMAP_ABSENT && cutter->is_open.at[number]) {
		cutter->is_open.at[number] = false;
		add_queried_hole(cutter, kind, step->half.subject, step->half.position.time);
	}
}

/* A later event can contradict a CPU's latest, and show that a task has not waited all the time that it seemed to. */
static bool is_settled(struct machine_state *machine, const struct position *end)
{
	if (machine->coverage->has_unrecorded_cpus)
		return false;
	vec_each(cpu, machine->cpus)
		if (cpu->is_recorded && !position_before(end, &cpu->confirmed))
			return false;
	vec_each(task, machine->tasks)
		if (task->status == STATUS_RUNNABLE && task->epoch == machine->epoch && !task_is_idle(task) &&
		    position_before(&task->since, end))
			return false;
	return true;
}

static bool take_steps(void *context, const struct step *steps, size_t count)
{
	struct cutter *cutter = context;
	const struct cut_pass *pass = cutter->pass;
	int64_t last_time = rounded(cutter, pass->extent.to.time);
	bool is_past_end = false;

	for (const struct step *step = steps; step < steps + count; step++) {
		const struct position *position = step->reader ? &step->half.position : &step->fact.position;
		bool is_picked = step->is_picked && position_before(position, &pass->extent.to);

		/* The state at the cut's last time is that after all the events of that time. */
		is_past_end = rounded(cutter, position->time) > last_time;
		if (step->reader && !is_past_end)
			take_half(cutter, step, is_picked);
		else if (!step->reader && !is_past_end && step->fact.source == pass->source)
			take_fact(cutter, &step->fact, is_picked);
		else if (!step->reader)
			replay_apply(&cutter->replay, &step->fact);
	}
	cutter->is_settled = is_past_end && is_settled(cutter->whole, &pass->extent.to);
	return !cutter->is_settled;
}

static void note_task(struct cut_pass *pass, const struct task_state *task)
{
	vec_push(pass->tasks, task_shown_id(task));
	if (task->modes.count)
		pass->earliest = position_min(pass->earliest, task->modes.at[0].began);
	if (task->calls.count)
		pass->earliest = position_min(pass->earliest, task->calls.at[0].began);
}

static bool replay_to_start(struct cutter *cutter, const struct progress *progress)
{
	struct cut_pass *pass = cutter->pass;
	struct machine_state *whole = cutter->whole;

	cutter->replay.listener = hear_earlier_fact;
	cutter->replay.context = cutter;
	if (!replay_pass_until(&cutter->replay, &pass->extent.from, progress))
		return false;
	cutter->replay.listener = NULL;
	replay_pass_holes(&cutter->replay, pass->extent.from.time);
	cutter->holes_inherited = whole->holes_passed;
	/* With no task in it, it would only make a reader believe that the recording tells of them. */
	if (whole->tasks.count)
		machine_save(whole, &pass->vocabulary->labels, pass->times, &pass->state);
	pass->earliest = pass->extent.from;
	vec_each(task, whole->tasks)
		if (machine_renew(whole, task))
			note_task(pass, task);
	return true;
}

bool cut_pass_run(struct cut_pass *pass, const struct progress *progress)
{
	struct vocabulary *vocabulary = pass->vocabulary;
	SCOPED(cutter) cutter = { .pass = pass, .replay = replay_new(vocabulary), .has_kept_since_gap = true };

	cutter.whole = &cutter.replay.machines[pass->source];
	cutter.finder = (struct hole_finder){
		.part = &cutter.part, .whole = cutter.whole, .found = add_hole, .context = &cutter
	};
	replay_start_learning(&cutter.replay);
	if (!replay_to_start(&cutter, progress))
		return false;
	struct half_reader *requests = half_reader_new(vocabulary->trace, SPAN_BLOCK, &vocabulary->labels);
	struct half_reader *markers = half_reader_new(vocabulary->trace, SPAN_MARKER, &vocabulary->labels);
	struct step_pass steps = { .vocabulary = vocabulary,
				   .readers = { requests, markers },
				   .from = pass->extent.from,
				   .to = POSITION_END,
				   .has_picks = true,
				   .picks = pass->picks,
				   .take = take_steps,
				   .context = &cutter };

	cutter.whole->observer = (struct observer){ .status_revised = status_revised, .context = &cutter };
	bool is_done = step_pass_run(&steps, progress);

	if (!cutter.is_settled)
		replay_finish(&cutter.replay);
	inherit_holes(&cutter, position_after_time(pass->extent.to.time).time);
	half_reader_free(requests);
	half_reader_free(markers);
	return is_done;
}
