/*
 * A CPU with no events may have been idle all along, or may not have been recorded. The scheduler's events on the
 * other CPUs tell which. Only the first are looked at, so that the answer is there before any pass, and never changes.
 */
#include "model/order/merge.h"
#include "model/state/event_map_private.h"
#include "model/state/system_state.h"

enum {
	MOST_EVENTS = 4096,
	MOST_ROWS_DECODED = 200000,
	/* A recorder that turns its events on one by one may miss a few wakeups. */
	LEAST_ANOMALIES = 2,
	SWITCHES_PER_ANOMALY = 16,
	/* No real system has this many switches on one CPU while all its others do nothing. */
	MANY_SWITCHES = 16,
};

struct evidence {
	bool *has_events; /* by CPU */
	bool names_silent_cpu;
	uint64_t switches, anomalies;
};

static void find_cpus_with_events(const struct event_map *event_map, const struct source *source, bool *has_events)
{
	struct trace *trace = event_map->trace;

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		if (stream->source != source || stream->is_side_band)
			continue;
		if (stream->cpu != CPU_UNKNOWN) {
			struct stream_totals totals = indexer_totals(&trace->indexer, stream);

			/* What a loss hides is a gap already. */
			has_events[stream->cpu] |= totals.events || totals_have_gap_rows(&totals);
			continue;
		}
		for (uint32_t number = 0, count = trace_blocks_until(stream, event_map->until); number < count;
		     number++) {
			const struct summary *summary = block_summary(stream_block(stream, number));

			for (uint32_t key = 0; key < summary->key_count; key++)
				has_events[summary->dictionary[key].cpu] = true;
		}
	}
}

static void add_evidence(struct evidence *evidence, struct system_state *system, const struct state_event *event)
{
	bool names_cpu = event->kind == STATE_WAKEUP || event->kind == STATE_WAKING || event->kind == STATE_MIGRATION;
	const struct task_state *task =
		system_state_find_task(system, event->kind == STATE_SWITCH ? event->other : event->task);

	if (names_cpu && event->value < MAX_CPUS)
		evidence->names_silent_cpu |= !evidence->has_events[event->value];
	if (event->kind == STATE_MIGRATION && (uint32_t)event->other < MAX_CPUS)
		evidence->names_silent_cpu |= !evidence->has_events[event->other];
	evidence->switches += event->kind == STATE_SWITCH;
	/* It is an anomaly if a task runs with no wakeup, or is woken twice without running. */
	if (task && event->kind == STATE_SWITCH)
		evidence->anomalies += status_is_asleep(task->status) && system->coverage->has_wakeups;
	else if (task && event->kind == STATE_WAKEUP)
		evidence->anomalies += task->has_wakeup;
}

static void examine_first_events(struct event_map *event_map, const struct source *source, struct evidence *evidence)
{
	struct trace *trace = event_map->trace;
	bool *members = NEW_ARRAY(bool, trace->recording->catalog.types.count);

	for (size_t i = 0; i < trace->recording->catalog.types.count; i++) {
		const struct bound_rule *bound = &event_map->bound_rules[i];

		members[i] = bound->rule && bound->source == source && rule_is_wanted(bound->rule, 0);
	}
	SCOPED(type_selection) rows = type_selection_new(trace, members);
	SCOPED(merge) merge = merge_start(trace, rows.selection, POSITION_START, FORWARD, NO_DEADLINE);
	SCOPED(idmap) blocks = { 0 };
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	struct system_state system;
	size_t decoded = 0;
	struct state_event event;
	struct row row;

	merge.until = event_map->until;
	system_state_init(&system, &event_map->sources[source->number]);
	for (size_t events = 0; events < MOST_EVENTS && decoded < MOST_ROWS_DECODED && !evidence->names_silent_cpu &&
				merge_next(&merge, &row) == MERGE_ROW && row.position.time <= event_map->until;
	     events++) {
		uint32_t known = blocks.count;

		if (idmap_add(&blocks, trace_block(trace, &row.position)->serial) == known)
			decoded += row.events->rows.count;
		if (row.stream->source != source || !event_map_read(event_map, formatter, &row, &event))
			continue;
		add_evidence(evidence, &system, &event);
		system_state_apply(&system, &event);
	}
	system_state_free(&system);
	formatter_return(formatter);
	free(members);
}

bool event_map_finds_unrecorded_cpus(struct event_map *event_map, const struct source *source)
{
	const struct coverage *coverage = &event_map->sources[source->number];
	bool lacks_switches = false;
	size_t silent = 0;

	vec_each(cpu, coverage->cpus)
		lacks_switches |= !cpu->has_switches;
	if (coverage->is_cut_described || coverage->is_of_wakeup_tracer ||
	    (!lacks_switches && !source->may_have_more_cpus))
		return false;
	struct evidence evidence = { .has_events = NEW_ARRAY(bool, CPU_UNKNOWN + 1) };

	find_cpus_with_events(event_map, source, evidence.has_events);
	for (size_t cpu = 0; cpu < coverage->cpus.count; cpu++)
		silent += !evidence.has_events[cpu];
	if (coverage->has_kind[STATE_SWITCH] || coverage->has_kind[STATE_WAKEUP])
		examine_first_events(event_map, source, &evidence);
	free(evidence.has_events);
	bool has_lone_cpu = silent && silent + 1 == coverage->cpus.count && evidence.switches >= MANY_SWITCHES;

	return evidence.names_silent_cpu || has_lone_cpu || (silent && source->cut_filter) ||
	       evidence.anomalies >= MAX(LEAST_ANOMALIES, evidence.switches / SWITCHES_PER_ANOMALY);
}
