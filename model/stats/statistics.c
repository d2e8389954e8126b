#include "model/stats/statistics.h"

#include "base/text/number.h"
#include "model/stats/key_values.h"

enum { CACHED_LABELS = 1 << 12, NO_VALUE = UINT32_MAX };

/* A thread hands its groups in when it has its share of these, so that memory does not grow with the threads. */
enum { GROUPS_IN_THREADS = MOST_GROUPS / 8, LEAST_SHARE = 1 << 15 };

/* The label that a key gave for a value, so that it need not be printed again. */
struct cached_label {
	uint64_t value;
	uint32_t context; /* the key and the type; never 0 */
	uint32_t label;
};

/* The labels that one key of a block's dictionary gives all its rows, and whether those must still be decoded. */
struct key_labels {
	enum { ROWS_SKIPPED, ROWS_NEEDED, ROWS_AND_NAMES_NEEDED } need;
	uint32_t labels[MOST_GROUP_KEYS];
};

struct worker_sums {
	struct groups groups;
	uint64_t lacking, out_of_range;
	bool has_failed_measure;
	bool *counted_types;
	VEC(uint32_t) counts;
	VEC(struct key_labels) known;
	struct text text;
	struct cached_label cached_labels[CACHED_LABELS];
};

struct stats_pass {
	struct trace *trace;
	const struct stats_query *query;
	bool *may_apply; /* by type */
	bool needs_rows;
	struct worker_sums **workers; /* by worker; NULL until it has worked */
	size_t share;
	pthread_mutex_t lock;
	struct groups *result;
};

static void worker_sums_free(struct worker_sums *sums)
{
	groups_free(&sums->groups);
	free(sums->counted_types);
	vec_free(sums->counts);
	vec_free(sums->known);
	text_free(&sums->text);
	free(sums);
}

/* Returns false if the label is not cached; the caller must then put it in @slot. */
static inline bool find_cached_label(struct worker_sums *sums, size_t key, uint16_t type, uint64_t value,
				     struct cached_label **slot)
{
	uint32_t context = (uint32_t)(key + 1) << 16 | type;

	*slot = &sums->cached_labels[idmap_hash(value * 0x100003 + context) % CACHED_LABELS];
	if (LIKELY((*slot)->context == context && (*slot)->value == value))
		return true;
	**slot = (struct cached_label){ .value = value, .context = context };
	return false;
}

static uint32_t name_label(struct worker_sums *sums, const struct task_label *name)
{
	return combinations_add_label(&sums->groups.keys, label_of_task(name));
}

static void find_key_labels(const struct stats_pass *pass, struct worker_sums *sums, struct formatter *formatter,
			    struct block *block, const struct key *key, struct key_labels *known)
{
	const struct stream *stream = block->stream;
	int32_t task = block_resolve_task(block, key->task);

	known->need = pass->needs_rows ? ROWS_NEEDED : ROWS_SKIPPED;
	for (size_t i = 0; i < pass->query->keys.count; i++) {
		enum group_key_kind kind = pass->query->keys.at[i].kind;
		struct cached_label *slot;

		if (kind == BY_COMM) {
			const struct task_label *name =
				formatter_label(formatter, stream->source, task,
						&(struct position){ .time = block_first_order(block),
								    .stream = stream->number,
								    .block = block->number });

			known->labels[i] = name_label(sums, name);
			if (block_last_order(block) >= name->answer.before ||
			    type_names_unknown_task(recording_type(stream->recording, key->type), task))
				known->need = ROWS_AND_NAMES_NEEDED;
		} else if (kind < BY_CONTEXT) {
			int64_t value = stream->buffer->number;

			if (kind <= BY_SYSTEM)
				value = key->type;
			else if (kind == BY_CPU)
				value = key->cpu;
			else if (kind == BY_PID)
				value = task;

			if (!find_cached_label(sums, i, 0, (uint64_t)value, &slot))
				slot->label = combinations_add_label(
					&sums->groups.keys, key_label_indexed(kind, stream, value, &sums->text));
			known->labels[i] = slot->label;
		}
	}
}

static uint32_t label_of_row(struct worker_sums *sums, const struct group_key *key, size_t index,
			     struct formatter *formatter, const struct row *row)
{
	struct cached_label *slot;

