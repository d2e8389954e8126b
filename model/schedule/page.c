/* Making a page: a replay from one checkpoint to the next, which notes down all that changes. */
#include "loader/kernel/context_flags.h"
#include "loader/kernel/scheduler.h"
#include "model/order/merge.h"
#include "model/schedule/page_builder.h"
#include "model/times.h"

static const struct source_record *record_of(const struct schedule_subject *subject)
{
	return &subject->history->sources[subject->source->number];
}

static bool is_last_page(const struct schedule_subject *subject, size_t number)
{
	return number + 1 == subject->history->checkpoints.count;
}

int64_t page_begin(const struct schedule_subject *subject, size_t number)
{
	const struct source_record *record = record_of(subject);

	return CLAMP(subject->history->checkpoints.at[number].position.time, record->first_time, record->last_time);
}

int64_t page_end(const struct schedule_subject *subject, size_t number)
{
	return is_last_page(subject, number) ? record_of(subject)->last_time : page_begin(subject, number + 1);
}

void page_free(struct page *page)
{
	if (!page)
		return;
	vec_each(list, page->stretches)
		vec_free(list->all);
	vec_each(list, page->clues)
		vec_free(list->all);
	vec_each(cpu, page->cpus) {
		vec_free(cpu->turns);
		vec_free(cpu->idle_before);
		vec_free(cpu->interrupts);
	}
	vec_free(page->stretches);
	vec_free(page->clues);
	vec_free(page->cpus);
	idmap_free(&page->task_numbers);
	idmap_free(&page->clue_numbers);
	free(page);
}

static int64_t *part_begin_of(struct page_builder *builder, const struct task_state *task)
{
	size_t slot = (size_t)(task - builder->system->tasks.at);

	while (builder->part_begins.count <= slot)
		vec_push(builder->part_begins, builder->begin);
	return &builder->part_begins.at[slot];
}

/* Adds the task's status up to @end. Returns NULL if there is nothing to tell of it. */
static struct stretch *add_stretch(struct page_builder *builder, const struct task_state *task, int64_t end,
				   enum stretch_end ending)
{
	struct page *page = builder->page;

	if (task_is_idle(task) || task->status == STATUS_UNKNOWN || task->status == STATUS_DEAD)
		return NULL;
	int64_t *part_begin = part_begin_of(builder, task);
	struct stretch stretch = { .begin = status_is_asleep(task->status) ? task->since.time
									   : MAX(task->since.time, *part_begin),
				   .end = end,
				   .since = task->since,
				   .task = task->id,
				   .priority = task->priority,
				   .cpu = task->cpu,
				   .status = task->status,
				   .ending = ending,
				   .is_woken = task_is_woken(task),
				   .ran_on = CPU_UNKNOWN };
	uint32_t number = idmap_add(&page->task_numbers, (uint32_t)task->id);

	stretch.inside = activity_of(task, &stretch.inside_since);
	*part_begin = end;
	if (number == page->stretches.count)
		vec_push(page->stretches, (struct stretch_list){ 0 });
	vec_push(page->stretches.at[number].all, stretch);
	return vec_last(page->stretches.at[number].all);
}

static void status_ended(void *context, const struct task_state *task, const struct state_event *by)
{
	struct page_builder *builder = context;
	/* A cut's holes are taken just before the event that follows them. */
	int64_t end = by ? by->position.time : MIN(builder->now, builder->replay.next_hole);
	struct stretch *stretch = add_stretch(builder, task, end, by ? STRETCH_ENDS : STRETCH_IS_LOST);

	if (stretch && by) {
		stretch->until = by->position;
		stretch->ran_on = by->kind == STATE_SWITCH && by->other == task->id ? by->cpu : CPU_UNKNOWN;
	}
}

/* A wait is in parts, so that each has one CPU and one priority. */
static void end_part_of_wait(struct page_builder *builder, int32_t id)
{
	const struct task_state *task = system_state_find_task(builder->system, id);

	if (task && task->status == STATUS_RUNNABLE)
		add_stretch(builder, task, builder->now, STRETCH_GOES_ON);
}

