#include "model/state/replay.h"

#include "loader/reader.h"
#include "model/batch.h"
#include "model/state/saved_state.h"

static void start_machine(struct vocabulary *vocabulary, struct source *source, struct machine_state *machine)
{
	machine_init(machine, &vocabulary->sources[source->number]);
	if (!source->starting_state.len || source->options.raw_times)
		return;
	if (machine_load(machine, &vocabulary->labels, source->starting_state, source->starting_state_shift)) {
		/* A filter may have left out all the switches of a CPU that had them. */
		for (size_t cpu = 0; source->cut_filter && cpu < machine->cpus.count; cpu++)
			machine->cpus.at[cpu].is_recorded = machine->coverage->has_switches[cpu];
		return;
	}
	source_add_note(source, "the state at its start is damaged, or from a later trnav, so it is not used");
	machine_free(machine);
	machine_init(machine, &vocabulary->sources[source->number]);
}

struct replay replay_new(struct vocabulary *vocabulary)
{
	const struct recording *recording = vocabulary->trace->recording;
	struct replay replay = { vocabulary, NEW_ARRAY(struct machine_state, recording->sources.count),
				 POSITION_START };

	vec_each(source, recording->sources)
		start_machine(vocabulary, *source, &replay.machines[(*source)->number]);
	return replay;
}

static void free_machines(struct replay *replay)
{
	for (size_t i = 0; replay->machines && i < replay->vocabulary->trace->recording->sources.count; i++)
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
		merge_start(vocabulary->trace, vocabulary->selection, replay->position, FORWARD, NO_DEADLINE);
	struct scribe *scribe = scribe_borrow(vocabulary->trace, PRINT_ONE_LINE);
	struct fact fact = { 0 };
	struct row row;

	merge.until = to->time;
	replay->is_halted = false;
	while (!replay->is_halted && merge_next(&merge, &row) == MERGE_ROW && position_before(&row.position, to))
		if (vocabulary_read(vocabulary, scribe, &row, &fact))
			replay_apply(replay, &fact);
	scribe_return(scribe);
	replay->position = replay->is_halted ? position_after(fact.position) : *to;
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

	return batch_run(&(struct batch){ vocabulary->trace, vocabulary->selection, replay->position, *to,
					  PRINT_ONE_LINE, read_fact, vocabulary, .makes_little = true,
					  .is_background = progress->is_background, .consume = apply_slice,
					  .consume_context = &(struct pass){ replay, progress } });
}
