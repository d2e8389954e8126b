#include "model/why/why.h"

#include "loader/kernel/context_flags.h"
#include "model/order/merge.h"

#include "model/why/follower.h"

/* A sched_waking is nearly always the row before its sched_wakeup. */
enum { MOST_WAKEUPS_TO_LOOK_BACK = 4096 };

void why_free(struct why *why)
{
	vec_free(why->parts);
}

static struct moment moment_at(struct position position)
{
	return (struct moment){ .is_known = true, .position = position };
}

static struct place place_of(const struct context_frame *frame)
{
	return (struct place){ .label = frame->label,
			       .exec_context = frame->exec_context,
			       .is_in_softirq = frame->exec_context == EXEC_WORK && frame->is_interrupt };
}

static struct place innermost_place(const struct task_state *task)
{
	return task->contexts.count ? place_of(vec_last(task->contexts))
				    : (struct place){ .is_in_user = task->is_in_user };
}

static const struct coverage *coverage_of(const struct why *why)
{
	return state_history_coverage(why->history, why->source->number);
}

int32_t row_woken_task(const struct row *row, const struct event_rule **rule)
{
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	uint64_t task;

	*rule = rule_of(row->type, fields, &stem);
	if (!*rule || (*rule)->kind != STATE_WAKEUP || !field_integer(fields[SLOT_TASK], row->payload, &task))
		return 0;
	return (int32_t)task;
}

static struct filter *filter_for_wakeups(struct trace *trace)
{
	bool *members = NEW_ARRAY(bool, trace->recording->catalog.types.count);
	const struct field *fields[SLOT_COUNT];
	struct slice stem;

	vec_each(type, trace->recording->catalog.types) {
		const struct event_rule *rule = rule_of(*type, fields, &stem);

		members[(*type)->number] = rule && rule->kind == STATE_WAKEUP;
	}
	struct filter *filter = filter_for_types(trace, members);

	free(members);
	return filter;
}

/*
 * Moves @position back from a wakeup to its sched_waking, and returns false if there is none. The kernel may leave a
 * sched_wakeup to the task's own CPU, so only a sched_waking is sure to come from the waker.
 */
static bool move_to_waking(const struct why *why, struct selection *wakeups, struct position *position)
{
	struct trace *trace = why->history->event_map->trace;
	const struct buffer *buffer = trace_block(trace, position)->stream->buffer;
	SCOPED(merge) merge = merge_start(trace, wakeups, position_after(*position), BACKWARD, NO_DEADLINE);
	const struct event_rule *rule;
	struct row row;

	for (size_t i = 0; i < MOST_WAKEUPS_TO_LOOK_BACK && merge_next(&merge, &row) == MERGE_ROW; i++) {
		if (row.gap_row || row.stream->buffer != buffer || row_woken_task(&row, &rule) != why->task)
			continue;
		/* Where the recording has no sched_wakeup, the wakeup is the sched_waking itself. */
		if (position_same_row(&row.position, position) && rule->rank)
			return true;
		if (position_same_row(&row.position, position))
			continue;
		struct position after = position_after(row.position);

		if (!rule->is_early ||
		    coverage_has_gap(coverage_of(why), GAPS_IN_SCHEDULING, CPU_UNKNOWN, &after, position))
			return false;
		*position = row.position;
		return true;
	}
	return false;
}

static struct context_flags context_at(struct trace *trace, const struct position *position)
{
	if (position->stream == NOT_IN_RECORDING)
		return (struct context_flags){ 0 };
	SCOPED(held_row) held = trace_row(trace, position);

	return context_flags_of(held.row.type, held.row.payload);
}

