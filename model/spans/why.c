#include "model/spans/why.h"

#include "loader/event/context_flags.h"
#include "model/merge.h"
#include "model/spans/by_state.h"
#include "model/spans/follower.h"

/* A sched_waking is nearly always the row before its sched_wakeup. */
enum { MOST_WAKEUPS_TO_LOOK_BACK = 4096 };

void why_free(struct why *why)
{
	vec_free(why->parts);
}

static struct moment moment_at(struct position position)
{
	return (struct moment){ true, position };
}

static struct place place_of(const struct activity *activity)
{
	return (struct place){ activity->label, activity->mode };
}

static struct place innermost_place(const struct task_state *task)
{
	return task->modes.stack.count ? place_of(vec_last(task->modes.stack))
				       : (struct place){ .is_in_user = task->is_in_user };
}

/* The task that a row wakes, by any of the events that tell of that, heeded or not. 0 if it is no such row. */
static int32_t woken_task(const struct row *row, bool *is_waking)
{
	const struct field *fields[SLOT_COUNT];
	struct span stem;
	const struct term *term = term_of(row->type, fields, &stem);
	uint64_t task;

	if (!term || term->kind != FACT_WAKEUP || !field_integer(fields[SLOT_TASK], row->payload, &task))
		return 0;
	*is_waking = term->rank != 0;
	return (int32_t)task;
}

static struct filter *filter_for_wakeups(struct trace *trace)
{
	bool *members = NEW_ARRAY(bool, trace->recording->catalog.types.count);
	const struct field *fields[SLOT_COUNT];
	struct span stem;

	vec_each(type, trace->recording->catalog.types) {
		const struct term *term = term_of(*type, fields, &stem);

		members[(*type)->number] = term && term->kind == FACT_WAKEUP;
	}
	struct filter *filter = filter_for_types(trace, members);

	free(members);
	return filter;
}

/* The kernel may leave a sched_wakeup to the task's own CPU, so only a sched_waking is sure to be the waker's. */
static bool find_waking(const struct why *why, struct selection *wakeups, struct position *position)
{
	struct trace *trace = why->chronicle->vocabulary->trace;
	const struct buffer *buffer = trace_block(trace, position)->stream->buffer;
	SCOPED(merge) merge = merge_start(trace, wakeups, position_after(*position), BACKWARD, NO_DEADLINE);
	bool is_waking = false;
	struct row row;

	for (size_t i = 0; i < MOST_WAKEUPS_TO_LOOK_BACK && merge_next(&merge, &row) == MERGE_ROW && !row.mark; i++) {
		if (row.stream->buffer != buffer || woken_task(&row, &is_waking) != why->task || (!i && !is_waking))
			continue;
		/* A sched_wakeup_new counts as one, but not for a later wakeup. */
		is_waking &= !i || !vocabulary_term(why->chronicle->vocabulary, row.type);
		*position = is_waking ? row.position : *position;
		return is_waking;
	}
	return false;
}

static struct context_flags context_at(struct trace *trace, const struct position *position)
{
	if (position->stream == BEFORE_THE_CUT)
		return (struct context_flags){ 0 };
	SCOPED(held_row) held = trace_row(trace, position);

	return context_flags_of(held.row.type, held.row.payload);
}

/* The event's own flags tell of interrupts whose beginnings were not recorded. */
static void name_waker(struct trace *trace, const struct task_state *actor, struct waker *waker)
{
	uint8_t flags = context_at(trace, &waker->at.position).flags;
	bool is_hard = flags & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_NMI);

	waker->place = actor ? innermost_place(actor) : waker->place;
	if (actor && task_is_interrupted(actor)) {
		struct context_flags outer = context_at(trace, &vec_last(actor->modes.stack)->began);
		bool is_within_another = is_hard && waker->place.mode != MODE_HARDIRQ && outer.is_known &&
					 !(outer.flags & CONTEXT_IN_HARDIRQ);

		waker->kind = is_within_another ? WAKER_UNNAMED_HARDIRQ : WAKER_INTERRUPT;
	} else {
		waker->kind = is_hard			   ? WAKER_UNNAMED_HARDIRQ
			      : flags & CONTEXT_IN_SOFTIRQ ? WAKER_UNNAMED_SOFTIRQ
							   : WAKER_TASK;
	}
	if (waker->kind == WAKER_UNNAMED_HARDIRQ || waker->kind == WAKER_UNNAMED_SOFTIRQ)
		waker->place = (struct place){ 0 };
}

