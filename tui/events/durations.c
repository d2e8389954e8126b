#include "tui/events/durations.h"

/* With less, only some rows would have their words, which looks ragged. */
enum { LEAST_ROOM_FOR_WORDS = 18 };

void durations_free(struct durations *durations)
{
	const struct state_history *history = durations->lookup.history;

	span_lookup_free(&durations->lookup);
	state_history_free(history);
	vec_free(durations->rows);
}

static const struct duration *find(const struct durations *durations, const struct position *position)
{
	vec_each(duration, durations->rows)
		if (position_same_row(&duration->row, position))
			return duration;
	return NULL;
}

/* An exit in a function graph has a duration of its own to show. */
static bool is_candidate(const struct graph_reader *graph, const struct row *row)
{
	const struct graph_fields *call = &graph->types[row->type->number];

	return !row->gap_row && span_kind_closed_by(row->type) && !(call->edge == EDGE_EXIT && call->depth);
}

enum pace durations_work(struct durations *durations, int64_t deadline, bool *has_news)
{
	const struct viewport *viewport = durations->viewport;
	struct durations renewed = { 0 };
	enum pace pace = PACE_DONE;
	bool has_worked = false;

	if (durations->lookup.history != document_history(durations->document)) {
		durations_free(durations);
		durations->lookup.history = state_history_share(document_history(durations->document));
	}
	for (size_t i = viewport->top; i < viewport_bottom(viewport); i++) {
		const struct duration *known = find(durations, &viewport->rows.at[i]);

		if (known) {
			vec_push(renewed.rows, *known);
			continue;
		}
		SCOPED(held_row) held = trace_row(durations->document->trace, &viewport->rows.at[i]);
		struct span span = { .task = 0 };

		if (!is_candidate(durations->graph, &held.row)) {
			vec_push(renewed.rows, (struct duration){ .row = held.row.position });
		} else if (!document_history_at(durations->document, held.row.position.time)) {
			continue;
		} else if (has_worked && clock_now() >= deadline) {
			pace = PACE_WORKING;
		} else {
			const struct span_kind *kind = span_lookup_find(&durations->lookup, &held.row.position, &span);

			vec_push(renewed.rows, (struct duration){ .row = held.row.position,
								  .kind = kind,
								  .length = span_duration(&span) });
			*has_news |= kind != NULL;
			has_worked = true;
		}
	}
	vec_free(durations->rows);
	durations->rows = renewed.rows;
	return pace;
}

int64_t durations_length(const struct durations *durations, const struct position *position)
{
	const struct duration *duration = find(durations, position);

	return duration && duration->kind ? duration->length : 0;
}

void durations_format(const struct durations *durations, const struct row *row, int room, struct line *out)
{
	const struct duration *duration = find(durations, &row->position);
	bool is_in_ticks = row->stream->buffer->is_in_ticks;

	if (!duration || !duration->kind)
		return;
	line_printf(out, ROLE_ACCENT, " %s %s", span_kind_verb(duration->kind),
		    duration_text(duration->length, is_in_ticks).text);
	if (out->width <= room && room >= LEAST_ROOM_FOR_WORDS)
		return;
	line_clear(out);
	line_printf(out, ROLE_ACCENT, " %s", brief_duration_text(duration->length, is_in_ticks).text);
}