/* Sets the waker's kind and place. The event's own flags tell of interrupts whose beginnings were not recorded. */
static void name_waker(struct trace *trace, const struct task_state *actor, struct waker *waker)
{
	uint8_t flags = context_at(trace, &waker->at.position).flags;
	bool is_hard = flags & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_NMI);

	waker->place = actor ? innermost_place(actor) : waker->place;
	if (actor && task_is_interrupted(actor) && !actor->may_be_interrupted) {
		struct context_flags outer = context_at(trace, &vec_last(actor->contexts)->began);
		bool is_within_another = is_hard && waker->place.exec_context != EXEC_HARDIRQ && outer.is_known &&
					 !(outer.flags & CONTEXT_IN_HARDIRQ);

		waker->kind = is_within_another ? WAKER_UNNAMED_HARDIRQ : WAKER_INTERRUPT;
	} else if (is_hard) {
		waker->kind = WAKER_UNNAMED_HARDIRQ;
	} else {
		waker->kind = flags & CONTEXT_IN_SOFTIRQ ? WAKER_UNNAMED_SOFTIRQ : WAKER_TASK;
	}
	if (waker->kind == WAKER_UNNAMED_HARDIRQ || waker->kind == WAKER_UNNAMED_SOFTIRQ)
		waker->place = (struct place){ 0 };
}

static bool has_one_context(struct trace *trace, const struct position *first, const struct position *second)
{
	SCOPED(held_row) a = trace_row(trace, first);
	SCOPED(held_row) b = trace_row(trace, second);
	uint8_t differences = context_at(trace, first).flags ^ context_at(trace, second).flags;

	return a.row.event->cpu == b.row.event->cpu && a.row.task == b.row.task &&
	       !(differences & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_SOFTIRQ));
}

/* Returns true if the event at the waker's position is sure to belong to this wakeup, and not to an earlier one. */
static bool is_this_waking(const struct why *why, bool is_waking)
{
	const struct coverage *coverage = coverage_of(why);
	const struct position *wakeup = &why->woken.position;

	if (coverage_has_hole(coverage, HOLE_WAKER, why->task, wakeup->time, wakeup->time))
		return false;
	return !is_waking || !coverage->has_unrecorded_cpus || why->left.is_known ||
	       has_one_context(why->history->event_map->trace, &why->waker.at.position, wakeup);
}

/* The kernel has a CPU carry out another's wakeup in an inter-processor interrupt, or as it leaves idle. */
static bool may_be_relayed(const struct why *why)
{
	const struct waker *waker = &why->waker;

	return waker->cpu == why->cpu &&
	       (waker->kind == WAKER_UNNAMED_HARDIRQ || (waker->kind == WAKER_TASK && !waker->task) ||
		(waker->kind == WAKER_INTERRUPT && waker->place.exec_context == EXEC_HARDIRQ));
}

static void find_waker(struct why *why, struct follower *follower)
{
	struct event_map *event_map = why->history->event_map;
	struct trace *trace = event_map->trace;
	struct filter *filter = filter_for_wakeups(trace);
	struct selection *wakeups = selection_new(trace, NULL, &(struct selection_rule){ .filter = filter });
	struct waker *waker = &why->waker;

	waker->at = why->woken;
	bool is_waking = move_to_waking(why, wakeups, &waker->at.position);
	SCOPED(held_row) held = trace_row(trace, &waker->at.position);
	const struct event_rule *rule;

	selection_free(wakeups);
	filter_free(filter);
	waker->task = held.row.task;
	waker->cpu = held.row.event->cpu;
	follower_seek(follower, &waker->at.position);
	struct system_state *system = follower_system(follower);
	bool is_placed = waker->task >= 0 && waker->cpu < system->cpus.count;
	const struct task_state *actor =
		is_placed ? system_state_task(system, task_id_on(waker->cpu, waker->task)) : NULL;

	name_waker(trace, actor, waker);
	waker->may_be_relayed = !is_waking && may_be_relayed(why);
	bool may_be_bystander = actor && actor->may_be_interrupted && !held.row.type->flags;
	/* The idle task wakes nobody by itself. And if the recording has sched_waking, this wakeup's is missing. */
	bool is_only_relay =
		waker->may_be_relayed && (waker->kind == WAKER_TASK || event_map_has_wakings(event_map, why->source));

	if (!row_woken_task(&held.row, &rule) || !is_this_waking(why, is_waking) || may_be_bystander || is_only_relay)
		*waker = (struct waker){ .may_be_relayed = waker->may_be_relayed };
}

