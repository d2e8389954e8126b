#include "model/state/replay.h"

#include "loader/reader.h"
#include "model/batch.h"
#include "model/state/holes.h"
#include "model/state/saved_state.h"

/* A filter may have left out all the switches of a CPU that had them, and nothing says when its task left it. */
static void forget_cpus_without_switches(struct machine_state *machine)
{
	for (size_t number = 0; number < machine->cpus.count; number++) {
		struct cpu_state *cpu = &machine->cpus.at[number];

		cpu->is_recorded = coverage_has_switches(machine->coverage, number);
		if (cpu->is_recorded)
			continue;
		if (cpu->running != NO_SLOT)
			machine_take_hole(machine, &(struct hole){ .subject = machine->tasks.at[cpu->running].id,
								   .kind = HOLE_LIFE });
		machine_take_hole(machine, &(struct hole){ .subject = (int32_t)number, .kind = HOLE_POWER });
	}
}

static void start_machine(struct vocabulary *vocabulary, struct source *source, struct machine_state *machine)
{
	const struct cut_record *record = &vocabulary->cut_records[source->number];
	struct coverage *coverage = &vocabulary->sources[source->number];

	machine_init(machine, coverage);
	if (!record->state.len)
		return;
	if (!machine_load(machine, &vocabulary->labels, record)) {
		source_add_note(source, "the state at its start is damaged, so it is not used");
		machine_reset(machine, coverage);
	} else if (source->cut_filter && !coverage->is_cut_described) {
		forget_cpus_without_switches(machine);
	}
}

static size_t source_count(const struct replay *replay)
{
	return replay->vocabulary->trace->recording->sources.count;
}

static const struct hole *next_hole(const struct machine_state *machine)
{
	const struct coverage *coverage = machine->coverage;

	return machine->holes_passed < coverage->holes.count ? &coverage->holes.at[machine->holes_passed] : NULL;
}

/* Returns the source that has it. */
static uint16_t find_next_hole(struct replay *replay)
{
	uint16_t source = 0;

	replay->next_hole = INT64_MAX;
	for (size_t i = 0; i < source_count(replay); i++) {
		const struct hole *hole = next_hole(&replay->machines[i]);

		if (hole && hole->time < replay->next_hole) {
			replay->next_hole = hole->time;
			source = (uint16_t)i;
		}
	}
	return source;
}

void replay_resume(struct replay *replay)
{
	for (size_t i = 0; i < source_count(replay); i++) {
		struct machine_state *machine = &replay->machines[i];

		machine->holes_passed =
			vec_count_leading(hole, machine->coverage->holes, hole->time < replay->position.time);
		machine_revise_tasks(machine);
	}
	find_next_hole(replay);
}

struct replay replay_new(struct vocabulary *vocabulary)
{
	const struct recording *recording = vocabulary->trace->recording;
	struct replay replay = { .vocabulary = vocabulary,
				 .machines = NEW_ARRAY(struct machine_state, recording->sources.count),
				 .position = POSITION_START };

	vec_each(source, recording->sources)
		start_machine(vocabulary, *source, &replay.machines[(*source)->number]);
	replay_resume(&replay);
	return replay;
}

void replay_start_learning(struct replay *replay)
{
	for (size_t i = 0; i < source_count(replay); i++) {
		struct machine_state *machine = &replay->machines[i];

		machine->learning = &replay->vocabulary->sources[i];
		/* The state at a cut's start may have more CPUs than the cut. */
		if (machine->cpus.count)
			coverage_cpu(machine->learning, machine->cpus.count - 1);
	}
}

void replay_finish(struct replay *replay)
{
	struct trace *trace = replay->vocabulary->trace;

	replay_pass_holes(replay, INT64_MAX);
	vec_each(source, trace->recording->sources) {
		struct position end = position_after_time(trace_source_totals(trace, *source).last_time);

		machine_finish(&replay->machines[(*source)->number], &end);
	}
}

