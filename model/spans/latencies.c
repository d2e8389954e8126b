#include "model/spans/latencies.h"

#include "base/containers/heap.h"
#include "model/spans/by_key.h"
#include "model/spans/by_state.h"
#include "model/spans/missing_events.h"
#include "model/spans/timers.h"
#include "model/state/saved_history.h"
#include "model/stats/statistics.h"

/*
 * A contradiction, such as a switch out of a task that was not running, shows that events were missing earlier. So it
 * adds a gap that reaches back over spans which have already ended. In the first pass, such spans wait in a queue, and
 * each is checked against the gaps only once at least this many later ones have been found.
 */
enum { LEAST_SPANS_HELD = 512, SPANS_HELD_PER_CPU = 16 };

struct held_span {
	struct span span;
	unsigned gap_kinds;
};

struct gatherer {
	struct latencies *latencies;
	const struct latency_query *query;
	const struct progress *progress;

	struct formatter *formatter;
	bool knows_gaps; /* an earlier pass has found them all */
	VEC(struct held_span) held;
	size_t least_held;
	int64_t checked_until;
	bool has_checked_too_soon;
	struct idmap numbers[GROUPING_COUNT];
	struct idmap priorities; /* from a task's group and a priority to an index in @priority_counts */
	VEC(uint64_t) priority_counts;
	struct idmap ended_tasks;    /* from task_key() to an index in @deaths */
	VEC(struct position) deaths; /* POSITION_START for one that was not seen */
	unsigned groupings;
	uint32_t label;
	VEC(bool) has_key_values; /* by combination: are they the query's? */
	bool is_stopped;
};

enum grouping grouping_named(const char *text)
{
	static const char *const names[GROUP_BY_KEYS] = { "name", "task", "cpu" };
	enum grouping grouping = 0;

	while (grouping < GROUP_BY_KEYS && !slice_is(slice_trim(slice_of(text)), names[grouping]))
		grouping++;
	return grouping;
}

static struct latencies *latencies_alloc(struct trace *trace, const struct span_kind *kind, bool has_own_labels)
{
	struct latencies *latencies = NEW(struct latencies);

	latencies->trace = trace;
	latencies->kind = kind;
	if (has_own_labels) {
		latencies->labels = NEW(struct labels);
		labels_init(latencies->labels);
	}
	return latencies;
}

struct latencies *latencies_new(struct trace *trace, const struct span_kind *kind)
{
	struct latencies *latencies = latencies_alloc(trace, kind, kind->edges);

	if (latencies->labels)
		latencies->reader = edge_reader_new(trace, kind->edges, latencies->labels);
	return latencies;
}

struct latencies *latencies_for_join(struct trace *trace, struct join *join)
{
	struct latencies *latencies = latencies_alloc(trace, &joined_spans, true);

	latencies->reader = edge_reader_for_join(trace, join, latencies->labels);
	return latencies;
}

bool latencies_set_keys(struct latencies *latencies, const char *list, struct error *err)
{
	latencies->keys = span_keys_new(latencies->trace, latencies->kind, list, err);
	return latencies->keys;
}

static void forget_spans(struct latencies *latencies)
{
	distribution_free(&latencies->all.durations);
	for (size_t i = 0; i < GROUPING_COUNT; i++) {
		vec_each(group, latencies->groups[i])
			distribution_free(&group->durations);
		vec_free(latencies->groups[i]);
	}
	vec_free(latencies->longest);
	text_free(&latencies->missing_events);
	*latencies = (struct latencies){ .trace = latencies->trace,
					 .kind = latencies->kind,
					 .labels = latencies->labels,
					 .event_map = latencies->event_map,
					 .history = latencies->history,

					 .reader = latencies->reader,
					 .keys = latencies->keys };
}

