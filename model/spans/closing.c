#include "model/spans/closing.h"

#include "model/spans/by_key.h"
#include "model/spans/by_state.h"

#define LONGEST_LOOK_BACK (20 * MILLISECOND)

static const enum span_kind keyed_kinds[] = { SPAN_BLOCK, SPAN_MARKER };

void closings_free(struct closings *closings)
{
	replay_free(&closings->replay);
	for (size_t i = 0; i < COUNT_OF(closings->readers); i++)
		half_reader_free(closings->readers[i]);
	*closings = (struct closings){ 0 };
}

bool type_may_close_span(const struct event_type *type)
{
	const struct field *fields[SLOT_COUNT];
	struct span stem;
	const struct term *term = term_of(type, fields, &stem);

	return term ? term->kind == FACT_SWITCH || term->kind == FACT_LEAVE || term->kind == FACT_RETURN
		    : type_may_end_keyed_span(type);
}

struct catcher {
	const struct coverage *coverage;
	struct pair pair;
	bool is_found;
};

static void catch_span(void *context, const struct pair *pair, unsigned gap_kinds)
{
	struct catcher *catcher = context;

	catcher->pair = *pair;
	catcher->is_found = !pair_crosses_gap(catcher->coverage, pair, gap_kinds);
}

static void ignore_span(void *context, const struct pair *pair, enum doubt doubt)
{
	(void)context, (void)pair, (void)doubt;
}

static bool find_by_state(struct closings *closings, const struct row *end, enum span_kind *kind, struct pair *pair)
{
	const struct chronicle *chronicle = closings->chronicle;
	const struct term *term = vocabulary_term(chronicle->vocabulary, end->type);
	uint16_t source = (uint16_t)end->stream->source->number;
	struct position after = position_after(end->position);
	struct catcher catcher = { .coverage = chronicle_coverage(chronicle, source) };
	struct pair_sink sink = { .take = catch_span, .set_apart = ignore_span, .context = &catcher };

	if (!term)
		return false;
	*kind = term->kind == FACT_SWITCH ? SPAN_WAKEUP : span_kind_of_mode(term->mode);
	chronicle_seek(chronicle, &closings->replay, &end->position);
	struct span_watcher watcher = { .sink = &sink,
					.vocabulary = chronicle->vocabulary,
					.source = source,
					.wants_wakeups = *kind == SPAN_WAKEUP,
					.modes = span_kind_modes(*kind),
					.machine = &closings->replay.machines[source] };

	span_watcher_start(&watcher);
	replay_advance(&closings->replay, &after);
	watcher.machine->observer = (struct observer){ 0 };
	*pair = catcher.pair;
	return catcher.is_found;
}

bool closings_find(struct closings *closings, const struct position *end, enum span_kind *kind, struct pair *pair)
{
	struct vocabulary *vocabulary = closings->chronicle->vocabulary;
	SCOPED(held_row) held = trace_row(vocabulary->trace, end);

	if (held.row.mark || !type_may_close_span(held.row.type))
		return false;
	if (!type_may_end_keyed_span(held.row.type))
		return find_by_state(closings, &held.row, kind, pair);
	for (size_t i = 0; i < COUNT_OF(keyed_kinds); i++) {
		*kind = keyed_kinds[i];
		if (!closings->readers[i])
			closings->readers[i] = half_reader_new(vocabulary->trace, *kind, &vocabulary->labels);
		if (pair_by_looking_back(closings->readers[i], vocabulary, end, clock_now() + LONGEST_LOOK_BACK, pair))
			return true;
	}
	return false;
}