static void find_waker(struct why *why, struct follower *follower)
{
	struct trace *trace = why->chronicle->vocabulary->trace;
	struct filter *filter = filter_for_wakeups(trace);
	struct selection *wakeups = selection_new(trace, NULL, &(struct selection_rule){ filter });
	struct waker *waker = &why->waker;

	waker->at = why->woken;
	bool is_certain = find_waking(why, wakeups, &waker->at.position);
	SCOPED(held_row) held = trace_row(trace, &waker->at.position);

	selection_free(wakeups);
	filter_free(filter);
	waker->task = held.row.task;
	waker->cpu = held.row.event->cpu;
	follower_seek(follower, &waker->at.position);
	struct machine_state *machine = follower_machine(follower);
	bool is_placed = waker->task >= 0 && waker->cpu < machine->cpus.count;

	name_waker(trace, is_placed ? machine_task(machine, task_id_on(waker->cpu, waker->task)) : NULL, waker);
	waker->may_be_relayed = !is_certain && waker->cpu == why->cpu &&
				(waker->kind == WAKER_UNNAMED_HARDIRQ || (waker->kind == WAKER_TASK && !waker->task) ||
				 (waker->kind == WAKER_INTERRUPT && waker->place.mode == MODE_HARDIRQ));
}

/* Shares out the time for which the task is runnable. */
struct timekeeper {
	struct why *why;
	struct follower *follower;
	uint16_t fixed_cpu; /* CPU_UNKNOWN to follow the task's own */
	struct string_table holders;
	struct holder holder;
	struct position since;
	bool went_idle;
};

static void find_holder(const struct machine_state *machine, uint16_t cpu, struct holder *holder)
{
	uint32_t slot = cpu < machine->cpus.count ? machine->cpus.at[cpu].running : NO_SLOT;
	const struct task_state *task = slot == NO_SLOT ? NULL : &machine->tasks.at[slot];
	struct place place = task ? innermost_place(task) : (struct place){ 0 };
	bool is_task = task && !task_is_interrupted(task);

	/* Holders are compared as bytes, padding and all. */
	memset(holder, 0, sizeof(*holder));
	holder->task = is_task ? task_shown_id(task) : TASK_UNKNOWN;
	holder->priority = (int16_t)(holder->task > 0 && task ? task->priority : NO_PRIORITY);
	holder->cpu = cpu;
	holder->place.label = place.label;
	holder->place.mode = place.mode;
	holder->place.is_in_user = place.is_in_user;
}

static struct span holder_bytes(const struct holder *holder)
{
	return (struct span){ (const char *)holder, sizeof(*holder) };
}

static void end_turn(struct timekeeper *keeper, const struct position *end)
{
	struct why *why = keeper->why;
	int64_t time = time_difference(end->time, keeper->since.time);

	if (time > 0) {
		uint32_t number = string_table_add(&keeper->holders, holder_bytes(&keeper->holder));

		if (number == why->parts.count)
			vec_push(why->parts, (struct wait_part){ keeper->holder });
		struct wait_part *part = &why->parts.at[number];

		part->time += time;
		part->longest = time > part->longest_time ? keeper->since : part->longest;
		part->longest_time = MAX(part->longest_time, time);
	}
	keeper->since = *end;
}

static void forget_turns(struct timekeeper *keeper)
{
	string_table_free(&keeper->holders);
	keeper->holders = (struct string_table){ 0 };
	keeper->why->parts.count = 0;
}

