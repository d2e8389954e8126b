#include "model/spans/latencies.h"

#include "base/heap.h"
#include "model/spans/by_key.h"
#include "model/spans/by_state.h"

const char *const grouping_names[GROUPING_COUNT] = { "name", "task", "cpu" };

const struct span_kind_info span_kinds[SPAN_KIND_COUNT] = {
	[SPAN_WAKEUP] = { "wakeup", NULL, "sched_wakeup, sched_wakeup_new and sched_switch" },
	[SPAN_SYSCALL] = { "syscall", "blocked", "raw_syscalls or syscalls" },
	[SPAN_IRQ] = { "irq", NULL, "irq, irq_vectors or timer" },
	[SPAN_WORK] = { "work", NULL, "workqueue" },
	[SPAN_BLOCK] = { "block", NULL, "block_rq_issue and block_rq_complete" },
	[SPAN_FUNCTION] = { "function", "self", "with the function_graph tracer" },
	[SPAN_MARKER] = { "marker", NULL, "B|pid|name and E|pid, written to trace_marker" },
	[SPAN_CUSTOM] = { "custom" },
};

enum { SPANS_HELD = 512 };

struct held_span {
	struct pair pair;
	unsigned gap_kinds;
};

struct gatherer {
	struct latencies *latencies;
	const struct latency_query *query;
	const struct progress *progress;
	struct gleaning *gleaning;
	bool knows_gaps; /* from an earlier pass */
	VEC(struct held_span) held;
	int64_t judged_until;
	bool has_misjudged;
	struct idmap numbers[GROUPING_COUNT];
	struct idmap ended_lives;    /* numbers @deaths, by task_key() */
	VEC(struct position) deaths; /* POSITION_START for one that was not seen */
	unsigned groupings;
	uint32_t label;
	bool is_stopped;
};

static struct latencies *latencies_alloc(struct trace *trace, enum span_kind kind, bool has_own_labels)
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

struct latencies *latencies_new(struct trace *trace, enum span_kind kind)
{
	struct latencies *latencies = latencies_alloc(trace, kind, kind == SPAN_BLOCK || kind == SPAN_MARKER);

	if (latencies->labels)
		latencies->reader = half_reader_new(trace, kind, latencies->labels);
	return latencies;
}

struct latencies *latencies_new_join(struct trace *trace, const struct join_text *text, enum join_part *faulty,
				     struct error *err)
{
	struct latencies *latencies = latencies_alloc(trace, SPAN_CUSTOM, true);

	latencies->reader = half_reader_join(trace, text, latencies->labels, faulty, err);
	if (latencies->reader)
		return latencies;
	latencies_free(latencies);
	return NULL;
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
	*latencies = (struct latencies){ latencies->trace, latencies->kind, latencies->labels,
					 .vocabulary = latencies->vocabulary, .reader = latencies->reader };
}

void latencies_free(struct latencies *latencies)
{
	if (!latencies)
		return;
	forget_spans(latencies);
	half_reader_free(latencies->reader);
	if (latencies->labels && (!latencies->vocabulary || latencies->labels != &latencies->vocabulary->labels)) {
		labels_free(latencies->labels);
		free(latencies->labels);
	}
	vocabulary_free(latencies->vocabulary);
	free(latencies);
}

static inline bool picks_event(const struct gatherer *gatherer, const struct position *position)
{
	const struct excerpt *excerpt = &gatherer->query->excerpt;

	return excerpt_is_whole(excerpt) || (position->stream != NOT_IN_RECORDING && excerpt_has(excerpt, position));
}

static inline bool picks_span(const struct gatherer *gatherer, const struct pair *pair)
{
	const struct latency_query *query = gatherer->query;

	return (!query->has_task || pair->task == query->task) && (!query->has_cpu || pair->cpu == query->cpu) &&
	       (!query->name || pair->label == gatherer->label) &&
	       (picks_event(gatherer, &pair->end) || picks_event(gatherer, &pair->begin));
}

static void set_apart(void *context, const struct pair *pair, enum doubt doubt)
{
	struct gatherer *gatherer = context;

	gatherer->latencies->apart[doubt] += picks_span(gatherer, pair);
}

/* Of two that are as long, the earlier ranks higher. */
static inline bool ranks_lower(const struct pair *a, const struct pair *b)
{
	return pair_duration(a) != pair_duration(b) ? pair_duration(a) < pair_duration(b)
						    : position_before(&b->end, &a->end);
}