static void offer_frame(struct longest_frame *longest, const struct context_frame *frame, int64_t time, int64_t end)
{
	if (time >= longest->time)
		*longest = (struct longest_frame){ .activity = { .label = frame->label,
								 .exec_context = frame->exec_context },
						   .time = time,
						   .end = end };
}

/* Returns how long the frame has been open in the CPU's latest turn, which may go on from the page before. */
static int64_t time_in_turn(const struct cpu_page *cpu, const struct context_frame *frame, int64_t now)
{
	const struct turn *turn = vec_last(cpu->turns);
	int64_t turn_began = cpu->turns.count == 1 ? turn->since.time : turn->begin;

	return time_difference(now, MAX(frame->began.time, turn_began));
}

static void frame_ended(void *context, const struct task_state *task, const struct context_frame *frame,
			const struct state_event *by)
{
	struct page_builder *builder = context;

	(void)task;
	if (!by || frame->exec_context == EXEC_FUNCTION)
		return;
	struct cpu_builder *cpu = &builder->cpus[by->cpu];
	int64_t now = by->position.time;

	if (frame->is_interrupt)
		offer_frame(&cpu->in_interrupt, frame, time_difference(now, frame->began.time) - frame->time_in_callees,
			    now);
	else
		offer_frame(&cpu->in_turn, frame, time_in_turn(&builder->page->cpus.at[by->cpu], frame, now), now);
	if (frame->exec_context == EXEC_HARDIRQ) {
		cpu->latest_hardirq = now;
		cpu->last_handler = frame->label;
	}
}

static void end_turn(struct page_builder *builder, size_t number, int64_t time)
{
	struct turn *turn = vec_last(builder->page->cpus.at[number].turns);
	struct longest_frame *longest = &builder->cpus[number].in_turn;
	const struct task_state *task = turn->task > 0 ? system_state_find_task(builder->system, turn->task) : NULL;

	if (task && task->contexts.count && !task->contexts.at[0].is_interrupt)
		offer_frame(longest, task->contexts.at,
			    time_in_turn(&builder->page->cpus.at[number], task->contexts.at, time), time);
	turn->end = time;
	turn->longest = longest->activity;
	turn->longest_begin = time_difference(longest->end, longest->time);
	turn->longest_end = longest->end;
	*longest = (struct longest_frame){ 0 };
}

/* Returns NULL if it is not known who holds the CPU. */
static const struct task_state *holder_of(const struct system_state *system, size_t cpu)
{
	uint32_t slot = system->cpus.at[cpu].running;

	return slot == NO_SLOT || system->tasks.at[slot].may_be_interrupted ? NULL : &system->tasks.at[slot];
}

static void begin_turn(struct page_builder *builder, size_t number, int64_t time, int16_t preempted_priority)
{
	struct cpu_page *cpu = &builder->page->cpus.at[number];
	const struct task_state *task = holder_of(builder->system, number);
	const struct turn *last = cpu->turns.count ? vec_last(cpu->turns) : NULL;
	int64_t idle_time =
		last ? *vec_last(cpu->idle_before) + (last->task ? 0 : time_difference(last->end, last->begin)) : 0;
	struct turn turn = { .begin = time,
			     .end = time,
			     .since = position_of_absent_event(time),
			     .task = TASK_UNKNOWN,
			     .priority = NO_PRIORITY,
			     .preempted_priority = preempted_priority };

	if (task) {
		turn.since = task->since;
		turn.task = task_shown_id(task);
		turn.priority = task->priority;
	}
	vec_push(cpu->turns, turn);
	vec_push(cpu->idle_before, idle_time);
}

static enum resched resched_at(const struct row *row)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	if (!context.is_known)
		return RESCHED_UNKNOWN;
	return context.flags & (CONTEXT_NEED_RESCHED | CONTEXT_PREEMPT_RESCHED) ? RESCHED_WANTED : RESCHED_NOT_WANTED;
}

