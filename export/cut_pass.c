#include "export/cut_pass.h"

#include "model/spans/span_kinds.h"
#include "model/spans/steps.h"
#include "model/state/holes.h"
#include "model/state/saved_state.h"

/* A task's sched_waking whose sched_wakeup is still to come. */
struct waking {
	bool is_left_out, is_kept;
	bool is_misleading; /* it is kept, but nothing in the cut shows that an interrupt made it */
	uint16_t cpu;
};

/* A hole that was found at the present time. It may still have to move, if a kept event of this time follows it. */
struct recent_hole {
	size_t number;
	uint16_t cpu;
	bool follows_kept; /* a kept state event of this time that concerns it came before it */
};

struct cut_replays {
	struct cut_pass *pass;
	struct replay replay;
	struct system_state *whole, part;
	bool has_kept_since_gap;
	struct hole_finder finder;
	size_t holes_inherited;

	int64_t now;	      /* the present time, rounded as the format rounds it */
	uint16_t cpu;	      /* that of the present state event */
	struct idmap touched; /* the tasks and CPUs of the kept state events at @now */
	VEC(struct recent_hole) recent;

	struct idmap woken; /* from a task to its place in @wakings */
	VEC(struct waking) wakings;
	struct idmap subjects; /* from the kind and subject of an edge to its place in @is_open */
	VEC(bool) is_open;     /* the cut has the subject's beginning, with no hole since */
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
	event_map_free(pass->event_map);
	text_free(&pass->state);
	vec_free(pass->tasks);
	vec_free(pass->holes);
}

static void cut_replays_free(struct cut_replays *replays)
{
	replay_free(&replays->replay);
	system_state_free(&replays->part);
	idmap_free(&replays->touched);
	vec_free(replays->recent);
	idmap_free(&replays->woken);
	vec_free(replays->wakings);
	idmap_free(&replays->subjects);
	vec_free(replays->is_open);
}

static int64_t rounded(const struct cut_replays *replays, int64_t time)
{
	return time_mapped((struct time_map){ .step = replays->pass->times.step }, time);
}

static void set_time(struct cut_replays *replays, int64_t time)
{
	if (rounded(replays, time) == replays->now)
		return;
	replays->now = rounded(replays, time);
	replays->recent.count = 0;
	idmap_clear(&replays->touched);
}

/*
 * Starts the part as a copy of the whole. The two are the same until the first state event is left out, so a cut by
 * time alone pays for only one.
 */
static void fork_part(struct cut_replays *replays)
{
	if (!replays->pass->hides_state_events)
		system_state_copy(&replays->part, replays->whole);
	replays->pass->hides_state_events = true;
}

static uint64_t key_of_cpu(uint16_t cpu)
{
	return UINT64_C(1) << 32 | cpu;
}

/*
 * Says whether a kept event of the present time has already concerned the hole's task or @cpu. Any kept event counts
 * for a hole that is not about a task, or whose CPU is not known.
 */
static bool is_touched(const struct cut_replays *replays, const struct hole *hole, uint16_t cpu)
{
	if (hole->kind > HOLE_WAKER || cpu == CPU_UNKNOWN)
		return replays->touched.count;
	return idmap_find(&replays->touched, (uint32_t)hole->subject) != IDMAP_ABSENT ||
	       idmap_find(&replays->touched, key_of_cpu(cpu)) != IDMAP_ABSENT;
}

/* Records a hole at the present time, and has the part take it. */
static void add_hole(void *context, struct hole hole)
{
	struct cut_replays *replays = context;

	hole.time = replays->now;
	fork_part(replays);
	system_state_take_hole(&replays->part, &hole);
	/*
	 * If nothing was kept since the last gap ended, the part has nothing more to forget, so the hole is not stored.
	 */
	if (hole.kind == HOLE_GAP_END && !replays->has_kept_since_gap)
		return;
	replays->has_kept_since_gap &= hole.kind != HOLE_GAP_END;
	if (replays->recent.count < MOST_TIED_HOLES)
		vec_push(replays->recent,
			 (struct recent_hole){ .number = replays->pass->holes.count,
					       .cpu = replays->cpu,
					       .follows_kept = is_touched(replays, &hole, replays->cpu) });
	else
		hole.is_tied = true;
	vec_push(replays->pass->holes, hole);
}