DEFINE_HEAP(lowest, struct pair, ranks_lower)

static inline void rank(struct latencies *latencies, size_t most, const struct pair *pair)
{
	struct pair *peer = &latencies->longest_in_octave[octave_of(pair_duration(pair))];

	if (UNLIKELY(pair_duration(pair) > pair_duration(peer) || !pair_duration(peer)))
		*peer = *pair;
	if (UNLIKELY(latencies->longest.count < most)) {
		vec_push(latencies->longest, *pair);
		lowest_rise(latencies->longest.at, latencies->longest.count);
	} else if (most && UNLIKELY(ranks_lower(latencies->longest.at, pair))) {
		latencies->longest.at[0] = *pair;
		lowest_sink(latencies->longest.at, most);
	}
}

static inline void add_to_totals(struct latency_group *group, const struct pair *longest, int64_t part,
				 uint64_t failures)
{
	if (UNLIKELY(!group->durations.count || ranks_lower(&group->longest, longest)))
		group->longest = *longest;
	if (part == PART_UNKNOWN || group->part == PART_UNKNOWN ||
	    __builtin_add_overflow(group->part, part, &group->part))
		group->part = PART_UNKNOWN;
	group->failures += failures;
}

static inline uint64_t task_key(uint16_t source, int32_t task, uint16_t life)
{
	return (uint64_t)source << 48 | (uint64_t)life << 32 | (uint32_t)task;
}

static inline uint64_t group_key(enum grouping grouping, const struct pair *pair)
{
	if (grouping == GROUP_BY_NAME)
		return (uint64_t)pair->mode << 32 | pair->label;
	return grouping == GROUP_BY_TASK ? task_key(pair->source, pair->task, pair->life)
					 : (uint64_t)pair->source << 32 | pair->cpu;
}

static void life_ended(void *context, uint16_t source, const struct task_state *task)
{
	struct gatherer *gatherer = context;

	if (idmap_add(&gatherer->ended_lives, task_key(source, task->id, (uint16_t)task->life)) ==
	    gatherer->deaths.count)
		vec_push(gatherer->deaths, task->status == STATUS_DEAD ? task->since : POSITION_START);
}

/* A thread is born with its parent's name, so its last says more. */
static void name_tasks(struct gatherer *gatherer)
{
	vec_each(group, gatherer->latencies->groups[GROUP_BY_TASK]) {
		uint32_t ended = idmap_find(&gatherer->ended_lives, group_key(GROUP_BY_TASK, &group->longest));

		group->naming =
			ended == IDMAP_ABSENT ? POSITION_END : position_max(group->naming, gatherer->deaths.at[ended]);
	}
}

static inline void add_to_group(struct gatherer *gatherer, enum grouping grouping, const struct pair *pair)
{
	struct latencies *latencies = gatherer->latencies;
	uint32_t number = idmap_add(&gatherer->numbers[grouping], group_key(grouping, pair));

	if (UNLIKELY(number == latencies->groups[grouping].count))
		vec_push(latencies->groups[grouping], (struct latency_group){ 0 });
	struct latency_group *group = &latencies->groups[grouping].at[number];

	if (grouping == GROUP_BY_TASK)
		group->naming = latencies->reader ? pair->begin : pair->end;
	add_to_totals(group, pair, pair->part, pair_has_failed(latencies->kind, pair));
	distribution_add(&group->durations, pair_duration(pair));
}

static const struct stream *stream_at(const struct latencies *latencies, const struct position *position)
{
	return recording_stream(latencies->trace->recording, position->stream);
}

/* A join may begin in one file and end in another. */
static bool crosses_gap(const struct latencies *latencies, const struct pair *pair, unsigned gap_kinds)
{
	const struct coverage *sources = latencies->vocabulary->sources;

	return pair_crosses_gap(&sources[pair->source], pair, gap_kinds) ||
	       (latencies->kind == SPAN_CUSTOM &&
		pair_crosses_gap(&sources[stream_at(latencies, &pair->begin)->source->number], pair, gap_kinds));
}

static void admit(struct gatherer *gatherer, const struct pair *pair)
{
	const struct latency_query *query = gatherer->query;

	for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
		if (gatherer->groupings >> grouping & 1)
			add_to_group(gatherer, grouping, pair);
	rank(gatherer->latencies, query->most_listed, pair);
	if (query->visit && gatherer->knows_gaps && !gatherer->is_stopped)
		gatherer->is_stopped = !query->visit(query->context, pair);
}

