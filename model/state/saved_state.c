#include "model/state/saved_state.h"

#include "model/times.h"

/* Cuts store these, so they never change. */
enum {
	FLAG_WOKEN = 1 << 0,
	FLAG_IN_USER = 1 << 1,
	FLAG_EARLY_WAKEUP = 1 << 2,
	FLAG_EXITING = 1 << 3,
	FLAG_WOKEN_LATER = 1 << 4,
	FLAG_VOUCHED_FOR = 1 << 5,
	FLAG_MAY_BE_INTERRUPTED = 1 << 6,
	FLAG_FOUND_ASLEEP = 1 << 7,
	ABI_SHIFT = 8,
	DOUBTFUL_SLEEP_SHIFT = 10,

	/* These are a context frame's flags, which lie above its depth. */
	FLAG_IN_SOFTIRQ = 1 << 16,
	FLAG_INCOMPLETE = 1 << 17,

	/* These are a CPU's flags. */
	FLAG_CONTRADICTED = 1 << 0,
	FLAG_PARKED = 1 << 1,
};

enum { MOST_CONTEXT_FRAMES = 1024, TASKS_AT_ONCE = 32 };

/* To keep them short, times are stored as distances from @now, the latest time that any CPU has confirmed. */
struct writer {
	struct text *out;
	struct labels *labels; /* NULL for a checkpoint */
	struct time_map times;
	int64_t now;
};

static void put_time(const struct writer *writer, int64_t time)
{
	text_signed_varint(writer->out, time_difference(writer->now, time_mapped(writer->times, time)));
}

static void put_position(const struct writer *writer, const struct position *position)
{
	put_time(writer, position->time);
	if (writer->labels)
		return;
	text_varint(writer->out, position->stream);
	text_varint(writer->out, position->block);
	text_varint(writer->out, position->row);
}

static void put_label(const struct writer *writer, uint32_t label)
{
	if (writer->labels)
		text_counted(writer->out, slice_of(labels_text(writer->labels, label)));
	else
		text_varint(writer->out, label);
}

static void put_context_frames(const struct writer *writer, const struct context_frames *frames)
{
	text_varint(writer->out, frames->count);
	vec_each(frame, *frames) {
		bool is_in_softirq = frame->is_interrupt && !exec_context_is_interrupt(frame->exec_context);
		uint64_t flags = is_in_softirq * FLAG_IN_SOFTIRQ | frame->is_incomplete * FLAG_INCOMPLETE;

		put_position(writer, &frame->began);
		put_label(writer, frame->label);
		text_varint(writer->out, (flags | frame->depth) * 8 + frame->exec_context);
	}
}

static uint64_t flags_of(const struct task_state *task)
{
	uint64_t flags = task->is_in_user * FLAG_IN_USER | task->has_early_wakeup * FLAG_EARLY_WAKEUP |
			 task->is_exiting * FLAG_EXITING | task->is_vouched_for * FLAG_VOUCHED_FOR |
			 task->may_be_interrupted * FLAG_MAY_BE_INTERRUPTED |
			 task->was_found_asleep * FLAG_FOUND_ASLEEP | task->abi << ABI_SHIFT |
			 task->doubtful_sleep << DOUBTFUL_SLEEP_SHIFT;

	if (task->has_wakeup)
		flags |= task_is_woken(task) ? FLAG_WOKEN : FLAG_WOKEN_LATER;
	return flags;
}

static void put_task(const struct writer *writer, const struct task_state *task)
{
	struct text *out = writer->out;
	uint64_t flags = flags_of(task);

	text_signed_varint(out, task->id);
	text_varint(out, flags * 8 + task->status);
	text_varint(out, (uint32_t)task->parent);
	text_varint(out, task->epoch);
	text_signed_varint(out, task->priority);
	text_varint(out, task->cpu);
	if (task->status == STATUS_DEAD)
		text_varint(out, task->death);
	if (task->status != STATUS_UNKNOWN || task->doubtful_sleep)
		put_position(writer, &task->since);
	if (flags & FLAG_WOKEN_LATER)
		put_position(writer, &task->wakeup);
	put_label(writer, task->prev_state);
	put_context_frames(writer, &task->contexts);
	put_context_frames(writer, &task->calls);
}