void latencies_free(struct latencies *latencies)
{
	if (!latencies)
		return;
	forget_spans(latencies);
	edge_reader_free(latencies->reader);
	span_keys_free(latencies->keys);
	if (latencies->reader) {
		labels_free(latencies->labels);
		free(latencies->labels);
	}
	state_history_free(latencies->history);
	if (!latencies->history)
		event_map_free(latencies->event_map);
	free(latencies);
}

static inline bool selects_event(const struct gatherer *gatherer, const struct position *position)
{
	const struct event_range *event_range = &gatherer->query->event_range;

	return event_range_is_whole(event_range) || event_range_has_edge(event_range, position);
}

static bool selects_task(const struct gatherer *gatherer, const struct span *span)
{
	const struct latencies *latencies = gatherer->latencies;
	const struct task_choice *tasks = &gatherer->query->tasks;
	const char *name = "";

	if (tasks->name) {
		const struct source *source = latencies->trace->recording->sources.at[span->source];
		const struct task_label *label =
			formatter_label(gatherer->formatter, source, span->task, span_naming(latencies->kind, span));

		if (label->answer.is_known)
			name = label->answer.name.text;
	}
	return task_choice_has(tasks, span->task, name, span->priority);
}

static uint32_t combination_of(struct gatherer *gatherer, const struct span *span)
{
	struct latencies *latencies = gatherer->latencies;
	uint32_t combination = span_keys_classify(latencies->keys, gatherer->formatter, latencies->labels, span);

	if (UNLIKELY(combination >= MOST_GROUPS))
		gatherer->is_stopped = latencies->has_too_many_groups = true;
	return combination;
}

static bool selects_key_values(struct gatherer *gatherer, const struct span *span)
{
	uint32_t combination = combination_of(gatherer, span);

	while (gatherer->has_key_values.count <= combination) {
		SCOPED(text) values = { 0 };

		span_keys_identify(gatherer->latencies->keys, (uint32_t)gatherer->has_key_values.count, &values);
		vec_push(gatherer->has_key_values, slice_is(text_slice(&values), gatherer->query->key_values));
	}
	return gatherer->has_key_values.at[combination];
}

static inline bool selects_span(struct gatherer *gatherer, const struct span *span)
{
	const struct latency_query *query = gatherer->query;

	if ((query->has_cpu && span->cpu != query->cpu) || (query->name && span->label != gatherer->label))
		return false;
	if (task_choice_narrows(&query->tasks) && !selects_task(gatherer, span))
		return false;
	if (!selects_event(gatherer, &span->end) && !selects_event(gatherer, &span->begin))
		return false;
	return !query->key_values || selects_key_values(gatherer, span);
}

static void count_apart(struct gatherer *gatherer, const struct span *span, enum doubt doubt)
{
	const struct latency_query *query = gatherer->query;

	gatherer->latencies->apart[doubt]++;
	if (query->visit_apart && gatherer->knows_gaps)
		query->visit_apart(query->context, span);
}

static void set_apart(void *context, const struct span *span, enum doubt doubt)
{
	struct gatherer *gatherer = context;

	if (selects_span(gatherer, span))
		count_apart(gatherer, span, doubt);
}

/* Longer spans rank higher. Of two that are equally long, the one that ends earlier does. */
static inline bool ranks_lower(const struct span *a, const struct span *b)
{
	return span_duration(a) != span_duration(b) ? span_duration(a) < span_duration(b)
						    : position_before(&b->end, &a->end);
}

DEFINE_HEAP(lowest, struct span, ranks_lower)

static inline void rank(struct latencies *latencies, size_t most, const struct span *span)
{
	struct span *longest_in_bucket = &latencies->longest_in_log2_bucket[log2_bucket_of(span_duration(span))];

	if (UNLIKELY(span_duration(span) > span_duration(longest_in_bucket) || !span_duration(longest_in_bucket)))
		*longest_in_bucket = *span;
	if (UNLIKELY(latencies->longest.count < most)) {
		vec_push(latencies->longest, *span);
		lowest_rise(latencies->longest.at, latencies->longest.count);
	} else if (most && UNLIKELY(ranks_lower(latencies->longest.at, span))) {
		latencies->longest.at[0] = *span;
		lowest_sink(latencies->longest.at, most);
	}
}