static void judge(struct gatherer *gatherer, const struct pair *pair, unsigned gap_kinds)
{
	if (gap_kinds && crosses_gap(gatherer->latencies, pair, gap_kinds))
		gatherer->latencies->apart[DOUBT_CROSSES_GAP]++;
	else
		admit(gatherer, pair);
}

static void judge_oldest(struct gatherer *gatherer, size_t count)
{
	struct held_span *held = gatherer->held.at;

	for (size_t i = 0; i < gatherer->latencies->trace->recording->sources.count; i++) {
		struct coverage *coverage = &gatherer->latencies->vocabulary->sources[i];

		gatherer->has_misjudged |= coverage->earliest_news < gatherer->judged_until;
		coverage->earliest_news = INT64_MAX;
	}
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		judge(gatherer, &held[i].pair, held[i].gap_kinds);
	gatherer->judged_until = position_after_time(held[count - 1].pair.end.time).time;
	gatherer->held.count -= count;
	memmove(held, held + count, gatherer->held.count * sizeof(*held));
}

static void take(void *context, const struct pair *pair, unsigned gap_kinds)
{
	struct gatherer *gatherer = context;

	if (!picks_span(gatherer, pair))
		return;
	if (gatherer->knows_gaps || !(gap_kinds & CONTRADICTED)) {
		judge(gatherer, pair, gap_kinds);
		return;
	}
	vec_push(gatherer->held, (struct held_span){ .pair = *pair, .gap_kinds = gap_kinds });
	if (gatherer->held.count == (size_t)2 * SPANS_HELD)
		judge_oldest(gatherer, SPANS_HELD);
}

static bool report(void *context, double progress)
{
	const struct gatherer *gatherer = context;

	return !gatherer->is_stopped &&
	       (!gatherer->progress->report || gatherer->progress->report(gatherer->progress->context, progress));
}

static bool run_pass(struct gatherer *gatherer)
{
	struct latencies *latencies = gatherer->latencies;
	struct progress progress = { report, gatherer, gatherer->progress->is_background };
	struct pair_sink sink = { .take = take,
				  .set_apart = set_apart,
				  .life_ended = gatherer->groupings >> GROUP_BY_TASK & 1 ? life_ended : NULL,
				  .context = gatherer };
	bool is_first = !gatherer->knows_gaps;

	forget_spans(latencies);
	bool is_done = latencies->reader
			       ? pair_by_key(latencies->reader, latencies->vocabulary, is_first, &sink, &progress)
			       : pair_by_state(latencies->vocabulary, gatherer->gleaning, latencies->kind, is_first,
					       &sink, &progress);

	judge_oldest(gatherer, gatherer->held.count);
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
		qsort(latencies->longest.at, latencies->longest.count, sizeof(struct pair), longest_first);
	latencies->is_in_ticks = latencies->all.durations.count
					 ? stream_at(latencies, &latencies->all.longest.end)->buffer->is_in_ticks
					 : trace_is_in_ticks(latencies->trace);
}

bool latencies_gather(struct latencies *latencies, const struct latency_query *query, const struct progress *progress)
{
	struct gatherer gatherer = { latencies, query, progress, .judged_until = INT64_MIN,
				     .groupings = query->groupings ? query->groupings : 1U << GROUP_BY_NAME };

	if (latencies->kind == SPAN_WAKEUP)
		gatherer.gleaning = gleaning_make(latencies->trace);
	trace_wait_indexed(latencies->trace);
	if (latencies->reader) {
		latencies->vocabulary = vocabulary_new(
			latencies->trace, scope_for_halves(latencies->reader, gatherer.groupings >> GROUP_BY_TASK & 1));
	} else {
		struct vocabulary_scope scope = { .modes = span_kind_modes(latencies->kind) };

		latencies->vocabulary = vocabulary_new(latencies->trace, scope);
		latencies->labels = &latencies->vocabulary->labels;
	}
	if (query->name)
		gatherer.label = string_table_add(&latencies->labels->texts, span_of(query->name));
	bool is_done = run_pass(&gatherer);

	if (is_done && (query->visit || gatherer.has_misjudged))
		is_done = run_pass(&gatherer);
	name_tasks(&gatherer);
	idmap_free(&gatherer.ended_lives);
	vec_free(gatherer.deaths);
	gleaning_free(gatherer.gleaning);
	conclude(latencies, (enum grouping)__builtin_ctz(gatherer.groupings));
	return is_done;
}
