#include "model/state/saved_state.h"

#include "model/times.h"

enum {
	PORTABLE_VERSION = 1,
	FLAG_WOKEN = 1,
	FLAG_IN_USER = 2,
	FLAG_EARLY_WAKEUP = 4,
	FLAG_EXITING = 8,
	MOST_ACTIVITIES = 1024
};

/* Times are told from the latest that a CPU has confirmed. */
struct writer {
	struct text *out;
	struct labels *labels; /* NULL for a checkpoint */
	int64_t now;
};

static void put_position(const struct writer *writer, const struct position *position)
{
	text_signed_varint(writer->out, time_difference(writer->now, position->time));
	if (writer->labels)
		return;
	text_varint(writer->out, position->stream);
	text_varint(writer->out, position->block);
	text_varint(writer->out, position->row);
}

static void put_label(const struct writer *writer, uint32_t label)
{
	if (writer->labels)
		text_counted(writer->out, span_of(labels_text(writer->labels, label)));
	else
		text_varint(writer->out, label);
}

static void put_activities(const struct writer *writer, const struct activities *activities)
{
	text_varint(writer->out, activities->stack.count);
	vec_each(activity, activities->stack) {
		put_position(writer, &activity->began);
		put_label(writer, activity->label);
		text_varint(writer->out, (uint64_t)activity->depth * 8 + activity->mode);
	}
}

static void put_task(const struct writer *writer, const struct task_state *task)
{
	struct text *out = writer->out;

	text_signed_varint(out, task->id);
	text_varint(out, task->status | (task->is_woken * FLAG_WOKEN | task->is_in_user * FLAG_IN_USER |
					 task->has_early_wakeup * FLAG_EARLY_WAKEUP | task->is_exiting * FLAG_EXITING)
						<< 3);
	text_varint(out, (uint32_t)task->parent);
	text_varint(out, task->epoch);
	text_signed_varint(out, task->priority);
	text_varint(out, task->cpu);
	if (task->status == STATUS_DEAD)
		text_varint(out, task->death);
	if (task->status != STATUS_UNKNOWN)
		put_position(writer, &task->since);
	put_label(writer, task->letters);
	put_activities(writer, &task->modes);
	put_activities(writer, &task->calls);
}

static void put_machine(struct machine_state *machine, struct labels *labels, bool only_changes, struct text *out)
{
	struct writer writer = { out, labels, INT64_MIN };

	vec_each(cpu, machine->cpus)
		writer.now = MAX(writer.now, cpu->confirmed.time);
	text_signed_varint(out, writer.now);
	text_varint(out, machine->epoch);
	text_varint(out, machine->deaths);
	text_varint(out, machine->cpus.count);
	vec_each(cpu, machine->cpus) {
		text_signed_varint(out, cpu->running == NO_SLOT ? 0 : machine->tasks.at[cpu->running].id);
		text_signed_varint(out, cpu->previous);
		put_position(&writer, &cpu->confirmed);
		text_signed_varint(out, cpu->idle_state);
		text_varint(out, (uint64_t)cpu->frequency * 2 + cpu->is_recorded);
	}
	if (only_changes) {
		vec_each(slot, machine->changed)
			put_task(&writer, &machine->tasks.at[*slot]);
		return;
	}
	vec_each(task, machine->tasks)
		if (machine_renew(machine, task))
			put_task(&writer, task);
}

void machine_checkpoint(struct machine_state *machine, bool only_changes, struct text *out)
{
	put_machine(machine, NULL, only_changes, out);
	vec_each(slot, machine->changed)
		machine->tasks.at[*slot].is_changed = false;
	machine->changed.count = 0;
}

void machine_save(struct machine_state *machine, struct labels *labels, struct text *out)
{
	text_varint(out, PORTABLE_VERSION);
	put_machine(machine, labels, false, out);
}

struct reader {
	struct varints in;
	struct labels *labels;
	int64_t now;
};

static struct position take_position(struct reader *reader)
{
	struct position position = { time_difference(reader->now, varint_take_signed(&reader->in)), BEFORE_THE_CUT };

	if (reader->labels)
		return position;
	position.stream = (uint32_t)varint_take(&reader->in);
	position.block = (uint32_t)varint_take(&reader->in);
	position.row = (uint32_t)varint_take(&reader->in);
	return position;
}