static inline void add_to_totals(struct latency_group *group, const struct span *longest, int64_t part,
				 uint64_t failures)
{
	if (UNLIKELY(!group->durations.count || ranks_lower(&group->longest, longest)))
		group->longest = *longest;
	if (part == PART_UNKNOWN || group->part == PART_UNKNOWN ||
	    __builtin_add_overflow(group->part, part, &group->part))
		group->part = PART_UNKNOWN;
	group->failures += failures;
}

static inline uint64_t task_key(uint16_t source, int32_t task, uint16_t generation)
{
	return (uint64_t)source << 48 | (uint64_t)generation << 32 | (uint32_t)task;
}

static inline uint64_t group_key(enum grouping grouping, const struct span *span)
{
	if (grouping == GROUP_BY_NAME)
		return (uint64_t)span->exec_context << 32 | span->label;
	return grouping == GROUP_BY_TASK ? task_key(span->source, span->task, span->generation)
					 : (uint64_t)span->source << 32 | span->cpu;
}

static void id_reused(void *context, uint16_t source, const struct task_state *task)
{
	struct gatherer *gatherer = context;

	if (idmap_add(&gatherer->ended_tasks, task_key(source, task->id, (uint16_t)task->generation)) ==
	    gatherer->deaths.count)
		vec_push(gatherer->deaths, task->status == STATUS_DEAD ? task->since : POSITION_START);
}

/* A thread is born with its parent's name, so each task's group takes the last name that the task had. */
static void name_tasks(struct gatherer *gatherer)
{
	vec_each(group, gatherer->latencies->groups[GROUP_BY_TASK]) {
		uint32_t ended = idmap_find(&gatherer->ended_tasks, group_key(GROUP_BY_TASK, &group->longest));

		group->naming =
			ended == IDMAP_ABSENT ? POSITION_END : position_max(group->naming, gatherer->deaths.at[ended]);
	}
}

/* A real-time thread begins and often ends as an ordinary one, and any may be boosted, so no one span speaks for it. */
static void count_priority(struct gatherer *gatherer, uint32_t group_number, int16_t priority)
{
	if (priority == NO_PRIORITY)
		return;
	struct latency_group *group = &gatherer->latencies->groups[GROUP_BY_TASK].at[group_number];
	uint32_t number = idmap_add(&gatherer->priorities, (uint64_t)group_number << 16 | (uint16_t)priority);

	if (number == gatherer->priority_counts.count)
		vec_push(gatherer->priority_counts, 0);
	uint64_t count = ++gatherer->priority_counts.at[number];

	if (count > group->spans_at_priority) {
		group->priority = priority;
		group->spans_at_priority = count;
	}
}

static inline void add_to_group(struct gatherer *gatherer, enum grouping grouping, const struct span *span)
{
	struct latencies *latencies = gatherer->latencies;
	uint32_t combination = grouping == GROUP_BY_KEYS ? combination_of(gatherer, span) : 0;
	uint32_t number = idmap_add(&gatherer->numbers[grouping],
				    grouping == GROUP_BY_KEYS ? combination : group_key(grouping, span));

	if (UNLIKELY(number == latencies->groups[grouping].count))
		vec_push(latencies->groups[grouping],
			 (struct latency_group){ .priority = NO_PRIORITY, .combination = combination });
	struct latency_group *group = &latencies->groups[grouping].at[number];

	if (grouping == GROUP_BY_TASK) {
		group->naming = *span_naming(latencies->kind, span);
		count_priority(gatherer, number, span->priority);
	}
	add_to_totals(group, span, span->part, span_has_failed(latencies->kind, span));
	distribution_add(&group->durations, span_duration(span));
}

static const struct stream *stream_at(const struct latencies *latencies, const struct position *position)
{
	return recording_stream(latencies->trace->recording, position->stream);
}