static void begin_interrupt(struct page_builder *builder, size_t number, const struct task_state *task,
			    const struct state_event *event)
{
	const struct context_frame *frame = vec_last(task->contexts);
	bool is_entry = event && event->kind == STATE_ENTER;
	struct interrupt interrupt = { .began = frame->began,
				       .resched = is_entry ? resched_at(builder->row) : RESCHED_UNKNOWN };

	/* It goes on from the page before, or on a real-time kernel after its thread was preempted. */
	if (!is_entry)
		interrupt.began = event ? event->position : position_of_absent_event(builder->begin);
	vec_push(builder->page->cpus.at[number].interrupts, interrupt);
	builder->cpus[number].is_interrupted = true;
	builder->cpus[number].in_interrupt = (struct longest_frame){ 0 };
	offer_frame(&builder->cpus[number].in_interrupt, frame, 0, 0);
}

static void end_interrupt(struct page_builder *builder, size_t number, int64_t time)
{
	struct interrupt *interrupt = vec_last(builder->page->cpus.at[number].interrupts);

	interrupt->end = time;
	interrupt->mostly_in = builder->cpus[number].in_interrupt.activity;
	interrupt->time_in_that = builder->cpus[number].in_interrupt.time;
	builder->cpus[number].is_interrupted = false;
}

/* No event tells when a task sets its priority. The switch that ends its turn is the first to show it. */
static void take_last_priority(struct turn *turn, const struct state_event *switch_out)
{
	turn->has_raised_priority = turn->task > 0 && turn->task == switch_out->task &&
				    priority_outranks(switch_out->priority, turn->priority);
	if (turn->has_raised_priority)
		turn->priority = switch_out->priority;
}

/* Brings the CPU's turns and interrupts up to date with the state, just after @event. */
static void follow_cpu(struct page_builder *builder, size_t number, const struct state_event *event)
{
	const struct task_state *task = holder_of(builder->system, number);
	const struct turn *turn = vec_last(builder->page->cpus.at[number].turns);
	int64_t now = event->position.time;
	bool is_switch = event->kind == STATE_SWITCH && event->cpu == number;
	bool has_changed = task ? turn->task != task_shown_id(task) || turn->priority != task->priority
				: turn->task != TASK_UNKNOWN;
	bool is_interrupted = task && task_is_interrupted(task);

	if (builder->cpus[number].is_interrupted && (is_switch || !is_interrupted))
		end_interrupt(builder, number, now);
	if (is_switch || has_changed) {
		bool preempts = is_switch && event->task > 0 && event->status == STATUS_RUNNABLE;

		if (is_switch)
			take_last_priority(vec_last(builder->page->cpus.at[number].turns), event);
		end_turn(builder, number, now);
		begin_turn(builder, number, now, (int16_t)(preempts ? event->priority : NO_PRIORITY));
	}
	if (is_interrupted && !builder->cpus[number].is_interrupted)
		begin_interrupt(builder, number, task, event);
}

static void after_event(void *context, struct system_state *system, const struct state_event *event)
{
	struct page_builder *builder = context;

	if (system != builder->system)
		return;
	if (UNLIKELY(builder->epoch != system->epoch || event->kind == STATE_HOLE || event->kind == STATE_LOSS ||
		     event->kind == STATE_PRIORITY)) {
		for (size_t cpu = 0; cpu < system->cpus.count; cpu++)
			follow_cpu(builder, cpu, event);
		builder->epoch = system->epoch;
	} else if (event->cpu < system->cpus.count &&
		   (event->exec_context != EXEC_FUNCTION || system->coverage->is_of_wakeup_tracer)) {
		follow_cpu(builder, event->cpu, event);
	}
}

