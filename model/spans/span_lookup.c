#include "model/spans/span_lookup.h"

#include "model/order/merge.h"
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

static struct span_role role_among_edges(struct span_lookup *lookup, struct formatter *formatter, const struct row *row)
{
	struct span_edge edges[MOST_EDGES];

	for (const struct span_kind *kind = span_kinds; kind->name; kind++) {
		if (!kind->edges || !reader_of(lookup, kind)->members[row->type->number])
			continue;
		if (edge_reader_read(reader_of(lookup, kind), formatter, row, edges) && edges[0].role != EDGE_IS_WHOLE)
			return (struct span_role){ .is = edges[0].role == EDGE_ENDS ? SPAN_ROLE_ENDS : SPAN_ROLE_BEGINS,
						   .kind = kind };
		if (kind == span_kind_named("marker"))
			return (struct span_role){ .is = SPAN_ROLE_MESSAGE, .kind = kind };
	}
	return (struct span_role){ .is = SPAN_ROLE_NONE };
}

struct span_role span_lookup_role(struct span_lookup *lookup, const struct position *position)
{
	struct event_map *event_map = lookup->history->event_map;
	const struct span_kind *syscalls = span_kind_named("syscall");
	SCOPED(held_row) held = trace_row(event_map->trace, position);
	struct state_event event;

	if (held.row.gap_row)
		return (struct span_role){ .is = SPAN_ROLE_NONE };
	struct formatter *formatter = formatter_borrow(event_map->trace, PRINT_ONE_LINE);
	struct span_role role = role_among_edges(lookup, formatter, &held.row);

	if (span_kind_closed_by(held.row.type) == syscalls)
		role = (struct span_role){ .is = SPAN_ROLE_ENDS, .kind = syscalls };
	else if (event_map_read(event_map, formatter, &held.row, &event) && event.kind == STATE_ENTER &&
		 event.exec_context == EXEC_SYSCALL)
		role = (struct span_role){ .is = SPAN_ROLE_BEGINS, .kind = syscalls };
	formatter_return(formatter);
	return role;
}

/* Finds the next event of the same task that could close a span of the @kind. */
static bool find_next_end_of_task(struct trace *trace, const struct span_kind *kind, const struct position *begin,
				  const struct progress *progress, struct position *end)
{
	const struct catalog *catalog = &trace->recording->catalog;
	bool *members = NEW_ARRAY(bool, catalog->types.count);

	vec_each(type, catalog->types)
		members[(*type)->number] = span_kind_closed_by(*type) == kind;
	SCOPED(type_selection) ends = type_selection_new(trace, members);
	SCOPED(held_row) held = trace_row(trace, begin);
	SCOPED(merge) merge = merge_start(trace, ends.selection, position_after(*begin), FORWARD, NO_DEADLINE);
	struct row row;

	free(members);
	while (progress_report(progress, 0) && merge_next(&merge, &row) == MERGE_ROW) {
		if (!row.gap_row && row.task == held.row.task && row.stream->source == held.row.stream->source) {
			*end = row.position;
			return true;
		}
	}
	return false;
}

bool span_lookup_find_end(struct span_lookup *lookup, const struct span_kind *kind, const struct position *begin,
			  const struct progress *progress, struct position *end)
{
	if (kind->edges)
		return find_end_by_looking_ahead(reader_of(lookup, kind), begin, end);
	return find_next_end_of_task(lookup->history->event_map->trace, kind, begin, progress, end);
}