static void keep_time(void *context, struct machine_state *machine, const struct fact *fact)
{
	struct timekeeper *keeper = context;
	struct why *why = keeper->why;
	const struct task_state *task = follower_task(keeper->follower);
	struct holder holder;

	if (task->status != STATUS_RUNNABLE)
		return;
	/* It was preempted on its way to sleep. From here on, its wait is that of a wakeup. */
	if (fact->kind == FACT_WAKEUP && fact->task == why->task && !why->woken.is_known &&
	    position_before(&fact->position, &why->asked)) {
		forget_turns(keeper);
		why->woken = why->runnable = moment_at(fact->position);
		keeper->since = fact->position;
	}
	why->cpu = keeper->fixed_cpu == CPU_UNKNOWN ? task->cpu : keeper->fixed_cpu;
	why->priority = task->priority;
	keeper->went_idle |= fact->kind == FACT_SWITCH && !fact->other && fact->cpu == why->cpu;
	find_holder(machine, why->cpu, &holder);
	if (!span_equal(holder_bytes(&holder), holder_bytes(&keeper->holder))) {
		end_turn(keeper, &fact->position);
		memcpy(&keeper->holder, &holder, sizeof(holder));
	}
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int by_holder(const void *left, const void *right)
{
	const struct wait_part *a = left, *b = right;
	int order = compare_numbers(b->holder_time, a->holder_time);

	order = order ? order : holder_compare(&a->holder, &b->holder);
	return order ? order : compare_numbers(b->time, a->time);
}

int holder_compare(const struct holder *a, const struct holder *b)
{
	int order = compare_numbers(a->task, b->task);

	order = order ? order : compare_numbers(a->cpu, b->cpu);
	order = order ? order : compare_numbers(a->priority, b->priority);
	if (order || a->task != TASK_UNKNOWN)
		return order;
	return a->place.mode != b->place.mode ? a->place.mode - b->place.mode
					      : compare_numbers(a->place.label, b->place.label);
}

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

/* The fact that the follower has just halted after. */
static struct position last_fact(const struct follower *follower)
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
		why->lost_track = moment_at(last_fact(follower));
}

/* From where the follower is, at which the task has just become runnable. Returns the CPU that it ran on. */
static uint16_t share_out_wait(struct why *why, struct follower *follower, uint16_t fixed_cpu)
{
	const struct task_state *task = follower_task(follower);
	struct machine_state *machine = follower_machine(follower);
	struct timekeeper keeper = { why, follower, fixed_cpu, .since = task->since };
	struct position start = task->since;

	why->runnable = moment_at(start);
	why->cpu = fixed_cpu == CPU_UNKNOWN ? task->cpu : fixed_cpu;
	why->priority = task->priority;
	why->parts.count = 0;
	why->is_in_doubt = stretch_is_in_doubt(why->chronicle, machine, follower->source, &start, &start);
	find_holder(machine, why->cpu, &keeper.holder);
	follower->listener = keep_time;
	follower->context = &keeper;
	task = follower_next(follower, &POSITION_END);
	follower->listener = NULL;
	follower->context = NULL;
	note_end(why, follower, task);
	struct position end =
		task ? last_fact(follower)
		     : position_at_time(MAX(why->chronicle->sources[follower->source].last_time, keeper.since.time));
	uint16_t cpu = task && why->ran.is_known ? task->cpu : why->cpu;

	end_turn(&keeper, &end);
	string_table_free(&keeper.holders);
	why->wait = time_difference(end.time, why->runnable.position.time);
	why->is_in_doubt |=
		stretch_is_in_doubt(why->chronicle, machine, follower->source, &why->runnable.position, &end) ||
		wait_has_strayed(machine, why->cpu, cpu, keeper.went_idle);
	return cpu;
}

static void explain_runnable(struct why *why, struct follower *follower, struct position since)
{
	struct position start = since.stream == BEFORE_THE_CUT ? POSITION_START : position_after(since);
	struct moment woken = why->woken;

	follower_seek(follower, &start);
	uint16_t cpu = share_out_wait(why, follower, CPU_UNKNOWN);

	/* Nothing tells when it came to the CPU that it ran on, which is still the best one to look at. */
	if (cpu != why->cpu) {
		bool was_in_doubt = why->is_in_doubt;

		why->has_moved_unseen = why->cpu != CPU_UNKNOWN && !follower_machine(follower)->coverage->wakes_early;
		why->woken = woken;
		follower_seek(follower, &start);
		share_out_wait(why, follower, cpu);
		why->is_in_doubt |= was_in_doubt;
	}
	if (why->lost_track.is_known)
		why->parts.count = 0;
	rank_parts(why);
}