static void take_rows(struct page_builder *builder, const struct position *end)
{
	const struct page_maker *maker = builder->maker;
	struct trace *trace = maker->subject.trace;
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	SCOPED(merge) merge = merge_start(trace, maker->rows.selection, builder->replay.position, FORWARD, NO_DEADLINE);
	struct state_event event;
	struct row row;

	merge.until = end->time;
	builder->row = &row;
	builder->formatter = formatter;
	while (merge_next(&merge, &row) == MERGE_ROW && position_before(&row.position, end)) {
		if (row.stream->source != maker->subject.source)
			continue;
		builder->now = row.position.time;
		if (event_map_read(builder->replay.event_map, formatter, &row, &event)) {
			if (UNLIKELY(event.kind == STATE_MIGRATION || event.kind == STATE_PRIORITY) &&
			    event.position.time < builder->replay.next_hole)
				end_part_of_wait(builder, event.task);
			replay_apply(&builder->replay, &event);
		}
		if (UNLIKELY(maker->bindings[row.type->number].kind) && !row.gap_row) {
			replay_pass_holes(&builder->replay, builder->now);
			page_builder_take_clue(builder, &row);
		}
	}
	builder->row = NULL;
	formatter_return(formatter);
}

static void start_cpus(struct page_builder *builder)
{
	for (size_t number = 0; number < builder->system->cpus.count; number++) {
		const struct task_state *task = holder_of(builder->system, number);

		vec_push(builder->page->cpus, (struct cpu_page){ 0 });
		builder->cpus[number].latest_hardirq = builder->begin;
		begin_turn(builder, number, builder->begin, NO_PRIORITY);
		if (task && task_is_interrupted(task))
			begin_interrupt(builder, number, task, NULL);
	}
}

static void finish(struct page_builder *builder, int64_t end, bool is_last)
{
	struct system_state *system = builder->system;

	builder->now = end;
	replay_pass_holes(&builder->replay, end);
	for (size_t number = 0; number < system->cpus.count; number++) {
		if (builder->cpus[number].is_interrupted)
			end_interrupt(builder, number, end);
		end_turn(builder, number, end);
	}
	vec_each(task, system->tasks) {
		system_state_renew(system, task);
		if (is_last || !status_is_asleep(task->status))
			add_stretch(builder, task, end, is_last ? STRETCH_IS_LAST : STRETCH_GOES_ON);
	}
}

static size_t size_of(const struct page *page)
{
	size_t size = sizeof(*page);

	vec_each(list, page->stretches)
		size += sizeof(*list) + list->all.capacity * sizeof(struct stretch);
	vec_each(list, page->clues)
		size += sizeof(*list) + list->all.capacity * sizeof(struct clue);
	vec_each(cpu, page->cpus)
		size += cpu->turns.capacity * sizeof(struct turn) + cpu->interrupts.capacity * sizeof(struct interrupt);
	return size;
}

struct page *page_make(const struct page_maker *maker, size_t number)
{
	const struct schedule_subject *subject = &maker->subject;
	const struct checkpoint *checkpoint = &subject->history->checkpoints.at[number];
	bool is_last = is_last_page(subject, number);
	struct page_builder builder = { .maker = maker,
					.page = NEW(struct page),
					.begin = page_begin(subject, number) };

	state_history_seek(subject->history, &builder.replay, &checkpoint->position);
	builder.system = &builder.replay.systems[subject->source->number];
	builder.system->observer = (struct observer){ .status_ended = status_ended,
						      .context_frame_ended = frame_ended,
						      .context = &builder };
	builder.replay.listener = after_event;
	builder.replay.context = &builder;
	builder.now = builder.begin;
	builder.epoch = builder.system->epoch;
	builder.cpus = NEW_ARRAY(struct cpu_builder, builder.system->cpus.count);
	start_cpus(&builder);
	struct position end = is_last ? event_map_end(subject->history->event_map) : checkpoint[1].position;

	take_rows(&builder, &end);
	finish(&builder, page_end(subject, number), is_last);
	builder.page->size = size_of(builder.page);
	replay_free(&builder.replay);
	free(builder.cpus);
	vec_free(builder.part_begins);
	idmap_free(&builder.timer_labels);
	vec_free(builder.timer_subjects);
	return builder.page;
}
