#include "model/spans/steps.h"

#include "model/pass/ordered_pass.h"
#include "model/spans/digests.h"
#include "model/spans/span_keys.h"

struct run {
	const struct step_pass *pass;
	bool has_ended;
};

static bool is_selected(const struct step_pass *pass, const struct row *row)
{
	if (!pass->has_selection || row->type->is_side_band)
		return false;
	const struct row_bitmap *selected =
		selection_bitmap(pass->selection, trace_block(pass->event_map->trace, &row->position));

	return selected && row_bitmap_has(selected, row->position.row);
}

static size_t read_steps(const struct run *run, struct formatter *formatter, const struct row *row, struct step *steps)
{
	const struct step_pass *pass = run->pass;
	bool is_row_selected = is_selected(pass, row);
	struct span_edge edges[MOST_EDGES];

	steps[0].reader = NULL;
	steps[0].is_selected = is_row_selected;
	size_t count = event_map_read(pass->event_map, formatter, row, &steps[0].event);

	for (size_t i = 0; i < MOST_READERS && pass->readers[i]; i++) {
		size_t edge_count = edge_reader_read(pass->readers[i], formatter, row, edges);

		for (size_t edge = 0; edge < edge_count; edge++)
			steps[count++] = (struct step){ .reader = pass->readers[i],
							.is_selected = is_row_selected,
							.edge = edges[edge] };
	}
	uint64_t digest = count && pass->keys ? span_keys_digest(pass->keys, formatter, row) : NO_DIGEST;

	for (size_t i = 0; i < count; i++)
		steps[i].digest = digest;
	return count;
}

static bool take_steps(struct run *run, const struct step *steps, size_t count)
{
	run->has_ended = !run->pass->take(run->pass->context, steps, count);
	return !run->has_ended;
}

DEFINE_ITEM_PASS(run_steps, struct run, struct step, 1 + MOST_READERS * MOST_EDGES, read_steps, take_steps)

bool step_pass_run(const struct step_pass *pass, const struct progress *progress)
{
	struct trace *trace = pass->event_map->trace;
	size_t type_count = trace->recording->catalog.types.count;
	bool *members = NEW_ARRAY(bool, type_count);
	struct run run = { .pass = pass };

	for (size_t i = 0; i < MOST_READERS && pass->readers[i]; i++)
		for (size_t type = 0; type < type_count; type++)
			members[type] |= pass->readers[i]->members[type];
	SCOPED(type_selection) rows = event_map_select(pass->event_map, members);
	struct event_range range = { .trace = trace, .selection = rows.selection, .from = pass->from, .to = pass->to };

	free(members);
	return run_steps((struct ordered_pass){ .range = range, .makes_little = !pass->readers[0] }, &run, progress) ||
	       run.has_ended;
}
