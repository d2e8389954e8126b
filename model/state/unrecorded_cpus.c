/*
 * A CPU with no events may have been idle all along, or may not have been recorded. The scheduler's events on the
 * other CPUs tell which. Only the first are looked at, so that the answer is there before any pass, and never changes.
 */
#include "model/merge.h"
#include "model/state/machine.h"
#include "model/state/readings.h"

enum {
	MOST_FACTS = 4096,
	MOST_ROWS_DECODED = 200000,
	/* A recorder that turns its events on one by one may miss a few wakeups. */
	LEAST_SURPRISES = 2,
	SWITCHES_PER_SURPRISE = 16,
	/* No machine has so many on one CPU while all its others do nothing. */
	MANY_SWITCHES = 16,
};

struct evidence {
	bool *has_events; /* by CPU */
	bool names_silent_cpu;
	uint64_t switches, surprises;
};

static void find_cpus_with_events(struct trace *trace, const struct source *source, bool *has_events)
{
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		if (stream->source != source || stream->is_side_band)
			continue;
		if (stream->cpu != CPU_UNKNOWN) {
			/* What a loss hides is a gap already. */
			has_events[stream->cpu] |= stream->totals.events || totals_have_marks(&stream->totals);
			continue;
		}
		for (uint32_t number = 0; number < stream->block_count; number++) {
			const struct summary *summary = block_summary(stream_block(stream, number));

			for (uint32_t key = 0; key < summary->key_count; key++)
				has_events[summary->dictionary[key].cpu] = true;
		}
	}
}

static void weigh(struct evidence *evidence, struct machine_state *machine, const struct fact *fact)
{
	bool names_cpu = fact->kind == FACT_WAKEUP || fact->kind == FACT_WAKING || fact->kind == FACT_MIGRATION;
	const struct task_state *task =
		machine_find_task(machine, fact->kind == FACT_SWITCH ? fact->other : fact->task);

	if (names_cpu && fact->value < MAX_CPUS)
		evidence->names_silent_cpu |= !evidence->has_events[fact->value];
	if (fact->kind == FACT_MIGRATION && (uint32_t)fact->other < MAX_CPUS)
		evidence->names_silent_cpu |= !evidence->has_events[fact->other];
	evidence->switches += fact->kind == FACT_SWITCH;
	/* It runs with no wakeup, or is woken twice with no run. */
	if (task && fact->kind == FACT_SWITCH)
		evidence->surprises += status_is_asleep(task->status) && machine->coverage->has_wakeups;
	else if (task && fact->kind == FACT_WAKEUP)
		evidence->surprises += task->has_wakeup;
}

static void weigh_first_facts(struct vocabulary *vocabulary, const struct source *source, struct evidence *evidence)
{
	struct trace *trace = vocabulary->trace;
	bool *members = NEW_ARRAY(bool, trace->recording->catalog.types.count);

	for (size_t i = 0; i < trace->recording->catalog.types.count; i++) {
		const struct reading *reading = &vocabulary->readings[i];

		members[i] = reading->term && reading->source == source && term_is_wanted(reading->term, 0);
	}
	SCOPED(type_selection) rows = type_selection_new(trace, members);
	SCOPED(merge) merge = merge_start(trace, rows.selection, POSITION_START, FORWARD, NO_DEADLINE);
	SCOPED(idmap) blocks = { 0 };
	struct scribe *scribe = scribe_borrow(trace, PRINT_ONE_LINE);
	struct machine_state machine;
	size_t decoded = 0;
	struct fact fact;
	struct row row;

	machine_init(&machine, &vocabulary->sources[source->number]);
	for (size_t facts = 0; facts < MOST_FACTS && decoded < MOST_ROWS_DECODED && !evidence->names_silent_cpu &&
			       merge_next(&merge, &row) == MERGE_ROW;
	     facts++) {
		uint32_t known = blocks.count;

		if (idmap_add(&blocks, trace_block(trace, &row.position)->serial) == known)
			decoded += row.events->rows.count;
		if (row.stream->source != source || !vocabulary_read(vocabulary, scribe, &row, &fact))
			continue;
		weigh(evidence, &machine, &fact);
		machine_apply(&machine, &fact);
	}
	machine_free(&machine);
	scribe_return(scribe);
	free(members);
}

bool vocabulary_finds_unrecorded_cpus(struct vocabulary *vocabulary, const struct source *source)
{
	const struct coverage *coverage = &vocabulary->sources[source->number];
	bool lacks_switches = false;
	size_t silent = 0;

	vec_each(cpu, coverage->cpus)
		lacks_switches |= !cpu->has_switches;
	if (coverage->is_cut_described || (!lacks_switches && !source->may_have_more_cpus))
		return false;
	struct evidence evidence = { .has_events = NEW_ARRAY(bool, CPU_UNKNOWN + 1) };

	find_cpus_with_events(vocabulary->trace, source, evidence.has_events);
	for (size_t cpu = 0; cpu < coverage->cpus.count; cpu++)
		silent += !evidence.has_events[cpu];
	if (coverage->has_kind[FACT_SWITCH] || coverage->has_kind[FACT_WAKEUP])
		weigh_first_facts(vocabulary, source, &evidence);
	free(evidence.has_events);
	bool has_lone_cpu = silent && silent + 1 == coverage->cpus.count && evidence.switches >= MANY_SWITCHES;

	return evidence.names_silent_cpu || has_lone_cpu || (silent && source->cut_filter) ||
	       evidence.surprises >= MAX(LEAST_SURPRISES, evidence.switches / SWITCHES_PER_SURPRISE);
}