/*
 * This shares out the time for which the task is runnable among the holders of its CPU. After each state event it looks
 * at who holds the CPU, and when that has changed, it adds the turn that has ended to the last holder's part.
 */
struct turn_tracker {
	struct why *why;
	struct follower *follower;
	uint16_t fixed_cpu; /* CPU_UNKNOWN to follow the task's own */
	struct string_table holders;
	struct holder holder;
	struct position since;
};

static void find_holder(const struct system_state *system, uint16_t cpu, struct holder *holder)
{
	uint32_t slot = cpu < system->cpus.count ? system->cpus.at[cpu].running : NO_SLOT;
	bool is_known = slot != NO_SLOT && !system->tasks.at[slot].may_be_interrupted;
	const struct task_state *task = is_known ? &system->tasks.at[slot] : NULL;
	struct place place = task ? innermost_place(task) : (struct place){ 0 };
	bool is_task = task && !task_is_interrupted(task);

	/* Holders are compared as bytes, so the padding must be zeroed too. */
	memset(holder, 0, sizeof(*holder));
	holder->task = is_task ? task_shown_id(task) : TASK_UNKNOWN;
	holder->priority = (int16_t)(holder->task > 0 && task ? task->priority : NO_PRIORITY);
	holder->cpu = cpu;
	holder->place.label = place.label;
	holder->place.exec_context = place.exec_context;
	holder->place.is_in_user = place.is_in_user;
	holder->place.is_in_softirq = place.is_in_softirq;
}

static struct slice holder_bytes(const struct holder *holder)
{
	return (struct slice){ (const char *)holder, sizeof(*holder) };
}

static bool holder_is_known(const struct holder *holder)
{
	return holder->task != TASK_UNKNOWN || holder->place.label;
}

static void end_turn(struct turn_tracker *tracker, const struct position *end)
{
	struct why *why = tracker->why;
	int64_t time = time_difference(end->time, tracker->since.time);
	bool may_lack_interrupts =
		tracker->holder.cpu != CPU_UNKNOWN &&
		coverage_has_gap(coverage_of(why), LOST_CONTEXTS, tracker->holder.cpu, &tracker->since, end);

	if (may_lack_interrupts) {
		find_holder(follower_system(tracker->follower), CPU_UNKNOWN, &tracker->holder);
		why->lacks_holders = true;
	}
	if (time > 0) {
		uint32_t number = string_table_add(&tracker->holders, holder_bytes(&tracker->holder));

		if (number == why->parts.count)
			vec_push(why->parts, (struct wait_part){ .holder = tracker->holder });
		struct wait_part *part = &why->parts.at[number];

		why->lacks_holders |= coverage_of(why)->is_cut_described && !holder_is_known(&tracker->holder);
		part->time += time;
		part->longest = time > part->longest_time ? tracker->since : part->longest;
		part->longest_time = MAX(part->longest_time, time);
	}
	tracker->since = *end;
}

