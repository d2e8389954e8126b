#include "tui/events/durations.h"

enum { LEAST_WIDTH = 70, WIDTH_FOR_WORDS = 110 };

void durations_free(struct durations *durations)
{
	span_lookup_free(&durations->lookup);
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

	if (!durations->document->knows_index)
		return PACE_DONE;
	durations->lookup.history = document_history(durations->document);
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
		} else if (!durations->lookup.history || (has_worked && clock_now() >= deadline)) {
			pace = durations->lookup.history ? PACE_WORKING : PACE_WAITING;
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

int durations_room(const struct view *view, const struct line *line)
{
	for (size_t i = 0; i < line->roles.len; i++)
		if (line->roles.at[i] & ROLE_MATCH_BIT)
			return 0;
	/* A user who scrolls sideways wants to see the end of the text. */
	return view->shift || view->area.width < LEAST_WIDTH ? 0 : line->width;
}

void durations_draw(const struct durations *durations, struct view *view, const struct row *row, int number, int room,
		    enum emphasis emphasis)
{
	const struct duration *duration = find(durations, &row->position);
	bool has_words = view->area.width >= WIDTH_FOR_WORDS;
	SCOPED(line) line = { 0 };

	if (!duration || !duration->kind || !room)
		return;
	SCOPED(line) label = { 0 };

	if (has_words)
		line_printf(&label, ROLE_ACCENT, " %s", span_kind_verb(duration->kind));
	line_printf(
		&label, ROLE_ACCENT, " %s",
		(has_words ? duration_text : brief_duration_text)(duration->length, row->stream->buffer->is_in_ticks)
			.text);
	int hidden = room + label.width - view->area.width;

	line_string(&line, ROLE_QUIET, hidden > 0 ? glyph(GLYPH_CUT) : "");
	line_append(&line, &label);
	view->overflow = MAX(view->overflow, hidden);
	canvas_line(&(struct rect){ .y = view->area.y,
				    .x = view->area.x + view->area.width - line.width,
				    .height = view->area.height,
				    .width = line.width },
		    number + 1, &line, emphasis);
}