	if (key->kind == BY_CONTEXT) {
		uint64_t hash;

		if (!key_hash_row(key, formatter, row, &hash))
			return NO_VALUE;
		if (!find_cached_label(sums, index, 0, hash, &slot))
			slot->label = combinations_add_label(&sums->groups.keys,
							     key_label_row(key, formatter, row, &sums->text));
		return slot->label;
	}
	struct value value = expression_value(key->expression, formatter, row);

	if (value.kind != VALUE_NUMBER)
		return value.kind == VALUE_TEXT ? combinations_add_label(&sums->groups.keys, label_of_text(value.text))
						: NO_VALUE;
	/* Nothing else tells a negative number from the large one with the same bits. */
	if (!find_cached_label(sums, index + (value.number.is_negative ? MOST_GROUP_KEYS : 0), row->type->number,
			       value.number.bits, &slot)) {
		slot->label = combinations_add_label(&sums->groups.keys,
						     key_label_number(key->expression, formatter, row, value.number));
		/* The next event with this value may have another name, so the slot is left empty. */
		if (expression_has_conditional_names(key->expression, row->type))
			slot->context = 0;
	}
	return slot->label;
}

static void take_row(const struct stats_query *query, struct worker_sums *sums, struct formatter *formatter,
		     const struct row *row, struct key_labels *known)
{
	struct value measure = { .kind = VALUE_NUMBER };

	if (query->measure)
		measure = expression_value(query->measure, formatter, row);
	bool is_whole = measure.kind == VALUE_NUMBER;

	for (size_t i = 0; i < query->keys.count && is_whole; i++) {
		const struct group_key *key = &query->keys.at[i];

		if (key->kind >= BY_CONTEXT)
			is_whole = (known->labels[i] = label_of_row(sums, key, i, formatter, row)) != NO_VALUE;
		else if (UNLIKELY(key->kind == BY_COMM && known->need == ROWS_AND_NAMES_NEEDED))
			known->labels[i] = name_label(sums, formatter_row_label(formatter, row));
	}
	if (UNLIKELY(!is_whole || (!measure.number.is_negative && measure.number.bits > INT64_MAX))) {
		++*(is_whole ? &sums->out_of_range : &sums->lacking);
		sums->has_failed_measure |= measure.kind != VALUE_NUMBER;
		return;
	}
	uint32_t number = combinations_find(&sums->groups.keys, known->labels, query->keys.count);

	groups_count(&sums->groups, number, (struct group){ .count = 1, .example = row->position });
	if (query->measure)
		groups_add_value(&sums->groups, number, (int64_t)measure.number.bits, &row->position);
	sums->counted_types[row->type->number] = true;
}

static void take_rows(const struct stats_pass *pass, struct worker_sums *sums, struct formatter *formatter,
		      struct block *block, const struct row_bitmap *selected)
{
	const struct summary *summary = block_summary(block);
	struct cached_block *cached = cache_get(&pass->trace->cache, block);
	int64_t floor = block_floor(block);

	each_selected_row(index, selected, summary) {
		struct key_labels *known = &sums->known.at[summary_key(summary, (size_t)index)];

		if (known->need == ROWS_SKIPPED)
			continue;
		struct row row = row_in_block(block, floor, &cached->events, (uint32_t)index);

		/* The index says that it is no gap row, but the file may have changed since. */
		if (LIKELY(!row.gap_row))
			take_row(pass->query, sums, formatter, &row, known);
	}
	cache_drop(&pass->trace->cache, cached);
}

static void take_key(const struct stats_pass *pass, struct worker_sums *sums, struct block *block, uint32_t key)
{
	const struct summary *summary = block_summary(block);
	uint32_t number = combinations_find(&sums->groups.keys, sums->known.at[key].labels, pass->query->keys.count);
	struct group more = { .count = sums->counts.at[key],
			      .example = { .stream = block->stream->number, .block = block->number } };

	while (number == sums->groups.all.count && summary_key(summary, more.example.row) != key)
		more.example.row++;
	groups_count(&sums->groups, number, more);
	sums->counted_types[summary->dictionary[key].type] = true;
}