/* Says whether the order of the hole and the event could matter. If in doubt, it says that it could. */
static bool hole_concerns(const struct recent_hole *recent, const struct hole *hole, const struct state_event *event)
{
	if (hole->kind > HOLE_WAKER || recent->cpu == CPU_UNKNOWN || recent->cpu == event->cpu)
		return true;
	return hole->subject == task_id_on(event->cpu, event->actor) ||
	       (state_event_is_of_scheduler(event->kind) && (hole->subject == task_id_on(event->cpu, event->task) ||
							     hole->subject == task_id_on(event->cpu, event->other)));
}

/*
 * Applies a kept state event to the part, in the order in which the reader will.
 *
 * A stored hole has only a time, and the reader takes it after all the events of that time. That is too late for a
 * recent hole that concerns this event, so the hole moves to the time just before. If it must also follow an earlier
 * event of this time, no time is right. It is then marked as tied, and the reader takes it both before and after each
 * event of the time.
 */
static void apply_to_part(struct cut_replays *replays, const struct state_event *event)
{
	vec_each(recent, replays->recent) {
		struct hole *hole = &replays->pass->holes.at[recent->number];

		if (hole->time == replays->now && !hole->is_tied && hole_concerns(recent, hole, event)) {
			hole->is_tied = recent->follows_kept;
			hole->time -= !hole->is_tied && hole->time > INT64_MIN;
		}
	}
	system_state_apply(&replays->part, event);
	vec_each(recent, replays->recent)
		if (replays->pass->holes.at[recent->number].is_tied)
			system_state_take_hole(&replays->part, &replays->pass->holes.at[recent->number]);
}

/* Notes the CPU and the tasks of a kept state event. */
static void note_touched(struct cut_replays *replays, const struct state_event *event)
{
	idmap_add(&replays->touched, key_of_cpu(event->cpu));
	idmap_add(&replays->touched, (uint32_t)task_id_on(event->cpu, event->actor));
	if (!state_event_is_of_scheduler(event->kind))
		return;
	idmap_add(&replays->touched, (uint32_t)task_id_on(event->cpu, event->task));
	idmap_add(&replays->touched, (uint32_t)task_id_on(event->cpu, event->other));
	task_set_add(&replays->pass->mentioned, event->task);
	if (event->kind == STATE_SWITCH)
		task_set_add(&replays->pass->mentioned, event->other);
}

/* Records a hole that changes no system state. The spans and `why` look such holes up. */
static void add_lookup_hole(struct cut_replays *replays, enum hole_kind kind, int32_t subject, int64_t time)
{
	vec_push(replays->pass->holes,
		 (struct hole){ .time = rounded(replays, time), .subject = subject, .kind = kind });
}

/* If the input is itself a cut, its holes carry over. This adds those that may come before time @until. */
static void inherit_holes(struct cut_replays *replays, int64_t until)
{
	const struct coverage *coverage = replays->whole->coverage;

	for (; replays->holes_inherited < coverage->holes.count; replays->holes_inherited++) {
		const struct hole *hole = &coverage->holes.at[replays->holes_inherited];

		if (!hole_may_precede(hole, until))
			break;
		set_time(replays, hole->time);
		replays->cpu = CPU_UNKNOWN;
		if (hole->kind == HOLE_WAKER || hole->kind == HOLE_MARKER || hole->kind == HOLE_REQUEST)
			add_lookup_hole(replays, hole->kind, hole->subject, hole->time);
		else
			add_hole(replays, *hole);
	}
}

/*
 * The whole has found that a task's earlier status was not to be trusted. The cut may lack the event that shows this,
 * or end before it, so holes go where that status began.
 */
static void status_revised(void *context, const struct revision *revision)
{
	struct cut_replays *replays = context;
	struct cut_pass *pass = replays->pass;
	struct hole hole = { .time = rounded(replays, revision->since.time),
			     .subject = revision->task,
			     .kind = HOLE_STATUS };

	if (revision->status != STATUS_UNKNOWN || revision->since.time > pass->extent.to.time)
		return;
	vec_push(pass->holes, hole);
	hole.kind = HOLE_CONTEXTS;
	vec_push(pass->holes, hole);
}

/* Returns the record of the task that is woken, or NULL if the event is neither a waking nor a wakeup. */
static struct waking *waking_of(struct cut_replays *replays, const struct state_event *event)
{
	if (event->kind != STATE_WAKING && event->kind != STATE_WAKEUP)
		return NULL;
	uint32_t number = idmap_add(&replays->woken, (uint32_t)event->task);

	if (number == replays->wakings.count)
		vec_push(replays->wakings, (struct waking){ 0 });
	return &replays->wakings.at[number];
}