static void put_system(struct system_state *system, struct writer writer, bool only_changes)
{
	struct text *out = writer.out;

	writer.now = INT64_MIN;
	vec_each(cpu, system->cpus)
		writer.now = MAX(writer.now, time_mapped(writer.times, cpu->confirmed.time));
	text_signed_varint(out, writer.now);
	text_varint(out, system->epoch);
	text_varint(out, system->deaths);
	text_varint(out, system->cpus.count);
	vec_each(cpu, system->cpus) {
		text_signed_varint(out, cpu->running == NO_SLOT ? 0 : system->tasks.at[cpu->running].id);
		text_signed_varint(out, cpu->previous);
		put_position(&writer, &cpu->confirmed);
		text_signed_varint(out, cpu->idle_state);
		text_varint(out, (uint64_t)cpu->frequency * 2 + cpu->is_recorded);
		text_varint(out, cpu->is_contradicted * FLAG_CONTRADICTED | cpu->has_parked * FLAG_PARKED);
		put_time(&writer, cpu->went_idle);
	}
	if (only_changes) {
		vec_each(slot, system->changed)
			put_task(&writer, &system->tasks.at[*slot]);
		return;
	}
	vec_each(task, system->tasks)
		if (system_state_renew(system, task))
			put_task(&writer, task);
}

void system_state_checkpoint(struct system_state *system, bool only_changes, struct text *out)
{
	put_system(system, (struct writer){ .out = out }, only_changes);
	vec_each(slot, system->changed)
		system->tasks.at[*slot].is_changed = false;
	system->changed.count = 0;
}

void system_state_save(struct system_state *system, struct labels *labels, struct time_map times, struct text *out)
{
	put_system(system, (struct writer){ .out = out, .labels = labels, .times = times }, false);
}

struct reader {
	struct varints in;
	struct labels *labels;
	unsigned version;
	int64_t shift, now;
};

static int64_t take_time(struct reader *reader)
{
	int64_t time = time_difference(reader->now, varint_take_signed(&reader->in));

	return time_mapped((struct time_map){ .shift = reader->shift }, time);
}

static inline void take_position(struct reader *reader, struct position *position)
{
	*position = position_of_absent_event(take_time(reader));
	if (reader->labels)
		return;
	position->stream = (uint32_t)varint_take(&reader->in);
	position->block = (uint32_t)varint_take(&reader->in);
	position->row = (uint32_t)varint_take(&reader->in);
}

static uint32_t take_label(struct reader *reader)
{
	return reader->labels ? labels_add(reader->labels, varint_take_counted(&reader->in))
			      : (uint32_t)varint_take(&reader->in);
}

static void take_context_frames(struct reader *reader, struct context_frames *frames)
{
	for (uint64_t left = varint_take_below(&reader->in, MOST_CONTEXT_FRAMES + 1); left; left--) {
		struct context_frame frame = { 0 };

		take_position(reader, &frame.began);
		frame.label = take_label(reader);
		uint64_t depth_and_context = varint_take(&reader->in);

		frame.depth = (uint16_t)(depth_and_context / 8);
		frame.exec_context = (uint8_t)(depth_and_context % 8 < EXEC_COUNT ? depth_and_context % 8
										  : varints_fail(&reader->in));
		frame.is_interrupt =
			exec_context_is_interrupt(frame.exec_context) || (depth_and_context / 8 & FLAG_IN_SOFTIRQ);
		frame.is_incomplete = depth_and_context / 8 & FLAG_INCOMPLETE;
		vec_push(*frames, frame);
	}
}

static void take_flags(struct varints *in, uint64_t flags, struct task_state *task)
{
	task->has_wakeup = flags & (FLAG_WOKEN | FLAG_WOKEN_LATER);
	task->is_in_user = flags & FLAG_IN_USER;
	task->has_early_wakeup = flags & FLAG_EARLY_WAKEUP;
	task->is_exiting = flags & FLAG_EXITING;
	task->is_vouched_for = flags & FLAG_VOUCHED_FOR;
	task->may_be_interrupted = flags & FLAG_MAY_BE_INTERRUPTED;
	task->was_found_asleep = flags & FLAG_FOUND_ASLEEP;
	task->abi = flags >> ABI_SHIFT & 3;
	task->doubtful_sleep = flags >> DOUBTFUL_SLEEP_SHIFT & 7;
	if (task->doubtful_sleep && (task->status != STATUS_UNKNOWN || !status_is_asleep(task->doubtful_sleep)))
		task->doubtful_sleep = (uint8_t)varints_fail(in);
}