/* A join's span may begin in one file and end in another, so the gaps of both count. */
static bool crosses_gap(const struct latencies *latencies, const struct span *span, unsigned gap_kinds)
{
	const struct coverage *sources = latencies->event_map->sources;

	return span_crosses_gap(&sources[span->source], span, gap_kinds) ||
	       (latencies->kind == &joined_spans &&
		span_crosses_gap(&sources[stream_at(latencies, &span->begin)->source->number], span, gap_kinds));
}

static void count_span(struct gatherer *gatherer, const struct span *span)
{
	const struct latency_query *query = gatherer->query;

	for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
		if (gatherer->groupings >> grouping & 1)
			add_to_group(gatherer, grouping, span);
	rank(gatherer->latencies, query->most_listed, span);
	if (query->visit && (gatherer->knows_gaps || query->forget) && !gatherer->is_stopped)
		gatherer->is_stopped = !query->visit(query->context, span);
}

static void check_gaps(struct gatherer *gatherer, const struct span *span, unsigned gap_kinds)
{
	if (gap_kinds && crosses_gap(gatherer->latencies, span, gap_kinds))
		count_apart(gatherer, span, DOUBT_CROSSES_GAP);
	else
		count_span(gatherer, span);
}

/*
 * Checks the oldest @count held spans against the gaps, and counts them. If a gap that was found since the last call
 * begins before the end of a span that is already checked, the pass has to be run again.
 */
static void check_oldest(struct gatherer *gatherer, size_t count)
{
	struct held_span *held = gatherer->held.at;

	for (size_t i = 0; i < gatherer->latencies->trace->recording->sources.count; i++) {
		struct coverage *coverage = &gatherer->latencies->event_map->sources[i];

		gatherer->has_checked_too_soon |= coverage->earliest_new_gap < gatherer->checked_until;
		coverage->earliest_new_gap = INT64_MAX;
	}
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		check_gaps(gatherer, &held[i].span, held[i].gap_kinds);
	gatherer->checked_until = position_after_time(held[count - 1].span.end.time).time;
	gatherer->held.count -= count;
	memmove(held, held + count, gatherer->held.count * sizeof(*held));
}

static void take(void *context, const struct span *span, unsigned gap_kinds)
{
	struct gatherer *gatherer = context;

	gatherer->latencies->has_any_span = true;
	gatherer->latencies->has_priorities |= span->priority != NO_PRIORITY;
	if (!selects_span(gatherer, span))
		return;
	if (gatherer->knows_gaps || !(gap_kinds & CONTRADICTED)) {
		check_gaps(gatherer, span, gap_kinds);
		return;
	}
	vec_push(gatherer->held, (struct held_span){ .span = *span, .gap_kinds = gap_kinds });
	if (gatherer->held.count == 2 * gatherer->least_held)
		check_oldest(gatherer, gatherer->least_held);
}

static bool report(void *context, double progress)
{
	const struct gatherer *gatherer = context;

	return !gatherer->is_stopped && progress_report(gatherer->progress, progress);
}

static bool keys_read_rows(const struct latencies *latencies)
{
	return latencies->keys && latencies->keys->reads_rows;
}

static bool find_spans(const struct gatherer *gatherer, const struct span_sink *sink, const struct progress *progress)
{
	const struct latencies *latencies = gatherer->latencies;
	bool is_first = !gatherer->knows_gaps;

	if (latencies->history)
		return find_timer_spans(latencies->history, sink, progress);
	if (latencies->reader)
		return find_spans_by_key(latencies->reader, latencies->event_map, is_first, sink, progress);
	return find_spans_by_state(latencies->event_map, latencies->kind, is_first, sink, progress);
}