/* Says whether the event was in an interrupt that only its flags show, and that the cut's reader would not see. */
static bool is_in_unseen_interrupt(struct cut_replays *replays, const struct state_event *event)
{
	if (!(event->signs & (SIGN_IN_HARDIRQ | SIGN_IN_SOFTIRQ)))
		return false;
	const struct task_state *actor =
		system_state_find_task(replays->pass->hides_state_events ? &replays->part : replays->whole,
				       task_id_on(event->cpu, event->actor));

	if (!actor || !task_is_interrupted(actor))
		return true;
	size_t depth = actor->contexts.count;

	/* A timer runs in a hardirq or in a softirq, so the context around it decides. */
	if (depth > 1 && actor->contexts.at[depth - 1].exec_context == EXEC_TIMER)
		depth--;
	return (event->signs & SIGN_IN_HARDIRQ) && actor->contexts.at[depth - 1].exec_context == EXEC_SOFTIRQ;
}

/*
 * The reader names a wakeup's waker from the context of the sched_waking before it. This adds a hole at each kept
 * wakeup where that would give the wrong waker.
 */
static void follow_waking(struct cut_replays *replays, const struct state_event *event, bool is_kept)
{
	struct waking *waking = waking_of(replays, event);

	if (!waking)
		return;
	/*
	 * If the cut has no wakings at all, the reader takes the wakeup's own context. That is right unless the wakeup
	 * was queued to another CPU.
	 */
	bool lacks_waking = waking->is_left_out && (replays->pass->keeps_wakings || waking->cpu != event->cpu);
	bool is_misleading = is_kept && replays->pass->drops_flags && is_in_unseen_interrupt(replays, event);

	if (event->kind == STATE_WAKING) {
		*waking = (struct waking){
			.is_left_out = !is_kept, .is_kept = is_kept, .is_misleading = is_misleading, .cpu = event->cpu
		};
		return;
	}
	if (is_kept && (lacks_waking || (waking->is_kept ? waking->is_misleading : is_misleading)))
		add_lookup_hole(replays, HOLE_WAKER, event->task, event->position.time);
	*waking = (struct waking){ 0 };
}

/* A waking before the cut's start is left out, though its wakeup may be in the cut. */
static void follow_earlier_event(void *context, struct system_state *system, const struct state_event *event)
{
	(void)system;
	follow_waking(context, event, false);
}

/* Applies one state event within the cut's time to the whole, and to the part if it is kept, and compares the two. */
static void take_event(struct cut_replays *replays, const struct state_event *event, bool is_selected)
{
	/* A format may move a gap row or drop it, so a loss counts as left out, and holes say all that it means. */
	bool is_kept = is_selected && event->kind != STATE_LOSS;

	inherit_holes(replays, event->position.time);
	set_time(replays, event->position.time);
	replays->cpu = event->cpu;
	if (!is_kept)
		fork_part(replays);
	replays->finder.whole_epoch = replays->whole->epoch;
	replays->finder.part_epoch = replays->part.epoch;
	replay_apply(&replays->replay, event);
	replays->has_kept_since_gap |= is_kept;
	if (is_kept)
		note_touched(replays, event);
	if (is_kept && replays->pass->hides_state_events)
		apply_to_part(replays, event);
	if (replays->pass->hides_state_events)
		holes_find(&replays->finder, event, is_kept);
	follow_waking(replays, event, is_kept);
}

/*
 * Markers and block requests are paired by a key, outside the system state. If an edge is left out after the cut kept a
 * beginning for its subject, the reader might pair that beginning with the wrong end, so a hole goes there.
 */
static void take_edge(struct cut_replays *replays, const struct step *step, bool is_selected)
{
	enum hole_kind kind = step->reader->format->holes;
	uint64_t key = (uint64_t)kind << 32 | (uint32_t)step->edge.subject;
	uint32_t number = is_selected ? idmap_add(&replays->subjects, key) : idmap_find(&replays->subjects, key);

	if (number == replays->is_open.count)
		vec_push(replays->is_open, false);
	if (is_selected) {
		replays->is_open.at[number] |= step->edge.role != EDGE_ENDS;
	} else if (number != IDMAP_ABSENT && replays->is_open.at[number]) {
		replays->is_open.at[number] = false;
		add_lookup_hole(replays, kind, step->edge.subject, step->edge.position.time);
	}
}

/*
 * Says whether the pass can stop, as no later event can change what is known of the time before @end. A later event can
 * contradict a CPU's latest one, or show that a runnable task did not wait all the time that it seemed to. So every CPU
 * must be confirmed past @end, and no task may still be in a wait that began before it.
 */
