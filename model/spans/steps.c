#include "model/spans/steps.h"

#include "model/pass/ordered_pass.h"

struct run {
	const struct step_pass *pass;
	const struct progress *progress;
	bool has_ended;
};

static bool is_picked(const struct step_pass *pass, const struct row *row)
{
	if (!pass->has_selection || row->type->is_side_band)
		return false;
	const struct row_bitmap *picks =
		selection_bitmap(pass->picks, trace_block(pass->event_map->trace, &row->position));

	return picks && row_bitmap_has(picks, row->position.row);
}

static void read_steps(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		       struct text *out)
{
	const struct step_pass *pass = context;
	struct step *step = (struct step *)text_room(out, sizeof(*step));
	bool is_row_picked = is_picked(pass, row);
	struct span_edge edges[2];

	(void)previous_time;
	step->reader = NULL;
	step->is_picked = is_row_picked;
	if (event_map_read(pass->event_map, formatter, row, &step->event))
		out->len += sizeof(*step);
	for (size_t i = 0; i < COUNT_OF(pass->readers) && pass->readers[i]; i++) {
		for (size_t count = edge_reader_read(pass->readers[i], formatter, row, edges), edge = 0; edge < count;
		     edge++) {
			step = (struct step *)text_room(out, sizeof(*step));
			*step = (struct step){ .reader = pass->readers[i],
					       .is_picked = is_row_picked,
					       .edge = edges[edge] };
			out->len += sizeof(*step);
		}
	}
}

static bool take_interval(void *context, struct slice text, double progress)
{
	struct run *run = context;

	run->has_ended =
		!run->pass->take(run->pass->context, (const struct step *)text.at, text.len / sizeof(struct step));
	return !run->has_ended && (!run->progress->report || run->progress->report(run->progress->context, progress));
}

bool step_pass_run(const struct step_pass *pass, const struct progress *progress)
{
	struct trace *trace = pass->event_map->trace;
	size_t type_count = trace->recording->catalog.types.count;
	bool *members = NEW_ARRAY(bool, type_count);
	struct run run = { .pass = pass, .progress = progress };

	for (size_t i = 0; i < COUNT_OF(pass->readers) && pass->readers[i]; i++)
		for (size_t type = 0; type < type_count; type++)
			members[type] |= pass->readers[i]->members[type];
	SCOPED(type_selection) rows = event_map_select(pass->event_map, members);

	free(members);
	return ordered_pass_run(&(struct ordered_pass){ .trace = trace,
							.selection = rows.selection,
							.from = pass->from,
							.to = pass->to,
							.style = PRINT_ONE_LINE,
							.format = read_steps,
							.format_context = pass,
							.is_background = progress->is_background,
							.consume = take_interval,
							.consume_context = &run }) ||
	       run.has_ended;
}
