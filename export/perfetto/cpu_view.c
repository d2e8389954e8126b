#include "export/perfetto/cpu_view.h"

#include "loader/kernel/context_flags.h"

/* No kernel gives out ids as high as this. Each CPU has a made-up task of its own. */
enum { FIRST_MADE_UP_TASK = 2000000000, USUAL_PRIORITY = 120, STATE_OF_LOST_TASK = 1 };

static int32_t made_up_task(const struct encoded_event *event)
{
	return FIRST_MADE_UP_TASK + event->cpu;
}

static void put_name(const struct cpu_view *view, uint32_t number, int32_t task, int64_t time, struct text *out)
{
	struct position position = position_of_absent_event(time);
	struct name_answer answer = { 0 };

	if (task < FIRST_MADE_UP_TASK)
		answer = names_at(view->names, view->source, task, &position);
	put_string(out, number, answer.is_known ? answer.name.text : "[unknown]");
}

static void put_switch(struct cpu_view *view, int64_t time, int32_t next, struct text *events)
{
	SCOPED(text) body = { 0 };

	put_name(view, SWITCH_PREV_COMM, view->running, time, &body);
	put_signed(&body, SWITCH_PREV_PID, view->running);
	put_number(&body, SWITCH_PREV_STATE, STATE_OF_LOST_TASK);
	put_name(view, SWITCH_NEXT_COMM, next, time, &body);
	put_signed(&body, SWITCH_NEXT_PID, next);
	put_number(&body, SWITCH_NEXT_PRIO, USUAL_PRIORITY);
	put_event(events, time, view->running, EVENT_SCHED_SWITCH, text_slice(&body));
	view->running = next;
}

void cpu_view_take_loss(struct cpu_view *view, const struct encoded_event *loss, struct text *events)
{
	if (view->running >= 0 && view->running != made_up_task(loss))
		put_switch(view, view->seen_at, made_up_task(loss), events);
	view->interrupts = 0;
}

static bool take_switch(struct cpu_view *view, const struct encoded_event *event, const struct record_head *head,
			struct text *events)
{
	if (view->running >= 0 && head->subject != view->running) {
		cpu_view_take_loss(view, event, events);
		/* A switch that does not say who leaves would name the idle task. */
		if (head->subject < 0) {
			put_switch(view, event->time, head->detail, events);
			view->seen_at = event->time;
			return false;
		}
		put_switch(view, event->time, head->subject, events);
	}
	view->running = head->detail;
	view->seen_at = event->time;
	view->interrupts = 0;
	return true;
}

/* Perfetto takes the running task of a compact waking from the CPU's previous switch, so that must be the event's. */
static bool needs_compact_copy(const struct cpu_view *view, const struct encoded_event *event, int32_t flags)
{
	return (flags & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_SOFTIRQ)) && view->running >= 0 &&
	       view->running == event->task;
}

static void add_compact_waking(struct cpu_view *view, int64_t time, int32_t flags, struct slice body)
{
	uint64_t values[WAKING_CPU + 1] = { 0 };
	struct slice name = { .at = "" };

	wire_each(field, body) {
		if (field.number == WAKING_COMM)
			name = field.bytes;
		else if (field.number < COUNT_OF(values))
			values[field.number] = field.value;
	}
	put_bytes(&view->columns[COMPACT_NAME], COMPACT_NAME, name);
	text_varint(&view->columns[COMPACT_WAKING_NAMES], view->wakings++);
	text_varint(&view->columns[COMPACT_WAKING_TIMES], (uint64_t)(time - view->last_waking));
	text_varint(&view->columns[COMPACT_WAKING_TASKS], values[WAKING_PID]);
	text_varint(&view->columns[COMPACT_WAKING_CPUS], values[WAKING_CPU]);
	text_varint(&view->columns[COMPACT_WAKING_PRIORITIES], values[WAKING_PRIO]);
	text_varint(&view->columns[COMPACT_WAKING_FLAGS], (uint64_t)flags);
	view->last_waking = time;
}

/* Where a waking has no flags, the recorded interrupts stand in for them. */
static bool take_waking(struct cpu_view *view, const struct encoded_event *event, int32_t flags, struct slice body)
{
	if (flags == FLAGS_UNKNOWN)
		flags = view->interrupts ? CONTEXT_IN_HARDIRQ : 0;
	if (!needs_compact_copy(view, event, flags))
		return true;
	add_compact_waking(view, event->time, flags, body);
	return false;
}

bool cpu_view_take_event(struct cpu_view *view, enum plan_role role, const struct encoded_event *event,
			 const struct record_head *head, struct slice body, struct text *events)
{
	if (role == PLAN_SWITCH)
		return take_switch(view, event, head, events);
	if (UNLIKELY(view->running >= FIRST_MADE_UP_TASK) && event->task >= 0)
		put_switch(view, event->time, event->task, events);
	if (event->task == view->running)
		view->seen_at = event->time;
	if (role == PLAN_ENTERS_INTERRUPT)
		view->interrupts++;
	if (role == PLAN_LEAVES_INTERRUPT && view->interrupts)
		view->interrupts--;
	return role != PLAN_WAKING || take_waking(view, event, head->detail, body);
}

void cpu_view_put_compact(struct cpu_view *view, struct text *out)
{
	if (!view->wakings)
		return;
	size_t start = field_begin(out, BUNDLE_COMPACT);

	text_add(out, text_slice(&view->columns[COMPACT_NAME]));
	for (uint32_t column = COMPACT_WAKING_TIMES; column < COMPACT_FIELD_COUNT; column++)
		put_bytes(out, column, text_slice(&view->columns[column]));
	field_end(out, start);
	for (size_t i = 0; i < COMPACT_FIELD_COUNT; i++)
		view->columns[i].len = 0;
	view->wakings = 0;
	view->last_waking = 0;
}

void cpu_view_free(struct cpu_view *view)
{
	for (size_t i = 0; i < COMPACT_FIELD_COUNT; i++)
		text_free(&view->columns[i]);
}