static bool is_settled(struct system_state *system, const struct position *end)
{
	if (system->coverage->has_unrecorded_cpus)
		return false;
	vec_each(cpu, system->cpus)
		if (cpu->is_recorded && !position_before(end, &cpu->confirmed))
			return false;
	vec_each(task, system->tasks)
		if (task->status == STATUS_RUNNABLE && task->epoch == system->epoch && !task_is_idle(task) &&
		    position_before(&task->since, end))
			return false;
	return true;
}

static bool is_kept_side_band(const struct cut_pass *pass, const struct step *step)
{
	return !step->reader && (pass->kept_side_band >> step->event.kind & 1) &&
	       recording_stream(pass->event_map->trace->recording, step->event.position.stream)->is_side_band;
}

static bool take_steps(void *context, const struct step *steps, size_t count)
{
	struct cut_replays *replays = context;
	const struct cut_pass *pass = replays->pass;
	int64_t last_time = rounded(replays, pass->extent.to.time);
	bool is_past_end = false;

	for (const struct step *step = steps; step < steps + count; step++) {
		const struct position *position = step->reader ? &step->edge.position : &step->event.position;
		bool is_selected = (step->is_selected || is_kept_side_band(pass, step)) &&
				   position_before(position, &pass->extent.to);

		/* The cut ends only after all the events of its last time, as rounded times cannot tell them apart. */
		is_past_end = rounded(replays, position->time) > last_time;
		if (step->reader && !is_past_end)
			take_edge(replays, step, is_selected);
		else if (!step->reader && !is_past_end && step->event.source == pass->source)
			take_event(replays, &step->event, is_selected);
		else if (!step->reader)
			replay_apply(&replays->replay, &step->event);
	}
	replays->is_settled = is_past_end && is_settled(replays->whole, &pass->extent.to);
	return !replays->is_settled;
}

/* Notes a task of the state at the start, and how far back its open contexts and calls reach. */
static void note_task(struct cut_pass *pass, const struct task_state *task)
{
	vec_push(pass->tasks, task_shown_id(task));
	if (task->contexts.count)
		pass->earliest = position_min(pass->earliest, task->contexts.at[0].began);
	if (task->calls.count)
		pass->earliest = position_min(pass->earliest, task->calls.at[0].began);
}

static bool replay_to_start(struct cut_replays *replays, const struct progress *progress)
{
	struct cut_pass *pass = replays->pass;
	struct system_state *whole = replays->whole;

	replays->replay.listener = follow_earlier_event;
	replays->replay.context = replays;
	if (!replay_pass_until(&replays->replay, &pass->extent.from, progress))
		return false;
	replays->replay.listener = NULL;
	replay_pass_holes(&replays->replay, pass->extent.from.time);
	replays->holes_inherited = whole->holes_passed;
	/* A state with no tasks is not saved, as it would make a reader believe that the recording tells of tasks. */
	if (whole->tasks.count)
		system_state_save(whole, &pass->event_map->labels, pass->times, &pass->state);
	pass->earliest = pass->extent.from;
	vec_each(task, whole->tasks)
		if (system_state_renew(whole, task))
			note_task(pass, task);
	return true;
}

bool cut_pass_run(struct cut_pass *pass, const struct progress *progress)
{
	struct event_map *event_map = pass->event_map;
	SCOPED(cut_replays) replays = { .pass = pass, .replay = replay_new(event_map), .has_kept_since_gap = true };

	replays.whole = &replays.replay.systems[pass->source];
	replays.finder = (struct hole_finder){
		.part = &replays.part, .whole = replays.whole, .found = add_hole, .context = &replays
	};
	replay_start_learning(&replays.replay);
	if (!replay_to_start(&replays, progress))
		return false;
	struct step_pass steps = { .event_map = event_map,
				   .from = pass->extent.from,
				   .to = POSITION_END,
				   .has_selection = true,
				   .selection = pass->selection,
				   .take = take_steps,
				   .context = &replays };
	size_t reader_count = 0;

	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (kind->edges && kind->edges->has_holes)
			steps.readers[reader_count++] =
				edge_reader_new(event_map->trace, kind->edges, &event_map->labels);
	replays.whole->observer = (struct observer){ .status_revised = status_revised, .context = &replays };
	bool is_done = step_pass_run(&steps, progress);

	if (!replays.is_settled)
		replay_finish(&replays.replay);
	inherit_holes(&replays, position_after_time(pass->extent.to.time).time);
	for (size_t i = 0; i < reader_count; i++)
		edge_reader_free(steps.readers[i]);
	return is_done;
}