/* @task is all zeros. */
static void take_task(struct reader *reader, const struct system_state *system, struct task_state *task)
{
	struct varints *in = &reader->in;

	task->id = (int32_t)varint_take_signed(in);
	uint64_t flags_and_status = varint_take(in), flags = flags_and_status / 8;

	task->status = (uint8_t)(flags_and_status % 8 < STATUS_COUNT ? flags_and_status % 8 : varints_fail(in));
	take_flags(in, flags, task);
	task->parent = (int32_t)varint_take(in);
	task->epoch = (uint32_t)varint_take(in);
	task->priority = (int16_t)varint_take_signed(in);
	task->cpu = (uint16_t)varint_take(in);
	task->death = task->status == STATUS_DEAD ? (uint32_t)varint_take(in) : 0;
	if (task->status != STATUS_UNKNOWN || task->doubtful_sleep)
		take_position(reader, &task->since);
	if (flags & FLAG_WOKEN_LATER)
		take_position(reader, &task->wakeup);
	else if (flags & FLAG_WOKEN)
		task->wakeup = task->since;
	task->prev_state = take_label(reader);
	take_context_frames(reader, &task->contexts);
	take_context_frames(reader, &task->calls);
	if (task->cpu >= system->cpus.count)
		task->cpu = task->status == STATUS_RUNNING ? (uint16_t)varints_fail(in) : CPU_UNKNOWN;
}

/* Makes a task that has been read one of the system's, in place of any that has its id. */
static void settle_task(struct system_state *system, const struct task_state *read)
{
	uint32_t slot = idmap_add(&system->slots, (uint32_t)read->id);
	struct task_state *task = &system->tasks.at[slot];
	bool is_changed = false;

	if (slot == system->tasks.count) {
		system->tasks.count++;
	} else {
		is_changed = task->is_changed;
		vec_free(task->contexts);
		vec_free(task->calls);
	}
	if (task == read)
		return;
	*task = *read;
	task->is_changed = is_changed;
}

/*
 * With very many tasks, looking each up as it is read would mostly be waiting for memory. So a few at a time are first
 * read into the room after the last task, which is where most of them will stay.
 */
static void take_tasks(struct reader *reader, struct system_state *system)
{
	while (reader->in.rest.len) {
		vec_reserve(system->tasks, system->tasks.count + TASKS_AT_ONCE);
		struct task_state *read = system->tasks.at + system->tasks.count;
		size_t count = 0;

		memset(read, 0, TASKS_AT_ONCE * sizeof(*read));
		for (; count < TASKS_AT_ONCE && reader->in.rest.len; count++) {
			take_task(reader, system, &read[count]);
			idmap_prefetch(&system->slots, (uint32_t)read[count].id);
		}
		for (size_t i = 0; i < count; i++)
			settle_task(system, &read[i]);
	}
}

static void take_cpu(struct reader *reader, struct system_state *system, struct cpu_state *cpu)
{
	struct varints *in = &reader->in;
	int32_t running = (int32_t)varint_take_signed(in);
	/* The task's record either follows or is unchanged, so nothing of it may be forgotten here. */
	uint32_t slot = idmap_find(&system->slots, (uint32_t)running);

	if (running && slot == IDMAP_ABSENT) {
		slot = (uint32_t)system->tasks.count;
		system_state_task(system, running);
	}
	cpu->running = running ? slot : NO_SLOT;
	cpu->previous = (int32_t)varint_take_signed(in);
	take_position(reader, &cpu->confirmed);
	cpu->idle_state = (int32_t)varint_take_signed(in);
	uint64_t frequency = varint_take(in);

	cpu->frequency = (uint32_t)(frequency / 2);
	cpu->is_recorded |= frequency & 1;
	if (reader->version == 1)
		return;
	uint64_t flags = varint_take(in);

	cpu->is_contradicted = flags & FLAG_CONTRADICTED;
	cpu->has_parked = flags & FLAG_PARKED;
	cpu->went_idle = take_time(reader);
	system->contradicted_cpus += cpu->is_contradicted;
}

static bool take_system(struct reader *reader, struct system_state *system)
{
	struct varints *in = &reader->in;

	reader->now = varint_take_signed(in);
	system->epoch = (uint32_t)varint_take(in);
	system->deaths = (uint32_t)varint_take(in);
	system->contradicted_cpus = 0;
	for (size_t count = varint_take_below(in, MAX_CPUS + 1), i = 0; i < count; i++) {
		if (i == system->cpus.count)
			vec_push(system->cpus, (struct cpu_state){ .went_idle = NO_TIME });
		take_cpu(reader, system, &system->cpus.at[i]);
	}
	take_tasks(reader, system);
	return !in->has_failed;
}

bool system_state_restore(struct system_state *system, struct slice bytes)
{
	return take_system(&(struct reader){ .in.rest = bytes, .version = CUT_RECORD_VERSION }, system);
}

bool system_state_load(struct system_state *system, struct labels *labels, const struct cut_record *record)
{
	struct reader reader = {
		.in.rest = record->state, .labels = labels, .version = record->version, .shift = record->shift
	};

	return take_system(&reader, system);
}
