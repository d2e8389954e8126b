#include "model/spans/span_lookup.h"

#include "model/spans/by_key.h"
#include "model/spans/by_state.h"

#define LONGEST_LOOK_BACK (20 * MILLISECOND)

void span_lookup_free(struct span_lookup *lookup)
{
	replay_free(&lookup->replay);
	for (size_t i = 0; lookup->readers && i < span_kind_count(); i++)
		edge_reader_free(lookup->readers[i]);
	free(lookup->readers);
	*lookup = (struct span_lookup){ 0 };
}

const struct span_kind *span_kind_closed_by(const struct event_type *type)
{
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	if (rule && span_kind_ended_by(rule))
		return span_kind_ended_by(rule);
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (kind->edges && edge_format_may_end_at(kind->edges, type))
			return kind;
	return NULL;
}

struct finding {
	const struct coverage *coverage;
	struct span span;
	bool is_found;
};

static void note_span(void *context, const struct span *span, unsigned gap_kinds)
{
	struct finding *finding = context;

	finding->span = *span;
	finding->is_found = !span_crosses_gap(finding->coverage, span, gap_kinds);
}

static void ignore_span(void *context, const struct span *span, enum doubt doubt)
{
	(void)context, (void)span, (void)doubt;
}

static bool find_by_state(struct span_lookup *lookup, const struct row *end, const struct span_kind *kind,
			  struct span *span)
{
	const struct state_history *history = lookup->history;
	uint16_t source = (uint16_t)end->stream->source->number;
	struct position after = position_after(end->position);
	struct finding finding = { .coverage = state_history_coverage(history, source) };
	struct span_sink sink = { .take = note_span, .set_apart = ignore_span, .context = &finding };

	if (!event_map_rule(history->event_map, end->type))
		return false;
	state_history_seek(history, &lookup->replay, &end->position);
	struct span_watcher watcher = { .sink = &sink,
					.event_map = history->event_map,
					.source = source,
					.kind = kind,
					.system = &lookup->replay.systems[source] };

	span_watcher_start(&watcher);
	replay_advance(&lookup->replay, &after);
	watcher.system->observer = (struct observer){ 0 };
	*span = finding.span;
	return finding.is_found;
}

static const struct edge_reader *reader_of(struct span_lookup *lookup, const struct span_kind *kind)
{
	struct event_map *event_map = lookup->history->event_map;

	if (!lookup->readers)
		lookup->readers = NEW_ARRAY(struct edge_reader *, span_kind_count());
	struct edge_reader **reader = &lookup->readers[kind - span_kinds];

	if (!*reader)
		*reader = edge_reader_new(event_map->trace, kind->edges, &event_map->labels);
	return *reader;
}

static bool find_by_key(struct span_lookup *lookup, const struct position *end, const struct span_kind *kind,
			struct span *span)
{
	return find_span_by_looking_back(reader_of(lookup, kind), lookup->history->event_map, end,
					 lookup->is_patient ? NO_DEADLINE : clock_now() + LONGEST_LOOK_BACK, span);
}

const struct span_kind *span_lookup_find(struct span_lookup *lookup, const struct position *end, struct span *span)
{
	SCOPED(held_row) held = trace_row(lookup->history->event_map->trace, end);
	const struct span_kind *kind = held.row.gap_row ? NULL : span_kind_closed_by(held.row.type);

	if (!kind)
		return NULL;
	bool is_found = kind->edges ? find_by_key(lookup, &held.row.position, kind, span)
				    : find_by_state(lookup, &held.row, kind, span);

	return is_found ? kind : NULL;
}

const struct span_kind *span_lookup_find_from(struct span_lookup *lookup, const struct position *begin,
					      struct span *span)
{
	struct position end;

	/* The look back from its end applies all the rules that make a span sound. */
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (kind->edges && find_end_by_looking_ahead(reader_of(lookup, kind), begin, &end))
			return find_by_key(lookup, &end, kind, span) && !position_before(begin, &span->begin) ? kind
													      : NULL;
	return NULL;
}