static bool run_pass(struct gatherer *gatherer)
{
	struct latencies *latencies = gatherer->latencies;
	struct progress progress = { .report = report,
				     .context = gatherer,
				     .is_background = progress_is_background(gatherer->progress) };
	struct span_sink sink = { .take = take,
				  .set_apart = set_apart,
				  .id_reused = gatherer->groupings >> GROUP_BY_TASK & 1 ? id_reused : NULL,
				  .context = gatherer,
				  .keys = keys_read_rows(latencies) ? latencies->keys : NULL };

	/* A gap reaches back to one CPU's last event, and all the other CPUs have ended spans since then. */
	gatherer->least_held =
		MAX(LEAST_SPANS_HELD, (size_t)SPANS_HELD_PER_CPU * latencies->trace->recording->cpu_count);
	forget_spans(latencies);
	if (gatherer->query->forget)
		gatherer->query->forget(gatherer->query->context);
	bool is_done = find_spans(gatherer, &sink, &progress);

	check_oldest(gatherer, gatherer->held.count);
	vec_free(gatherer->held);
	for (size_t i = 0; i < GROUPING_COUNT; i++)
		idmap_free(&gatherer->numbers[i]);
	memset(gatherer->numbers, 0, sizeof(gatherer->numbers));
	idmap_clear(&gatherer->priorities);
	gatherer->priority_counts.count = 0;
	gatherer->knows_gaps = true;
	return is_done && !gatherer->is_stopped;
}

static int longest_first(const void *a, const void *b)
{
	return ranks_lower(a, b) - ranks_lower(b, a);
}

static int by_longest_span(const void *a, const void *b)
{
	return longest_first(&((const struct latency_group *)a)->longest, &((const struct latency_group *)b)->longest);
}

static void conclude(struct latencies *latencies, enum grouping any)
{
	vec_each(group, latencies->groups[any]) {
		add_to_totals(&latencies->all, &group->longest, group->part, group->failures);
		distribution_merge(&latencies->all.durations, &group->durations);
	}
	for (size_t i = 0; i < GROUPING_COUNT; i++)
		if (latencies->groups[i].at)
			qsort(latencies->groups[i].at, latencies->groups[i].count, sizeof(struct latency_group),
			      by_longest_span);
	vec_sort(latencies->longest, longest_first);
	latencies->is_in_ticks = latencies->all.durations.count
					 ? stream_at(latencies, &latencies->all.longest.end)->buffer->is_in_ticks
					 : trace_is_in_ticks(latencies->trace);
}

/* Spans that are paired on a key need the scheduler's events only to tell their tasks' priorities and lives. */
static bool needs_tasks(const struct gatherer *gatherer)
{
	const struct latency_query *query = gatherer->query;
	const struct span_keys *keys = gatherer->latencies->keys;

	for (size_t i = 0; keys && i < keys->query.keys.count; i++)
		if (span_key_is(&keys->query.keys.at[i], SPAN_KEY_PRIORITY))
			return true;
	return query->most_listed || query->visit || query->tasks.is_real_time_only ||
	       (gatherer->groupings >> GROUP_BY_TASK & 1);
}

static void use_event_map(struct gatherer *gatherer, struct event_map *event_map)
{
	struct latencies *latencies = gatherer->latencies;

	latencies->event_map = event_map;
	if (!latencies->reader)
		latencies->labels = &event_map->labels;
	if (gatherer->query->name)
		gatherer->label = string_table_add(&latencies->labels->texts, slice_of(gatherer->query->name));
}

/* A filter, a key or a task's name may depend on any block. */
static bool needs_whole_index(const struct gatherer *gatherer)
{
	const struct latencies *latencies = gatherer->latencies;
	const struct latency_query *query = gatherer->query;

	return query->event_range.selection || query->tasks.name || latencies->keys ||
	       latencies->kind == &joined_spans || event_map_needs_whole_index(latencies->trace);
}

static bool may_lead_index(const struct gatherer *gatherer)
{
	const struct latencies *latencies = gatherer->latencies;

	return !latencies->reader && !needs_whole_index(gatherer) && !gatherer->query->takes_what_is_known &&
	       !latencies->trace->recording->saved_index && !trace_is_indexed(latencies->trace);
}