static void note_leaving(struct why *why, const struct task_state *task)
{
	why->left_earlier = task_was_found_asleep(why->chronicle->vocabulary, task);
	why->left = moment_at(task->since);
	why->left_as = task->status;
	why->letters = task->letters;
	why->left_in = innermost_place(task);
	why->priority = task->priority;
	if (task->calls.stack.count)
		why->left_calling = place_of(vec_last(task->calls.stack));
}

static bool is_asleep(const struct task_state *task)
{
	return task->status == STATUS_SLEEPING || task->status == STATUS_UNINTERRUPTIBLE;
}

static void explain_sleep(struct why *why, struct follower *follower)
{
	note_leaving(why, follower_task(follower));
	const struct task_state *task = follower_next(follower, &POSITION_END);

	if (task && task->status == STATUS_RUNNABLE && task->is_woken)
		why->woken = moment_at(task->since);
	else
		note_end(why, follower, task);
}

static void explain(struct why *why, struct follower *follower, const struct task_state *task)
{
	struct position since = task->since;

	if (task->status == STATUS_RUNNING && since.stream != BEFORE_THE_CUT) {
		task = follower_seek(follower, &since);
		since = task->since;
	}
	if (is_asleep(task)) {
		explain_sleep(why, follower);
	} else if (task->status == STATUS_RUNNABLE && task->is_woken) {
		why->woken = moment_at(since);
		if (since.stream != BEFORE_THE_CUT && is_asleep(follower_seek(follower, &since)))
			note_leaving(why, follower_task(follower));
	} else if (task->status == STATUS_RUNNABLE) {
		note_leaving(why, task);
	}
	if (why->woken.is_known || why->left_as == STATUS_RUNNABLE)
		explain_runnable(why, follower, why->woken.is_known ? why->woken.position : since);
	if (why->woken.is_known && why->woken.position.stream != BEFORE_THE_CUT)
		find_waker(why, follower);
	struct position end = why->woken.is_known ? why->woken.position
			      : why->ran.is_known ? why->ran.position
						  : POSITION_END;

	why->is_sleep_in_doubt = why->left.is_known && why->left_as != STATUS_RUNNABLE &&
				 stretch_is_in_doubt(why->chronicle, NULL, follower->source, &why->left.position, &end);
}

struct why why_at(const struct inquiry *inquiry, const struct source *source, int32_t task,
		  const struct position *position)
{
	const struct chronicle *chronicle = inquiry->chronicle;
	struct why why = { chronicle, source, task, *position, .priority = NO_PRIORITY, .cpu = CPU_UNKNOWN };
	SCOPED(follower) follower = { chronicle, (uint16_t)source->number, task, inquiry->progress };

	if (task <= 0)
		return why;
	const struct task_state *state = follower_seek(&follower, position);

	why.status = state->status;
	if (state->status == STATUS_RUNNING && chronicle_is_in_gap(chronicle, source->number, state->cpu, position))
		why.status = STATUS_UNKNOWN;
	else
		explain(&why, &follower, state);
	return why;
}

