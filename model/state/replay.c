#include "model/state/replay.h"

#include "loader/reader.h"
#include "model/order/merge.h"
#include "model/state/holes.h"
#include "model/state/saved_state.h"

/* A filter may have left out all the switches of a CPU that had them, and nothing says when its task left it. */
static void forget_cpus_without_switches(struct system_state *system)
{
	for (size_t number = 0; number < system->cpus.count; number++) {
		struct cpu_state *cpu = &system->cpus.at[number];

		cpu->is_recorded = coverage_has_switches(system->coverage, number);
		if (cpu->is_recorded)
			continue;
		if (cpu->running != NO_SLOT)
			system_state_take_hole(system, &(struct hole){ .subject = system->tasks.at[cpu->running].id,
								       .kind = HOLE_GENERATION });
		system_state_take_hole(system, &(struct hole){ .subject = (int32_t)number, .kind = HOLE_POWER });
	}
}

static void start_system(struct event_map *event_map, struct source *source, struct system_state *system)
{
	const struct cut_record *record = &event_map->cut_records[source->number];
	struct coverage *coverage = &event_map->sources[source->number];

	system_state_init(system, coverage);
	if (!record->state.len)
		return;
	if (!system_state_load(system, &event_map->labels, record)) {
		source_add_note(source, "the state at its start is damaged, so it is not used");
		system_state_reset(system, coverage);
	} else if (source->cut_filter && !coverage->is_cut_described) {
		forget_cpus_without_switches(system);
	}
}

static size_t source_count(const struct replay *replay)
{
	return replay->event_map->trace->recording->sources.count;
}

static const struct hole *next_hole(const struct system_state *system)
{
	const struct coverage *coverage = system->coverage;

	return system->holes_passed < coverage->holes.count ? &coverage->holes.at[system->holes_passed] : NULL;
}

/* Sets the replay's @next_hole, and returns the source that has that hole. */
static uint16_t find_next_hole(struct replay *replay)
{
	uint16_t source = 0;

	replay->next_hole = INT64_MAX;
	for (size_t i = 0; i < source_count(replay); i++) {
		const struct hole *hole = next_hole(&replay->systems[i]);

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
		struct system_state *system = &replay->systems[i];

		system->holes_passed =
			vec_count_leading(hole, system->coverage->holes, hole->time < replay->position.time);
		system_state_revise_tasks(system);
	}
	find_next_hole(replay);
}

struct replay replay_new(struct event_map *event_map)
{
	const struct recording *recording = event_map->trace->recording;
	struct replay replay = { .event_map = event_map,
				 .systems = NEW_ARRAY(struct system_state, recording->sources.count),
				 .position = POSITION_START,
				 .passed = { .end = POSITION_START, .time = INT64_MIN } };

	vec_each(source, recording->sources)
		start_system(event_map, *source, &replay.systems[(*source)->number]);
	replay_resume(&replay);
	return replay;
}

void replay_start_learning(struct replay *replay)
{
	for (size_t i = 0; i < source_count(replay); i++) {
		struct system_state *system = &replay->systems[i];

		system->learning = &replay->event_map->sources[i];
		/* The state at a cut's start may have more CPUs than the cut. */
		if (system->cpus.count)
			coverage_cpu(system->learning, system->cpus.count - 1);
	}
}

void replay_finish(struct replay *replay)
{
	struct trace *trace = replay->event_map->trace;

	replay_pass_holes(replay, event_map_end(replay->event_map).time);
	vec_each(source, trace->recording->sources) {
		struct position end = position_after_time(event_map_totals(replay->event_map, *source).last_time);

		system_state_finish(&replay->systems[(*source)->number], &end);
	}
}

bool replay_pass_holes(struct replay *replay, int64_t time)
{
	while (!replay->is_halted) {
		uint16_t source = find_next_hole(replay);
		struct system_state *system = &replay->systems[source];

		if (replay->next_hole >= time)
			return true;
		struct state_event event = { .position = position_of_absent_event(replay->next_hole),
					     .actor = TASK_UNKNOWN,
					     .cpu = CPU_UNKNOWN,
					     .source = source,
					     .kind = STATE_HOLE };

		for (const struct hole *hole; (hole = next_hole(system)) && hole->time == event.position.time;
		     system->holes_passed++)
			system_state_take_hole(system, hole);
		replay->position = position_after(event.position);
		if (replay->listener)
			replay->listener(replay->context, system, &event);
	}
	return false;
}

void replay_take_tied_holes(struct system_state *system, int64_t time)
{
	const struct coverage *coverage = system->coverage;

	size_t too_many = system->holes_passed + MOST_TIED_HOLES;

	if (too_many < coverage->holes.count && coverage->holes.at[too_many].time == time) {
		system_state_take_hole(system, &(struct hole){ .kind = HOLE_ALL });
		return;
	}
	for (size_t i = system->holes_passed; i < coverage->holes.count && coverage->holes.at[i].time == time; i++)
		if (coverage->holes.at[i].is_tied)
			system_state_take_hole(system, &coverage->holes.at[i]);
}

static void free_systems(struct replay *replay)
{
	for (size_t i = 0; replay->systems && i < source_count(replay); i++)
		system_state_free(&replay->systems[i]);
	free(replay->systems);
	replay->systems = NULL;
}

void replay_free(struct replay *replay)
{
	free_systems(replay);
	if (replay->anchor)
		free_systems(replay->anchor);
	free(replay->anchor);
	replay->anchor = NULL;
}

void replay_advance(struct replay *replay, const struct position *wanted)
{
	struct event_map *event_map = replay->event_map;
	struct position end = position_min(*wanted, event_map_end(event_map));
	const struct position *to = &end;
	SCOPED(merge) merge =
		merge_start(event_map->trace, event_map->rows.selection, replay->position, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(event_map->trace, PRINT_ONE_LINE);
	struct state_event event = { 0 };
	struct row row;

	merge.until = to->time;
	replay->is_halted = false;
	while (!replay->is_halted && merge_next(&merge, &row) == MERGE_ROW && position_before(&row.position, to))
		if (event_map_read(event_map, formatter, &row, &event) && replay_apply(replay, &event) &&
		    replay->is_halted)
			replay->position = position_after(event.position);
	formatter_return(formatter);
	/* A position just after a hole lies beyond every row of that time. */
	bool is_past_ties = to->stream == NOT_IN_RECORDING && to->row && to->time != INT64_MAX;

	if (replay_pass_holes(replay, to->time + is_past_ties))
		replay->position = *to;
}
