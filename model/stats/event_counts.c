#include "model/stats/event_counts.h"

#include "base/text/escape.h"
#include "base/text/number.h"
#include "model/pass/block_pass.h"

enum { MOST_NAMES_LISTED = 4 };

struct gathering {
	struct event_counts *counts;
	pthread_mutex_t lock;
};

static void add_events(struct event_counts *counts, enum dimension dimension, int32_t value, uint32_t events)
{
	uint32_t number = idmap_add(&counts->numbers[dimension], (uint32_t)value);

	if (number == counts->entries[dimension].count)
		vec_push(counts->entries[dimension], (struct event_counts_entry){ .value = value });
	counts->entries[dimension].at[number].events += events;
}

static void add_keys(struct event_counts *counts, struct block *block, const uint32_t *key_rows)
{
	const struct summary *summary = block_summary(block);

	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct key *key = &summary->dictionary[i];
		int32_t task = block_resolve_task(block, key->task);

		if (!key_rows[i] || type_number_is_gap_row(key->type))
			continue;
		counts->events += key_rows[i];
		add_events(counts, DIMENSION_EVENT, key->type, key_rows[i]);
		add_events(counts, DIMENSION_BUFFER, (int32_t)block->stream->buffer->number, key_rows[i]);
		if (task >= 0)
			add_events(counts, DIMENSION_TASK, task, key_rows[i]);
		if (key->cpu != CPU_UNKNOWN)
			add_events(counts, DIMENSION_CPU, key->cpu, key_rows[i]);
	}
}

/* Counting the rows of each key is most of the work, so the threads can share one set of sums. */
static bool count_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
			const struct row_bitmap *selected)
{
	struct gathering *gathering = context;
	const struct summary *summary = block_summary(block);
	uint32_t *key_rows = NEW_ARRAY(uint32_t, summary->key_count);

	(void)worker, (void)formatter;
	row_bitmap_count_keys(selected, summary, key_rows);
	pthread_mutex_lock(&gathering->lock);
	add_keys(gathering->counts, block, key_rows);
	pthread_mutex_unlock(&gathering->lock);
	free(key_rows);
	return true;
}

/* These are a task's latest few different names, the latest first. */
struct recent_names {
	struct task_name names[MOST_NAMES_LISTED];
	size_t count;
};

static void remember_name(void *context, const struct task_name *name)
{
	struct recent_names *recent = context;
	size_t at = 0;

	while (at < recent->count && !task_name_equal(&recent->names[at], name))
		at++;
	recent->count += at == recent->count && at < MOST_NAMES_LISTED;
	memmove(recent->names + 1, recent->names, MIN(at, MOST_NAMES_LISTED - 1) * sizeof(*name));
	recent->names[0] = *name;
}

static void describe_task(struct trace *trace, int32_t task, struct text *out)
{
	struct recent_names recent = { 0 };

	if (task)
		names_visit(trace->names, task, remember_name, &recent);
	const char *stand_in = task ? "<...>" : "<idle>";

	escape_for_display(out, slice_of(recent.count ? recent.names[0].text : stand_in));
	text_char(out, '-');
	text_signed(out, task);
	for (size_t i = 1; i < recent.count; i++) {
		text_string(out, i == 1 ? "  was " : ", ");
		escape_for_display(out, slice_of(recent.names[i].text));
	}
}

static void describe(struct trace *trace, enum dimension dimension, int32_t value, struct text *out)
{
	if (dimension == DIMENSION_EVENT)
		type_full_name(recording_type(trace->recording, (uint16_t)value), out);
	else if (dimension == DIMENSION_TASK)
		describe_task(trace, value, out);
	else if (dimension == DIMENSION_CPU)
		text_printf(out, "CPU %d", value);
	else
		buffer_full_title(trace->recording->buffers.at[value], out);
}

static int by_value(const void *a, const void *b)
{
	const struct event_counts_entry *first = a, *second = b;

	return COMPARE(first->value, second->value);
}

static int busiest_first(const void *a, const void *b)
{
	const struct event_counts_entry *first = a, *second = b;

	if (first->events == second->events)
		return by_value(a, b);
	return first->events > second->events ? -1 : 1;
}

/* Two files may have the same event, and no filter tells the two apart by name, so they share one entry. */
static void merge_equal_names(struct event_counts *counts)
{
	struct event_counts_entry *entries = counts->entries[DIMENSION_EVENT].at;
	size_t kept = 0;

	vec_each(entry, counts->entries[DIMENSION_EVENT]) {
		size_t same = 0;

		while (same < kept && strcmp(entries[same].label, entry->label) != 0)
			same++;
		if (same < kept)
			entries[same].events += entry->events;
		else
			entries[kept++] = *entry;
	}
	counts->entries[DIMENSION_EVENT].count = kept;
}

static void sort_entries(struct event_counts *counts, enum dimension dimension, comparison_fn_t compare)
{
	if (counts->entries[dimension].count)
		qsort(counts->entries[dimension].at, counts->entries[dimension].count,
		      sizeof(struct event_counts_entry), compare);
}

static void label_and_sort(struct trace *trace, struct event_counts *counts)
{
	SCOPED(text) label = { 0 };

	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
		vec_each(entry, counts->entries[dimension]) {
			label.len = 0;
			describe(trace, dimension, entry->value, &label);
			entry->label = arena_string(&counts->arena, text_slice(&label));
		}
		sort_entries(counts, dimension, by_value);
	}
	merge_equal_names(counts);
	sort_entries(counts, DIMENSION_EVENT, busiest_first);
	sort_entries(counts, DIMENSION_TASK, busiest_first);
}

struct event_counts *event_counts_gather(struct trace *trace, struct selection *selection,
					 const struct progress *progress)
{
	struct gathering gathering = { .counts = NEW(struct event_counts), .lock = PTHREAD_MUTEX_INITIALIZER };
	struct event_range range = event_range_whole(trace, selection);

	if (!block_pass_run(&range, count_block, &gathering, progress)) {
		event_counts_free(gathering.counts);
		return NULL;
	}
	label_and_sort(trace, gathering.counts);
	return gathering.counts;
}

void event_counts_free(struct event_counts *counts)
{
	if (!counts)
		return;
	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
		vec_free(counts->entries[dimension]);
		idmap_free(&counts->numbers[dimension]);
	}
	arena_free(&counts->arena);
	free(counts);
}

bool event_counts_has(const struct event_counts *counts, enum dimension dimension, int32_t value)
{
	return idmap_find(&counts->numbers[dimension], (uint32_t)value) != IDMAP_ABSENT;
}
