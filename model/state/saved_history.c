#include "model/state/saved_history.h"

#include "loader/index/saved_index.h"
#include "loader/reader.h"

/* Only the build that wrote a saved index reads it, so plain structures will do. */
#define put_vec(out, vec) text_counted(out, (struct slice){ (const char *)(vec).at, (vec).count * sizeof(*(vec).at) })

#define take_vec(in, vec)                                                          \
	do {                                                                       \
		struct slice taken = varint_take_counted(in);                      \
		(vec).count = (vec).capacity = taken.len / sizeof(*(vec).at);      \
		(vec).at = taken.len ? memory_copy(taken.at, taken.len, 1) : NULL; \
	} while (0)

/*
 * Labels are named from the kernel's symbols. A format that is scanned finds those outside the recording, so they may
 * be others next time.
 */
static uint64_t symbols_identity(const struct state_history *history)
{
	struct source *source = history->event_map->trace->recording->sources.at[0];

	return source->reader->scan ? symbols_digest(target_symbols(&source->target)) : 0;
}

static void put_gaps(const struct gap_sets *sets, struct text *out)
{
	for (unsigned kinds = LEARNED_GAPS; kinds; kinds &= kinds - 1)
		put_vec(out, gaps_of_kind(sets, kinds)->gaps);
}

static void take_gaps(struct gap_sets *sets, struct varints *in)
{
	for (unsigned kinds = LEARNED_GAPS; kinds; kinds &= kinds - 1) {
		struct gap_set *set = &sets->by_kind[__builtin_ctz(kinds)];

		gap_set_free(set);
		take_vec(in, set->gaps);
	}
}

void state_history_save(const struct state_history *history, struct text *out)
{
	const struct coverage *coverage = state_history_coverage(history, 0);

	text_varint(out, symbols_identity(history));
	string_table_save(&history->event_map->labels.texts, out);
	text_varint(out, history->scale.step);
	text_varint(out, history->scale.count);
	text_varint(out, coverage->seems_filtered);
	put_vec(out, coverage->revisions);
	put_gaps(&coverage->any_cpu, out);
	put_vec(out, history->task_stats);
	put_vec(out, history->checkpoints);
	text_counted(out, text_slice(&history->checkpoint_bytes));
	for (size_t cpu = 0; cpu < history->sources->bins.count; cpu++) {
		const struct bin *bins = history->sources->bins.at[cpu];

		put_gaps(&coverage->cpus.at[cpu].gaps, out);
		text_counted(out,
			     (struct slice){ (const char *)bins, bins ? history->scale.count * sizeof(*bins) : 0 });
	}
}

static bool take_state_history(struct state_history *history, struct varints *in)
{
	struct coverage *coverage = history->event_map->sources;

	string_table_load(&history->event_map->labels.texts, in);
	history->rows = history->event_map->trace->indexer.events_done;
	history->scale.start = history->first_time;
	history->scale.step = varint_take(in);
	history->scale.count = (uint32_t)varint_take(in);
	coverage->seems_filtered = varint_take(in);
	take_vec(in, coverage->revisions);
	take_gaps(&coverage->any_cpu, in);
	take_vec(in, history->task_stats);
	take_vec(in, history->checkpoints);
	text_add(&history->checkpoint_bytes, varint_take_counted(in));
	while (in->rest.len) {
		take_gaps(&coverage_cpu(coverage, history->sources->bins.count)->gaps, in);
		struct slice bins = varint_take_counted(in);
		bool has_bins = bins.len == history->scale.count * sizeof(struct bin);

		if (bins.len && !has_bins)
			varints_fail(in);
		vec_push(history->sources->bins, has_bins ? memory_copy(bins.at, bins.len, 1) : NULL);
	}
	return !in->has_failed && history->scale.step && history->scale.count && history->checkpoints.count &&
	       history->checkpoints.at[0].is_whole && history->sources->bins.count == coverage->cpus.count;
}

struct state_history *state_history_load(struct trace *trace)
{
	struct saved_index *index = trace->recording->saved_index;
	SCOPED(text) bytes = { 0 };

	if (!index)
		return NULL;
	trace_wait_indexed(trace);
	if (!saved_index_model(index, &bytes))
		return NULL;
	struct state_history *history =
		state_history_new(event_map_new(trace, (struct event_map_scope){ .contexts = ALL_CONTEXTS }));
	struct varints in = { .rest = text_slice(&bytes) };
	bool has_same_symbols = varint_take(&in) == symbols_identity(history);

	if (has_same_symbols && take_state_history(history, &in))
		return history;
	if (has_same_symbols)
		saved_index_reject(index);
	state_history_free(history);
	return NULL;
}

struct state_history *state_history_get(struct trace *trace, const struct progress *progress)
{
	return state_history_load(trace)
		       ?: state_history_make_with(trace, (struct history_options){ .period = WHOLE_PERIOD }, progress);
}

struct state_history *state_history_get_enough(struct trace *trace, int64_t time, history_test *is_enough,
					       void *context, const struct progress *progress)
{
	enum { LEAST_ROWS = 1 << 20, GROWTH_DIVISOR = 2 };
	SCOPED(history_maker) maker = { .trace = trace, .options = { .period = WHOLE_PERIOD } };
	struct state_history *history =
		time == INT64_MAX ? state_history_get(trace, progress) : state_history_load(trace);

	while (!history &&
	       history_maker_advance(&maker, MAX(history_maker_rows(&maker) / GROWTH_DIVISOR, LEAST_ROWS), progress)) {
		if (history_maker_until(&maker) <= time)
			continue;
		history = history_maker_take(&maker);
		if (!state_history_is_whole(history) && !is_enough(context, history)) {
			state_history_free(history);
			history = NULL;
		}
	}
	return history;
}
