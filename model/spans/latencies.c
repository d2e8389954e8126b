#include "model/spans/latencies.h"

#include "base/containers/heap.h"
#include "model/spans/by_key.h"
#include "model/spans/by_state.h"

const char *const grouping_names[GROUPING_COUNT] = { "name", "task", "cpu" };

/*
 * A contradiction, such as a switch out of a task that was not running, shows that events were missing earlier. So it
 * adds a gap that reaches back over spans which have already ended. In the first pass, such spans wait in a queue, and
 * each is checked against the gaps only once at least this many later ones have been found.
 */
enum { SPANS_HELD = 512 };

struct held_span {
	struct span span;
	unsigned gap_kinds;
};

struct gatherer {
	struct latencies *latencies;
	const struct latency_query *query;
	const struct progress *progress;
	struct sched_cache *sched_cache;
	bool knows_gaps; /* an earlier pass has found them all */
	VEC(struct held_span) held;
	int64_t checked_until;
	bool has_checked_too_soon;
	struct idmap numbers[GROUPING_COUNT];
	struct idmap ended_tasks;    /* from task_key() to an index in @deaths */
	VEC(struct position) deaths; /* POSITION_START for one that was not seen */
	unsigned groupings;
	uint32_t label;
	bool is_stopped;
};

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

static void forget_spans(struct latencies *latencies)
{
	distribution_free(&latencies->all.durations);
	for (size_t i = 0; i < GROUPING_COUNT; i++) {
		vec_each(group, latencies->groups[i])
			distribution_free(&group->durations);
		vec_free(latencies->groups[i]);
	}
	vec_free(latencies->longest);
	*latencies = (struct latencies){ .trace = latencies->trace,
					 .kind = latencies->kind,
					 .labels = latencies->labels,
					 .event_map = latencies->event_map,
					 .reader = latencies->reader };
}

void latencies_free(struct latencies *latencies)
{
	if (!latencies)
		return;
	forget_spans(latencies);
	edge_reader_free(latencies->reader);
	if (latencies->labels && (!latencies->event_map || latencies->labels != &latencies->event_map->labels)) {
		labels_free(latencies->labels);
		free(latencies->labels);
	}
	event_map_free(latencies->event_map);
	free(latencies);
}

static inline bool selects_event(const struct gatherer *gatherer, const struct position *position)
{
	const struct event_range *event_range = &gatherer->query->event_range;

	return event_range_is_whole(event_range) ||
	       (position->stream != NOT_IN_RECORDING && event_range_has(event_range, position));
}

static inline bool selects_span(const struct gatherer *gatherer, const struct span *span)
{
	const struct latency_query *query = gatherer->query;

	return (!query->has_task || span->task == query->task) && (!query->has_cpu || span->cpu == query->cpu) &&
	       (!query->name || span->label == gatherer->label) &&
	       (selects_event(gatherer, &span->end) || selects_event(gatherer, &span->begin));
}

static void set_apart(void *context, const struct span *span, enum doubt doubt)
{
	struct gatherer *gatherer = context;

	gatherer->latencies->apart[doubt] += selects_span(gatherer, span);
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

static inline void add_to_group(struct gatherer *gatherer, enum grouping grouping, const struct span *span)
{
	struct latencies *latencies = gatherer->latencies;
	uint32_t number = idmap_add(&gatherer->numbers[grouping], group_key(grouping, span));

	if (UNLIKELY(number == latencies->groups[grouping].count))
		vec_push(latencies->groups[grouping], (struct latency_group){ 0 });
	struct latency_group *group = &latencies->groups[grouping].at[number];

	if (grouping == GROUP_BY_TASK)
		group->naming = latencies->reader ? span->begin : span->end;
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
	if (query->visit && gatherer->knows_gaps && !gatherer->is_stopped)
		gatherer->is_stopped = !query->visit(query->context, span);
}

static void check_gaps(struct gatherer *gatherer, const struct span *span, unsigned gap_kinds)
{
	if (gap_kinds && crosses_gap(gatherer->latencies, span, gap_kinds))
		gatherer->latencies->apart[DOUBT_CROSSES_GAP]++;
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

	if (!selects_span(gatherer, span))
		return;
	if (gatherer->knows_gaps || !(gap_kinds & CONTRADICTED)) {
		check_gaps(gatherer, span, gap_kinds);
		return;
	}
	vec_push(gatherer->held, (struct held_span){ .span = *span, .gap_kinds = gap_kinds });
	if (gatherer->held.count == (size_t)2 * SPANS_HELD)
		check_oldest(gatherer, SPANS_HELD);
}

static bool report(void *context, double progress)
{
	const struct gatherer *gatherer = context;

	return !gatherer->is_stopped && progress_report(gatherer->progress, progress);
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
				  .context = gatherer };
	bool is_first = !gatherer->knows_gaps;

	forget_spans(latencies);
	bool is_done = latencies->reader
			       ? find_spans_by_key(latencies->reader, latencies->event_map, is_first, &sink, &progress)
			       : find_spans_by_state(latencies->event_map, gatherer->sched_cache, latencies->kind,
						     is_first, &sink, &progress);

	check_oldest(gatherer, gatherer->held.count);
	vec_free(gatherer->held);
	for (size_t i = 0; i < GROUPING_COUNT; i++)
		idmap_free(&gatherer->numbers[i]);
	memset(gatherer->numbers, 0, sizeof(gatherer->numbers));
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
	if (latencies->longest.at)
		qsort(latencies->longest.at, latencies->longest.count, sizeof(struct span), longest_first);
	latencies->is_in_ticks = latencies->all.durations.count
					 ? stream_at(latencies, &latencies->all.longest.end)->buffer->is_in_ticks
					 : trace_is_in_ticks(latencies->trace);
}

bool latencies_gather(struct latencies *latencies, const struct latency_query *query, const struct progress *progress)
{
	struct gatherer gatherer = { .latencies = latencies,
				     .query = query,
				     .progress = progress,
				     .checked_until = INT64_MIN,
				     .groupings = query->groupings ? query->groupings : 1U << GROUP_BY_NAME };

	if (latencies->kind->is_wakeup)
		gatherer.sched_cache = sched_cache_make(latencies->trace);
	trace_wait_indexed(latencies->trace);
	if (latencies->reader) {
		latencies->event_map = event_map_new(
			latencies->trace, scope_for_edges(latencies->reader, gatherer.groupings >> GROUP_BY_TASK & 1));
	} else {
		struct event_map_scope scope = { .contexts = latencies->kind->contexts };

		latencies->event_map = event_map_new(latencies->trace, scope);
		latencies->labels = &latencies->event_map->labels;
	}
	if (query->name)
		gatherer.label = string_table_add(&latencies->labels->texts, slice_of(query->name));
	bool is_done = run_pass(&gatherer);

	/* A span that has been visited cannot be taken back, so visits wait for a pass that knows all the gaps. */
	if (is_done && (query->visit || gatherer.has_checked_too_soon))
		is_done = run_pass(&gatherer);
	name_tasks(&gatherer);
	idmap_free(&gatherer.ended_tasks);
	vec_free(gatherer.deaths);
	sched_cache_free(gatherer.sched_cache);
	conclude(latencies, (enum grouping)__builtin_ctz(gatherer.groupings));
	return is_done;
}