bool replay_pass_holes(struct replay *replay, int64_t time)
{
	while (!replay->is_halted) {
		uint16_t source = find_next_hole(replay);
		struct machine_state *machine = &replay->machines[source];

		if (replay->next_hole >= time)
			return true;
		struct fact fact = { .position = position_of_absent_event(replay->next_hole),
				     .actor = TASK_UNKNOWN,
				     .cpu = CPU_UNKNOWN,
				     .source = source,
				     .kind = FACT_HOLE };

		for (const struct hole *hole; (hole = next_hole(machine)) && hole->time == fact.position.time;
		     machine->holes_passed++)
			machine_take_hole(machine, hole);
		replay->position = position_after(fact.position);
		if (replay->listener)
			replay->listener(replay->context, machine, &fact);
	}
	return false;
}

void replay_take_tied_holes(struct machine_state *machine, int64_t time)
{
	const struct coverage *coverage = machine->coverage;

	size_t too_many = machine->holes_passed + MOST_TIED_HOLES;

	if (too_many < coverage->holes.count && coverage->holes.at[too_many].time == time) {
		machine_take_hole(machine, &(struct hole){ .kind = HOLE_ALL });
		return;
	}
	for (size_t i = machine->holes_passed; i < coverage->holes.count && coverage->holes.at[i].time == time; i++)
		if (coverage->holes.at[i].is_tied)
			machine_take_hole(machine, &coverage->holes.at[i]);
}

static void free_machines(struct replay *replay)
{
	for (size_t i = 0; replay->machines && i < source_count(replay); i++)
		machine_free(&replay->machines[i]);
	free(replay->machines);
	replay->machines = NULL;
}

void replay_free(struct replay *replay)
{
	free_machines(replay);
	if (replay->anchor)
		free_machines(replay->anchor);
	free(replay->anchor);
	replay->anchor = NULL;
}

void replay_advance(struct replay *replay, const struct position *to)
{
	struct vocabulary *vocabulary = replay->vocabulary;
	SCOPED(merge) merge =
		merge_start(vocabulary->trace, vocabulary->rows.selection, replay->position, FORWARD, NO_DEADLINE);
	struct scribe *scribe = scribe_borrow(vocabulary->trace, PRINT_ONE_LINE);
	struct fact fact = { 0 };
	struct row row;

	merge.until = to->time;
	replay->is_halted = false;
	while (!replay->is_halted && merge_next(&merge, &row) == MERGE_ROW && position_before(&row.position, to))
		if (vocabulary_read(vocabulary, scribe, &row, &fact) && replay_apply(replay, &fact) &&
		    replay->is_halted)
			replay->position = position_after(fact.position);
	scribe_return(scribe);
	/* A position just after a hole lies beyond every row of that time. */
	bool is_past_ties = to->stream == NOT_IN_RECORDING && to->row && to->time != INT64_MAX;

	if (replay_pass_holes(replay, to->time + is_past_ties))
		replay->position = *to;
}

struct pass {
	struct replay *replay;
	const struct progress *progress;
};

static void read_fact(const void *vocabulary, struct scribe *scribe, const struct row *row, int64_t previous_time,
		      struct text *out)
{
	(void)previous_time;
	if (vocabulary_read((struct vocabulary *)vocabulary, scribe, row,
			    (struct fact *)text_room(out, sizeof(struct fact))))
		out->len += sizeof(struct fact);
}

static bool apply_slice(void *context, struct span text, double progress)
{
	const struct pass *pass = context;
	const struct fact *facts = (const struct fact *)text.at;
	size_t count = text.len / sizeof(*facts);

	for (size_t i = 0; i < count; i++)
		replay_apply(pass->replay, &facts[i]);
	if (count)
		pass->replay->position = position_after(facts[count - 1].position);
	return !pass->progress->report || pass->progress->report(pass->progress->context, progress);
}

bool replay_pass(struct replay *replay, const struct progress *progress)
{
	return replay_pass_until(replay, &POSITION_END, progress);
}

bool replay_pass_until(struct replay *replay, const struct position *to, const struct progress *progress)
{
	struct vocabulary *vocabulary = replay->vocabulary;

	return batch_run(&(struct batch){ vocabulary->trace, vocabulary->rows.selection, replay->position, *to,
					  PRINT_ONE_LINE, read_fact, vocabulary, .makes_little = true,
					  .is_background = progress->is_background, .consume = apply_slice,
					  .consume_context = &(struct pass){ replay, progress } });
}