/* The index knows which blocks mention a task, so that few are decoded however far back it is. */
static struct moment find_wakeup_before(struct trace *trace, const struct source *source, int32_t task,
					const struct position *position)
{
	SCOPED(text) text = { 0 };

	text_printf(&text, "TASK == %d && PID != %d", task, task);
	struct filter *filters[] = { filter_for_wakeups(trace),
				     filter_parse(trace, text_span(&text), &(struct error){ 0 }) };
	struct selection *wakeups = selection_new(trace, NULL, &(struct selection_rule){ filters[0] });
	struct selection *own = selection_new(trace, wakeups, &(struct selection_rule){ filters[1] });
	struct merge merge = merge_start(trace, own, *position, BACKWARD, NO_DEADLINE);
	struct moment found = { 0 };
	struct row row;
	bool is_waking;

	while (!found.is_known && merge_next(&merge, &row) == MERGE_ROW && !row.mark)
		if (row.stream->source == source && woken_task(&row, &is_waking) == task)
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
	    last.left.position.stream == BEFORE_THE_CUT)
		return last;
	struct moment wakeup =
		find_wakeup_before(inquiry->chronicle->vocabulary->trace, source, task, &last.left.position);

	if (!wakeup.is_known)
		return last;
	wakeup.position = position_after(wakeup.position);
	struct why earlier = why_at(inquiry, source, task, &wakeup.position);

	if (!earlier.woken.is_known) {
		why_free(&earlier);
		return last;
	}
	why_free(&last);
	earlier.asked = *position;
	earlier.status = STATUS_RUNNING;
	earlier.skips_preemptions = true;
	return earlier;
}

/* Returns where its longest time off the CPU is to be asked about, if it has any. */
static struct moment share_out_span(const struct inquiry *inquiry, const struct pair *span, int64_t times[STATUS_COUNT])
{
	SCOPED(follower) follower = { inquiry->chronicle, span->source, span->task, inquiry->progress };
	const struct task_state *task =
		follower_seek(&follower, span->begin.stream == BEFORE_THE_CUT ? &POSITION_START : &span->begin);
	struct moment longest = { 0 };
	int64_t longest_time = 0, off_cpu = 0;

	for (int64_t since = span->begin.time; task;) {
		enum status status = task->status;
		struct position within = follower.replay.position;

		task = follower_next(&follower, &span->end);
		int64_t until = task ? follower.replay.position.time : span->end.time;

		times[status] += time_difference(until, since);
		off_cpu =
			status > STATUS_RUNNING && status != STATUS_DEAD ? off_cpu + time_difference(until, since) : 0;
		if (off_cpu > longest_time)
			longest = moment_at(within);
		longest_time = MAX(longest_time, off_cpu);
		since = until;
	}
	return longest;
}

struct why why_of_span(const struct inquiry *inquiry, enum span_kind kind, const struct pair *span, const char *name)
{
	const struct chronicle *chronicle = inquiry->chronicle;
	const struct source *source = chronicle->vocabulary->trace->recording->sources.at[span->source];
	int64_t times[STATUS_COUNT] = { 0 };

	if (kind == SPAN_WAKEUP)
		return why_at(inquiry, source, span->task, &span->end);
	struct moment longest = span->task > 0 ? share_out_span(inquiry, span, times) : (struct moment){ 0 };
	struct why why = longest.is_known ? why_at(inquiry, source, span->task, &longest.position)
					  : (struct why){ chronicle, source, span->task, span->end };

	why.has_span = true;
	why.span_kind = kind;
	why.span = *span;
	why.span_name = name;
	memcpy(why.span_times, times, sizeof(times));
	return why;
}

struct why why_of_event(const struct inquiry *inquiry, const struct position *position)
{
	const struct chronicle *chronicle = inquiry->chronicle;
	struct vocabulary *vocabulary = chronicle->vocabulary;
	SCOPED(held_row) held = trace_row(vocabulary->trace, position);
	SCOPED(closings) closings = { chronicle };
	const struct source *source = held.row.stream->source;
	struct position after = position_after(*position);
	struct scribe *scribe = scribe_borrow(vocabulary->trace, PRINT_ONE_LINE);
	struct fact fact;
	bool is_switch = vocabulary_read(vocabulary, scribe, &held.row, &fact) && fact.kind == FACT_SWITCH, is_waking;
	int32_t woken = woken_task(&held.row, &is_waking);
	enum span_kind kind;
	struct pair span;

	scribe_return(scribe);
	if (woken)
		return why_at(inquiry, source, woken, &after);
	if (is_switch)
		return fact.other ? why_at(inquiry, source, fact.other, position)
				  : why_at(inquiry, source, fact.task, &after);
	if (closings_find(&closings, position, &kind, &span))
		return why_of_span(inquiry, kind, &span, labels_text(&vocabulary->labels, span.label));
	return why_at(inquiry, source, held.row.task, position);
}