static uint32_t take_label(struct reader *reader)
{
	return reader->labels ? labels_add(reader->labels, varint_take_counted(&reader->in))
			      : (uint32_t)varint_take(&reader->in);
}

static void take_activities(struct reader *reader, struct activities *activities)
{
	activities->stack.count = 0;
	for (uint64_t left = varint_take_below(&reader->in, MOST_ACTIVITIES + 1); left; left--) {
		struct activity activity = { take_position(reader) };

		activity.label = take_label(reader);
		uint64_t depth_and_mode = varint_take(&reader->in);

		activity.depth = (uint16_t)(depth_and_mode / 8);
		activity.mode =
			(uint8_t)(depth_and_mode % 8 < MODE_COUNT ? depth_and_mode % 8 : varints_fail(&reader->in));
		vec_push(activities->stack, activity);
	}
}

static void take_task(struct reader *reader, struct machine_state *machine)
{
	struct varints *in = &reader->in;
	struct task_state *task = machine_task(machine, (int32_t)varint_take_signed(in));
	uint64_t flags = varint_take(in);

	task->status = (uint8_t)(flags % 8 < STATUS_COUNT ? flags % 8 : varints_fail(in));
	task->is_woken = flags >> 3 & FLAG_WOKEN;
	task->is_in_user = flags >> 3 & FLAG_IN_USER;
	task->has_early_wakeup = flags >> 3 & FLAG_EARLY_WAKEUP;
	task->is_exiting = flags >> 3 & FLAG_EXITING;
	task->parent = (int32_t)varint_take(in);
	task->epoch = (uint32_t)varint_take(in);
	task->priority = (int16_t)varint_take_signed(in);
	task->cpu = (uint16_t)varint_take(in);
	task->death = task->status == STATUS_DEAD ? (uint32_t)varint_take(in) : 0;
	if (task->status != STATUS_UNKNOWN)
		task->since = take_position(reader);
	task->letters = take_label(reader);
	take_activities(reader, &task->modes);
	take_activities(reader, &task->calls);
	if (task->cpu >= machine->cpus.count)
		task->cpu = task->status == STATUS_RUNNING ? (uint16_t)varints_fail(in) : CPU_UNKNOWN;
}

static bool take_machine(struct reader *reader, struct machine_state *machine, int64_t time_offset)
{
	struct varints *in = &reader->in;

	reader->now = time_difference(varint_take_signed(in), time_difference(0, time_offset));
	machine->epoch = (uint32_t)varint_take(in);
	machine->deaths = (uint32_t)varint_take(in);
	for (size_t count = varint_take_below(in, MAX_CPUS + 1), i = 0; i < count; i++) {
		if (i == machine->cpus.count)
			vec_push(machine->cpus, (struct cpu_state){ 0 });
		struct cpu_state *cpu = &machine->cpus.at[i];
		int32_t running = (int32_t)varint_take_signed(in);
		/* Its own record is either below or unchanged, so nothing of it may be forgotten here. */
		uint32_t slot = idmap_find(&machine->slots, (uint32_t)running);

		cpu->running = !running ? NO_SLOT : slot != IDMAP_ABSENT ? slot : (uint32_t)machine->tasks.count;
		if (running && slot == IDMAP_ABSENT)
			machine_task(machine, running);
		cpu->previous = (int32_t)varint_take_signed(in);
		cpu->confirmed = take_position(reader);
		cpu->idle_state = (int32_t)varint_take_signed(in);
		uint64_t frequency = varint_take(in);

		cpu->frequency = (uint32_t)(frequency / 2);
		cpu->is_recorded |= frequency & 1;
	}
	while (in->rest.len)
		take_task(reader, machine);
	return !in->has_failed;
}

bool machine_restore(struct machine_state *machine, struct span bytes)
{
	return take_machine(&(struct reader){ { bytes } }, machine, 0);
}

bool machine_load(struct machine_state *machine, struct labels *labels, struct span bytes, int64_t time_offset)
{
	struct reader reader = { { bytes }, labels };

	return varint_take(&reader.in) == PORTABLE_VERSION && take_machine(&reader, machine, time_offset);
}