/* Makes the first pass along with the index, on a guess of the event map. Returns false if that is of no use. */
static bool lead_index(struct gatherer *gatherer)
{
	struct latencies *latencies = gatherer->latencies;
	struct trace *trace = latencies->trace;
	struct event_map_scope scope = scope_for_state(latencies->kind);
	bool is_done = false;

	indexer_lead(&trace->indexer);
	if (indexer_await_sample(&trace->indexer, gatherer->progress)) {
		use_event_map(gatherer, event_map_guess(trace, scope));
		is_done = run_pass(gatherer);
	}
	indexer_release(&trace->indexer);
	struct event_map *guess = latencies->event_map;

	latencies->event_map = NULL;
	latencies->labels = NULL;
	if (indexer_wait_done(&trace->indexer, gatherer->progress) && is_done) {
		struct event_map *truth = event_map_new(trace, scope);

		is_done = event_map_confirm(guess, truth, &POSITION_END);
		if (is_done)
			event_map_copy_learned(truth, guess);
		use_event_map(gatherer, truth);
	}
	event_map_free(guess);
	return is_done && latencies->event_map;
}

static bool run_first_pass(struct gatherer *gatherer)
{
	struct latencies *latencies = gatherer->latencies;
	const struct latency_query *query = gatherer->query;
	struct trace *trace = latencies->trace;

	if (latencies->kind->is_timer) {
		latencies->history =
			state_history_share(query->history) ?: state_history_get(trace, gatherer->progress);
		if (!latencies->history ||
		    (needs_whole_index(gatherer) && !indexer_wait_done(&trace->indexer, gatherer->progress)))
			return false;
		use_event_map(gatherer, latencies->history->event_map);
		gatherer->knows_gaps = true;
		return run_pass(gatherer);
	}
	if (may_lead_index(gatherer) && lead_index(gatherer))
		return true;
	if ((!query->takes_what_is_known || needs_whole_index(gatherer)) &&
	    !indexer_wait_done(&trace->indexer, gatherer->progress))
		return false;
	struct event_map_scope scope = latencies->reader ? scope_for_edges(latencies->reader, needs_tasks(gatherer))
							 : scope_for_state(latencies->kind);

	use_event_map(gatherer, latencies->event_map ?: event_map_new(trace, scope));
	gatherer->knows_gaps = gatherer->has_checked_too_soon = false;
	gatherer->checked_until = INT64_MIN;
	idmap_clear(&gatherer->ended_tasks);
	gatherer->deaths.count = 0;
	return run_pass(gatherer);
}

bool latencies_gather(struct latencies *latencies, const struct latency_query *query, const struct progress *progress)
{
	struct gatherer gatherer = { .latencies = latencies,
				     .query = query,
				     .progress = progress,
				     .formatter = formatter_borrow(latencies->trace, PRINT_ONE_LINE),
				     .checked_until = INT64_MIN,
				     .groupings = query->groupings ? query->groupings : 1U << GROUP_BY_NAME };
	bool is_done = run_first_pass(&gatherer);

	/* Visits that cannot be taken back wait for a pass that knows all the gaps. */
	if (is_done && !latencies->history && ((query->visit && !query->forget) || gatherer.has_checked_too_soon))
		is_done = run_pass(&gatherer);
	name_tasks(&gatherer);
	idmap_free(&gatherer.ended_tasks);
	vec_free(gatherer.deaths);
	idmap_free(&gatherer.priorities);
	vec_free(gatherer.priority_counts);
	vec_free(gatherer.has_key_values);
	formatter_return(gatherer.formatter);
	if (is_done)
		conclude(latencies, (enum grouping)__builtin_ctz(gatherer.groupings));
	/* A part of a file may lack events that the rest has. */
	if (is_done && !latencies->has_any_span && trace_is_indexed(latencies->trace))
		span_kind_missing_events(latencies->kind, latencies->trace, &latencies->missing_events);
	return is_done;
}