static void track_holder(void *context, struct system_state *system, const struct state_event *event)
{
	struct turn_tracker *tracker = context;
	struct why *why = tracker->why;
	const struct task_state *task = follower_task(tracker->follower);
	struct holder holder;

	if (task->status != STATUS_RUNNABLE)
		return;
	why->cpu = tracker->fixed_cpu == CPU_UNKNOWN ? task->cpu : tracker->fixed_cpu;
	why->priority = task->priority;
	find_holder(system, why->cpu, &holder);
	if (!slice_equal(holder_bytes(&holder), holder_bytes(&tracker->holder))) {
		end_turn(tracker, &event->position);
		memcpy(&tracker->holder, &holder, sizeof(holder));
	}
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

/* Returns 0 for two parts of one holder: a task at one priority, or an interrupt, on one CPU. */
static int holder_compare(const struct holder *a, const struct holder *b)
{
	int order = compare_numbers(a->task, b->task);

	order = order ? order : compare_numbers(a->cpu, b->cpu);
	order = order ? order : compare_numbers(a->priority, b->priority);
	if (order || a->task != TASK_UNKNOWN)
		return order;
	return a->place.exec_context != b->place.exec_context ? a->place.exec_context - b->place.exec_context
							      : compare_numbers(a->place.label, b->place.label);
}

static int by_holder(const void *left, const void *right)
{
	const struct wait_part *a = left, *b = right;
	int order = compare_numbers(b->holder_time, a->holder_time);

	order = order ? order : holder_compare(&a->holder, &b->holder);
	return order ? order : compare_numbers(b->time, a->time);
}

/*
 * Sorts the parts by their holder's whole time. The first sort only brings each holder's parts together, to sum them.
 */
static void rank_parts(struct why *why)
{
	struct wait_part *parts = why->parts.at;

	if (!parts)
		return;
	qsort(parts, why->parts.count, sizeof(*parts), by_holder);
	for (size_t first = 0, end = 0; first < why->parts.count;) {
		int64_t time = 0;

		while (end < why->parts.count && !holder_compare(&parts[first].holder, &parts[end].holder))
			time += parts[end++].time;
		while (first < end)
			parts[first++].holder_time = time;
	}
	qsort(parts, why->parts.count, sizeof(*parts), by_holder);
}

/* Returns the position of the state event that the follower has just halted after. */
static struct position last_event(const struct follower *follower)
{
	struct position position = follower->replay.position;

	position.row--;
	return position;
}

static void note_end(struct why *why, const struct follower *follower, const struct task_state *task)
{
	if (task && task->status == STATUS_RUNNING)
		why->ran = moment_at(task->since);
	else if (task)
		why->lost_track = moment_at(last_event(follower));
}

/* Fills in the parts of the wait. The follower must be just after @start. Returns the CPU that the task ran on. */
static uint16_t share_out_wait(struct why *why, struct follower *follower, struct position start, uint16_t fixed_cpu)
{
	const struct source_record *record = &why->history->sources[follower->source];
	const struct task_state *task = follower_task(follower);
	struct system_state *system = follower_system(follower);
	struct turn_tracker tracker = { .why = why, .follower = follower, .fixed_cpu = fixed_cpu, .since = start };

	why->runnable = moment_at(start);
	why->cpu = fixed_cpu == CPU_UNKNOWN ? task->cpu : fixed_cpu;
	why->priority = task->priority;
	why->parts.count = 0;
	why->lacks_holders = false;
	/* The wait began before a cut, which knows since when the task has waited, but not behind whom. */
	if (start.stream == NOT_IN_RECORDING) {
		struct position first = position_of_absent_event(MAX(record->first_time, start.time));

		find_holder(system, CPU_UNKNOWN, &tracker.holder);
		end_turn(&tracker, &first);
		why->lacks_holders = why->parts.count;
	}
	find_holder(system, why->cpu, &tracker.holder);
	follower->listener = track_holder;
	follower->context = &tracker;
	task = follower_next(follower, &POSITION_END);
	follower->listener = NULL;
	follower->context = NULL;
	note_end(why, follower, task);
	struct position end =
		task ? last_event(follower) : position_at_time(MAX(record->last_time, tracker.since.time));

	end_turn(&tracker, &end);
	string_table_free(&tracker.holders);
	why->wait = time_difference(end.time, start.time);
	return task && why->ran.is_known ? task->cpu : why->cpu;
}

static void explain_runnable(struct why *why, struct follower *follower, struct position start)
{
	const struct coverage *coverage = coverage_of(why);
	struct position after = start.stream == NOT_IN_RECORDING ? POSITION_START : position_after(start);

	follower_seek(follower, &after);
	uint16_t cpu = share_out_wait(why, follower, start, CPU_UNKNOWN);

	/*
	 * The task ran on another CPU, because its wakeup named none or came before the CPU was chosen. So the wait is
	 * shared out again, for the right CPU. That is not done in a cut that has migrations, as one may have been left
	 * out.
	 */
	if (cpu != why->cpu && (why->cpu == CPU_UNKNOWN || coverage->wakes_early) &&
	    !(coverage->is_cut_described && coverage->has_kind[STATE_MIGRATION])) {
		follower_seek(follower, &after);
		share_out_wait(why, follower, start, cpu);
	}
	why->has_moved_unseen = cpu != why->cpu && why->cpu != CPU_UNKNOWN;
	why->cpu = cpu;
	if (why->has_moved_unseen)
		why->parts.count = 0;
	rank_parts(why);
}

static void note_leaving(struct why *why, const struct task_state *task)
{
	why->left_earlier = task->was_found_asleep;
	why->left = moment_at(task->since);
	why->left_as = task->status;
	why->prev_state = task->prev_state;
	why->left_in = innermost_place(task);
	why->priority = task->priority;
	if (task->calls.count)
		why->left_calling = place_of(vec_last(task->calls));
}

static void explain_sleep(struct why *why, struct follower *follower)
{
	note_leaving(why, follower_task(follower));
	const struct task_state *task = follower_next(follower, &POSITION_END);

	if (task && task->has_wakeup)
		why->woken = moment_at(task->wakeup);
	else
		note_end(why, follower, task);
}

static void explain_wait(struct why *why, struct follower *follower, const struct task_state *task)
{
	struct position since = task->since;

	if (task->has_wakeup)
		why->woken = moment_at(task->wakeup);
	if (!task_is_woken(task))
		note_leaving(why, task);
	else if (since.stream != NOT_IN_RECORDING && status_is_asleep(follower_seek(follower, &since)->status))
		note_leaving(why, follower_task(follower));
}

/* Returns the first gap between the two positions, or NULL if there is none. */
static const struct gap *first_gap(const struct why *why, const struct position *from, const struct position *to)
{
	const struct gap *first = NULL;

	for (unsigned kinds = GAPS_IN_SCHEDULING; kinds; kinds &= kinds - 1) {
		const struct gap *gap = gap_set_find(gaps_of_kind(&coverage_of(why)->any_cpu, kinds), from);

		if (gap && gap_overlaps(gap, from, to) && (!first || position_before(&gap->from, &first->from)))
			first = gap;
	}
	return first;
}

/*
 * Forgets the moments that a gap separates from @anchor. The task may have run in the gap, so they could belong to
 * another wait.
 */
static void stop_at_gaps(struct why *why, const struct position *anchor)
{
	struct moment *const moments[] = { &why->left, &why->woken, &why->runnable, &why->ran };
	const struct moment *end = why->ran.is_known ? &why->ran : &why->lost_track;
	const struct gap *ahead = first_gap(why, anchor, end->is_known ? &end->position : &POSITION_END);

	for (size_t i = 0; i < COUNT_OF(moments); i++) {
		const struct position *position = &moments[i]->position;
		struct position after = position_after(*position);
		bool is_earlier = position_before(position, anchor) || position->stream == NOT_IN_RECORDING;

		if (is_earlier ? first_gap(why, &after, anchor) : first_gap(why, anchor, position))
			moments[i]->is_known = false;
	}
	if (ahead)
		why->lost_track = moment_at(position_of_absent_event(MAX(ahead->from.time, anchor->time)));
	if (why->lost_track.is_known || !why->runnable.is_known) {
		why->parts.count = 0;
		why->has_moved_unseen = false;
	}
}

/*
 * Finds the moments of the wait, starting from the task's state when it was asked about. A running task is first taken
 * back to just before its switch in. From a sleep the follower goes forward to the wakeup, and from a runnable state it
 * goes back to the sleep. Then the runnable time is replayed, and the waker is looked up.
 */
static void explain(struct why *why, struct follower *follower, const struct task_state *task)
{
	struct position anchor = why->asked;

	if (task->status == STATUS_RUNNING && task->since.stream != NOT_IN_RECORDING) {
		anchor = task->since;
		task = follower_seek(follower, &anchor);
	}
	if (status_is_asleep(task->status))
		explain_sleep(why, follower);
	else if (task->status == STATUS_RUNNABLE)
		explain_wait(why, follower, task);
	else
		return;
	if (why->woken.is_known || why->left_as == STATUS_RUNNABLE)
		explain_runnable(why, follower, why->woken.is_known ? why->woken.position : why->left.position);
	stop_at_gaps(why, &anchor);
	if (why->woken.is_known && why->woken.position.stream != NOT_IN_RECORDING)
		find_waker(why, follower);
}

struct why why_at(const struct inquiry *inquiry, const struct source *source, int32_t task,
		  const struct position *position)
{
	struct why why = { .history = inquiry->history,
			   .source = source,
			   .task = task,
			   .asked = *position,
			   .priority = NO_PRIORITY,
			   .cpu = CPU_UNKNOWN };
	SCOPED(follower) follower = { .history = inquiry->history,
				      .source = (uint16_t)source->number,
				      .id = task,
				      .progress = inquiry->progress };

	if (task <= 0)
		return why;
	const struct task_state *state = follower_seek(&follower, position);

	if (state->status == STATUS_RUNNING)
		why.is_in_gap = coverage_has_gap(coverage_of(&why), GAPS_IN_RUNNING, state->cpu, position, position);
	else if (state->status != STATUS_DEAD)
		why.is_in_gap = first_gap(&why, position, position);
	if (why.is_in_gap)
		return why;
	why.status = state->status;
	explain(&why, &follower, state);
	return why;
}

/*
 * Returns the task's last wakeup before @position. The index knows which blocks mention a task, so few are decoded
 * however far back that is.
 */
static struct moment find_wakeup_before(struct trace *trace, const struct source *source, int32_t task,
					const struct position *position)
{
	SCOPED(text) text = { 0 };

	text_printf(&text, "TASK == %d && PID != %d", task, task);
	struct filter *filters[] = { filter_for_wakeups(trace),
				     filter_parse(trace, text_slice(&text), &(struct error){ 0 }) };
	struct selection *wakeups = selection_new(trace, NULL, &(struct selection_rule){ .filter = filters[0] });
	struct selection *own = selection_new(trace, wakeups, &(struct selection_rule){ .filter = filters[1] });
	struct merge merge = merge_start(trace, own, *position, BACKWARD, NO_DEADLINE);
	struct moment found = { 0 };
	struct row row;
	const struct event_rule *rule;

	while (!found.is_known && merge_next(&merge, &row) == MERGE_ROW && !row.gap_row)
		if (row.stream->source == source && row_woken_task(&row, &rule) == task)
			found = moment_at(row.position);
	merge_free(&merge);
	selection_free(own);
	selection_free(wakeups);
	filter_free(filters[0]);
	filter_free(filters[1]);
	return found;
}

struct why why_woken(const struct inquiry *inquiry, const struct source *source, int32_t task,
		     const struct position *position)
{
	struct why last = why_at(inquiry, source, task, position);

	if (last.status != STATUS_RUNNING || last.woken.is_known || last.left_as != STATUS_RUNNABLE ||
	    last.left.position.stream == NOT_IN_RECORDING)
		return last;
	struct moment wakeup =
		find_wakeup_before(inquiry->history->event_map->trace, source, task, &last.left.position);

	if (!wakeup.is_known)
		return last;
	wakeup.position = position_after(wakeup.position);
	struct why earlier = why_at(inquiry, source, task, &wakeup.position);

	/* A cut may have left out a later wakeup. */
	if (!earlier.woken.is_known || first_gap(&last, &wakeup.position, position) ||
	    coverage_has_hole(coverage_of(&last), HOLE_STATUS, task, wakeup.position.time, position->time)) {
		why_free(&earlier);
		return last;
	}
	why_free(&last);
	earlier.asked = *position;
	earlier.status = STATUS_RUNNING;
	earlier.skips_preemptions = true;
	return earlier;
}

bool why_is_settled(const struct why *why)
{
	const struct moment *end = why->ran.is_known ? &why->ran : &why->lost_track;
	bool is_open = !end->is_known && (why->status == STATUS_RUNNABLE || status_is_asleep(why->status));

	if (state_history_is_whole(why->history))
		return true;
	return !is_open && state_history_has_settled(
				   why->history, MAX(why->asked.time, end->is_known ? end->position.time : INT64_MIN));
}
