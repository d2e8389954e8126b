#include "model/calls/own_switches.h"

#include "loader/kernel/prev_state.h"
#include "model/pass/ordered_pass.h"

/* A task goes through these in turn. */
enum step_kind { STEP_NONE, STEP_IN, STEP_SAMPLE, STEP_OUT };

struct step {
	struct position position;
	int32_t task;
	uint16_t source;
	uint8_t kind;
	bool is_preempted;
};

struct pairing {
	struct own_switches *switches;
	const struct event_range *range;
	struct event_map *event_map; /* only for its losses */
	struct idmap tasks;	     /* indexes @latest */
	VEC(struct step) latest;     /* a switch out has the position of its sample */
};

/* The record for a whole CPU has the same name, but it also tells the other task. */
static bool is_own_record(const struct event_type *type)
{
	return type->is_side_band && strcmp(type->name, "switch") == 0 && !type_field(type, slice_of("other_tid"));
}

static bool block_has_own_records(const struct recording *recording, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (is_own_record(recording_type(recording, summary->dictionary[i].type)))
			return true;
	return false;
}

bool source_has_own_switches(const struct source *source)
{
	for (uint32_t i = 0; i < source->recording->stream_count; i++) {
		struct stream *stream = recording_stream(source->recording, i);

		for (uint32_t block = 0;
		     stream->source == source && stream->is_side_band && block < stream->block_count; block++)
			if (block_has_own_records(source->recording, block_summary(stream_block(stream, block))))
				return true;
	}
	return false;
}

static size_t read_step(const struct pairing *pairing, struct formatter *formatter, const struct row *row,
			struct step *step)
{
	const struct field *field = row->type->is_side_band ? type_field(row->type, slice_of("misc")) : NULL;
	uint64_t misc;

	(void)formatter;
	*step = (struct step){
		.position = row->position, .task = row->task, .source = row->stream->source->number, .kind = STEP_SAMPLE
	};
	if (!field || !field_integer(field, row->payload, &misc))
		return pairing->switches->is_sample[row->type->number];
	enum prev_state state = prev_state_of_perf_switch(misc);

	step->kind = state == PREV_STATE_NONE ? STEP_IN : STEP_OUT;
	step->is_preempted = state == PREV_STATE_RUNNABLE;
	return 1;
}

/* @end is the step that came next, or NULL if none did. */
static void end_span(const struct pairing *pairing, const struct step *begin, const struct step *end)
{
	const struct own_switches *switches = pairing->switches;
	bool is_run = begin->kind == STEP_IN;
	struct span span = { .begin = begin->position,
			     .end = end ? end->position : begin->position,
			     .part = begin->is_preempted ? 0 : PART_UNKNOWN,
			     .task = begin->task,
			     .source = begin->source,
			     .status = is_run ? STATUS_RUNNING : STATUS_UNKNOWN };
	bool is_paired = end && (is_run ? end->kind == STEP_SAMPLE : begin->kind == STEP_OUT && end->kind == STEP_IN);

	if (is_paired && !coverage_has_gap(&pairing->event_map->sources[begin->source], LOST_ANY, CPU_UNKNOWN,
					   &span.begin, &span.end))
		switches->visit(switches->context, &span);
	else
		switches->visit_apart(switches->context, &span);
}

static void take_step(struct pairing *pairing, const struct step *step)
{
	uint32_t number = idmap_add(&pairing->tasks, (uint64_t)step->source << 32 | (uint32_t)step->task);

	if (number == pairing->latest.count)
		vec_push(pairing->latest, (struct step){ 0 });
	struct step *latest = &pairing->latest.at[number];

	if (step->kind == STEP_OUT && latest->kind == STEP_SAMPLE) {
		latest->kind = STEP_OUT;
		latest->is_preempted = step->is_preempted;
		return;
	}
	if (latest->kind != STEP_NONE)
		end_span(pairing, latest, step);
	*latest = *step;
	if (step->kind == STEP_OUT) {
		latest->kind = STEP_NONE;
		pairing->switches->unsampled += event_range_encloses(pairing->range, &step->position);
	}
}

static bool take_steps(struct pairing *pairing, const struct step *steps, size_t count)
{
	for (size_t i = 0; i < count; i++)
		take_step(pairing, &steps[i]);
	return true;
}

DEFINE_ITEM_PASS(pass_over_steps, struct pairing, struct step, 1, read_step, take_steps)

bool own_switches_pair(struct own_switches *switches, const struct event_range *range, const struct progress *progress)
{
	struct trace *trace = range->trace;
	const struct catalog *catalog = &trace->recording->catalog;
	struct pairing pairing = { .switches = switches,
				   .range = range,
				   .event_map = event_map_new(trace, (struct event_map_scope){ 0 }) };
	bool *is_wanted = NEW_ARRAY(bool, catalog->types.count);

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++)
		is_wanted[i] = switches->is_sample[i] || is_own_record(catalog->types.at[i]);
	SCOPED(type_selection) rows = type_selection_new(trace, is_wanted);
	bool is_done = pass_over_steps(
		(struct ordered_pass){ .range = event_range_whole(trace, rows.selection), .makes_little = true },
		&pairing, progress);

	vec_each(latest, pairing.latest)
		if (latest->kind != STEP_NONE)
			end_span(&pairing, latest, NULL);
	free(is_wanted);
	event_map_free(pairing.event_map);
	idmap_free(&pairing.tasks);
	vec_free(pairing.latest);
	return is_done;
}
