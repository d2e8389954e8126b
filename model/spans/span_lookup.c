#include "model/spans/span_lookup.h"

#include "model/spans/by_key.h"
#include "model/spans/by_state.h"

#define LONGEST_LOOK_BACK (20 * MILLISECOND)

static const enum span_kind keyed_kinds[] = { SPAN_BLOCK, SPAN_MARKER };

void span_lookup_free(struct span_lookup *span_lookup)
{
	replay_free(&span_lookup->replay);
	for (size_t i = 0; i < COUNT_OF(span_lookup->readers); i++)
		edge_reader_free(span_lookup->readers[i]);
	*span_lookup = (struct span_lookup){ 0 };
}

bool type_may_close_span(const struct event_type *type)
{
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	return rule ? rule->kind == STATE_SWITCH || rule->kind == STATE_LEAVE || rule->kind == STATE_RETURN
		    : type_may_end_keyed_span(type);
}

struct catcher {
	const struct coverage *coverage;
	struct span span;
	bool is_found;
};

static void catch_span(void *context, const struct span *span, unsigned gap_kinds)
{
	struct catcher *catcher = context;

	catcher->span = *span;
	catcher->is_found = !span_crosses_gap(catcher->coverage, span, gap_kinds);
}

static void ignore_span(void *context, const struct span *span, enum doubt doubt)
{
	(void)context, (void)span, (void)doubt;
}

static bool find_by_state(struct span_lookup *span_lookup, const struct row *end, enum span_kind *kind,
			  struct span *span)
{
	const struct state_history *history = span_lookup->history;
	const struct event_rule *rule = event_map_rule(history->event_map, end->type);
	uint16_t source = (uint16_t)end->stream->source->number;
	struct position after = position_after(end->position);
	struct catcher catcher = { .coverage = state_history_coverage(history, source) };
	struct span_sink sink = { .take = catch_span, .set_apart = ignore_span, .context = &catcher };

	if (!rule)
		return false;
	*kind = rule->kind == STATE_SWITCH ? SPAN_WAKEUP : span_kind_of_context(rule->exec_context);
	state_history_seek(history, &span_lookup->replay, &end->position);
	struct span_watcher watcher = { .sink = &sink,
					.event_map = history->event_map,
					.source = source,
					.wants_wakeups = *kind == SPAN_WAKEUP,
					.contexts = span_kind_contexts(*kind),
					.system = &span_lookup->replay.systems[source] };

	span_watcher_start(&watcher);
	replay_advance(&span_lookup->replay, &after);
	watcher.system->observer = (struct observer){ 0 };
	*span = catcher.span;
	return catcher.is_found;
}

bool span_lookup_find(struct span_lookup *span_lookup, const struct position *end, enum span_kind *kind,
		      struct span *span)
{
	struct event_map *event_map = span_lookup->history->event_map;
	SCOPED(held_row) held = trace_row(event_map->trace, end);

	if (held.row.gap_row || !type_may_close_span(held.row.type))
		return false;
	if (!type_may_end_keyed_span(held.row.type))
		return find_by_state(span_lookup, &held.row, kind, span);
	for (size_t i = 0; i < COUNT_OF(keyed_kinds); i++) {
		*kind = keyed_kinds[i];
		if (!span_lookup->readers[i])
			span_lookup->readers[i] = edge_reader_new(event_map->trace, *kind, &event_map->labels);
		if (find_span_by_looking_back(span_lookup->readers[i], event_map, end, clock_now() + LONGEST_LOOK_BACK,
					      span))
			return true;
	}
	return false;
}