/* Returns false if there are now too many groups. */
static bool hand_in_groups(struct stats_pass *pass, struct worker_sums *sums)
{
	pthread_mutex_lock(&pass->lock);
	if (pass->result->all.count <= MOST_GROUPS)
		groups_absorb(pass->result, &sums->groups);
	bool is_within_limit = pass->result->all.count <= MOST_GROUPS;

	pthread_mutex_unlock(&pass->lock);
	memset(sums->cached_labels, 0, sizeof(sums->cached_labels));
	return is_within_limit;
}

static bool take_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *selected)
{
	struct stats_pass *pass = context;
	const struct summary *summary = block_summary(block);
	struct worker_sums *sums = pass->workers[worker];
	bool needs_rows = false;

	if (!sums) {
		sums = pass->workers[worker] = NEW(struct worker_sums);
		sums->counted_types = NEW_ARRAY(bool, pass->trace->recording->catalog.types.count);
	}
	vec_reserve(sums->counts, summary->key_count);
	vec_reserve(sums->known, summary->key_count);
	row_bitmap_count_keys(selected, summary, sums->counts.at);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct key *key = &summary->dictionary[i];
		struct key_labels *known = &sums->known.at[i];

		known->need = ROWS_SKIPPED;
		if (!sums->counts.at[i] || type_number_is_gap_row(key->type))
			continue;
		if (!pass->may_apply[key->type]) {
			sums->lacking += sums->counts.at[i];
			continue;
		}
		find_key_labels(pass, sums, formatter, block, key, known);
		if (known->need == ROWS_SKIPPED)
			take_key(pass, sums, block, i);
		else
			needs_rows = true;
	}
	if (needs_rows)
		take_rows(pass, sums, formatter, block, selected);
	return sums->groups.all.count < pass->share || hand_in_groups(pass, sums);
}

static void merge_worker(struct statistics *statistics, const struct worker_sums *sums)
{
	statistics->has_failed_measure |= sums->has_failed_measure;
	statistics->lacking += sums->lacking;
	statistics->out_of_range += sums->out_of_range;
	for (size_t i = 0; i < statistics->trace->recording->catalog.types.count; i++)
		statistics->counted_types[i] |= sums->counted_types[i];
}

struct statistics *statistics_gather(const struct event_range *range, const struct stats_query *query,
				     const struct progress *progress, struct error *err)
{
	struct trace *trace = range->trace;
	const struct catalog *catalog = &trace->recording->catalog;
	struct statistics *statistics = NEW(struct statistics);
	struct stats_pass pass = { .trace = trace,
				   .query = query,
				   .may_apply = NEW_ARRAY(bool, catalog->types.count),
				   .needs_rows = stats_query_needs_rows(query),
				   .workers = NEW_ARRAY(struct worker_sums *, pool_threads(trace->pool)),
				   .share = MAX(GROUPS_IN_THREADS / pool_threads(trace->pool), (unsigned)LEAST_SHARE),
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .result = &statistics->groups };

	*statistics = (struct statistics){ .query = query,
					   .trace = trace,
					   .counted_types = NEW_ARRAY(bool, catalog->types.count) };
	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++)
		pass.may_apply[i] = stats_query_may_apply(query, catalog->types.at[i]);
	bool is_done = block_pass_run(range, take_block, &pass, progress);

	for (unsigned i = 0; i < pool_threads(trace->pool); i++) {
		if (!pass.workers[i])
			continue;
		if (is_done && hand_in_groups(&pass, pass.workers[i]))
			merge_worker(statistics, pass.workers[i]);
		worker_sums_free(pass.workers[i]);
	}
	free(pass.workers);
	free(pass.may_apply);
	if (statistics->groups.all.count > MOST_GROUPS)
		is_done = error_set(err, NO_OFFSET, "there are over %s groups; use a filter, or coarser keys",
				    grouped(MOST_GROUPS).text);
	if (!is_done) {
		statistics_free(statistics);
		return NULL;
	}
	combinations_close(&statistics->groups.keys);
	vec_each(group, statistics->groups.all)
		statistics->whole.count += group->count;
	vec_each(values, statistics->groups.values)
		group_values_merge(&statistics->whole_values, values);
	return statistics;
}

void statistics_free(struct statistics *statistics)
{
	if (!statistics)
		return;
	groups_free(&statistics->groups);
	distribution_free(&statistics->whole_values.distribution);
	free(statistics->counted_types);
	free(statistics);
}
