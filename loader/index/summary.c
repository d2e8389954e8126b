#include "loader/index/summary.h"

#include "base/threads/per_thread.h"
#include "loader/index/saved_index.h"

enum { NO_RUN = UINT32_MAX, MENTIONS_PER_WORD = 4 };

struct mentioned {
	int32_t task;
	uint32_t latest_run;
};

struct workspace {
	struct events events;
	struct idmap keys, tasks, cpus;
	VEC(struct cpu_share) shares;
	VEC(struct key) dictionary;
	VEC(uint32_t) row_keys, task_rows;
	VEC(struct mentioned) mentioned;
	VEC(struct name_run) runs;
};

static void release_workspace(struct workspace *work)
{
	events_free(&work->events);
	idmap_free(&work->keys);
	idmap_free(&work->tasks);
	idmap_free(&work->cpus);
	vec_free(work->shares);
	vec_free(work->dictionary);
	vec_free(work->row_keys);
	vec_free(work->task_rows);
	vec_free(work->mentioned);
	vec_free(work->runs);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

/*
 * Gives each row its key, and lists the rows that concern tasks. Every event of the recording passes through this loop,
 * so what it needs is copied to locals, which the compiler need not reload after each store.
 */
static void assign_keys(struct workspace *work, const struct recording *recording, const struct events *events)
{
	size_t count = events->rows.count, task_row_count = 0;

	idmap_clear(&work->keys);
	work->dictionary.count = 0;
	vec_reserve(work->row_keys, count);
	vec_reserve(work->task_rows, count);
	const struct event *rows = events->rows.at;
	const uint8_t *concerns_tasks = recording->catalog.concerns_tasks.at;
	uint32_t *row_keys = work->row_keys.at, *task_rows = work->task_rows.at;
	struct idmap keys = work->keys;

	for (size_t row = 0; row < count; row++) {
		const struct event *event = &rows[row];
		uint64_t key = (uint32_t)event->task | (uint64_t)event->type << 32 | (uint64_t)event->cpu << 48;
		uint32_t id = idmap_find(&keys, key);

		if (UNLIKELY(id == IDMAP_ABSENT)) {
			id = idmap_add_new(&work->keys, key);
			keys = work->keys;
			vec_push(work->dictionary, (struct key){ event->task, event->type, event->cpu });
		}
		row_keys[row] = id;
		/* To avoid a branch, the row is always stored, and is kept only if the count moves on. */
		task_rows[task_row_count] = (uint32_t)row;
		task_row_count += concerns_tasks[key >> 32 & UINT16_MAX];
	}
	work->task_rows.count = task_row_count;
}

static struct mentioned *mention(struct workspace *work, int32_t task)
{
	uint32_t id = idmap_add(&work->tasks, (uint32_t)task);

	if (id == work->mentioned.count)
		vec_push(work->mentioned, (struct mentioned){ task, NO_RUN });
	return &work->mentioned.at[id];
}

static void add_to_runs(struct workspace *work, const struct name_run *seen)
{
	struct mentioned *mentioned = mention(work, seen->task);
	struct name_run *run = mentioned->latest_run == NO_RUN ? NULL : &work->runs.at[mentioned->latest_run];

	if (run && seen->kind == NAMING_SEEN && task_name_equal(&run->name, &seen->name)) {
		run->last = seen->last;
		run->last_order = seen->last_order;
	} else {
		/* From NAMING_THREAD on, the name may be another task's, so later events must not join this run. */
		mentioned->latest_run = seen->kind < NAMING_THREAD ? (uint32_t)work->runs.count : NO_RUN;
		vec_push(work->runs, *seen);
	}
}

static void note_tasks(struct workspace *work, const struct recording *recording, const struct events *events)
{
	idmap_clear(&work->tasks);
	work->mentioned.count = work->runs.count = 0;
	vec_each(row, work->task_rows) {
		const struct event *event = &events->rows.at[*row];
		const struct event_type *type = recording_type(recording, event->type);
		struct slice payload = events_payload(events, event);
		int64_t order = events_order(events, *row);
		uint64_t task;

		for (unsigned i = 0; i < type->mention_count; i++)
			if (field_integer(type->mentions[i], payload, &task))
				mention(work, (int32_t)task);
		for (unsigned i = 0; i < type->naming_count; i++) {
			struct name_run seen = { .first_order = order,
						 .last_order = order,
						 .first = *row,
						 .last = *row,
						 .kind = type->namings[i].kind };

			if (naming_read(&type->namings[i], payload, &seen.task, &seen.name))
				add_to_runs(work, &seen);
		}
	}
}

/* In the Bloom filter a task sets three bits of one word, so a test reads only that word. */
static uint64_t mention_bits(int32_t task, uint32_t words, size_t *word)
{
	uint32_t hash = idmap_hash((uint32_t)task);

	*word = (size_t)((uint64_t)hash * words >> 32);
	return UINT64_C(1) << (hash & 63) | UINT64_C(1) << (hash >> 6 & 63) | UINT64_C(1) << (hash >> 12 & 63);
}

bool summary_may_mention(const struct summary *summary, int32_t task)
{
	size_t word;
	uint64_t bits = mention_bits(task, summary->mention_words, &word);

	return (summary->mentions[word] & bits) == bits;
}

static inline void narrow_keys(void *restrict keys, uint32_t key_size, const uint32_t *restrict row_keys, size_t count)
{
	if (key_size == 1)
		for (size_t i = 0; i < count; i++)
			((uint8_t *)keys)[i] = (uint8_t)row_keys[i];
	else if (key_size == 2)
		for (size_t i = 0; i < count; i++)
			((uint16_t *)keys)[i] = (uint16_t)row_keys[i];
	else
		memcpy(keys, row_keys, count * sizeof(*row_keys));
}

/* The compiler makes vector code only of a loop whose length it knows. */
static void store_keys(void *keys, uint32_t key_size, const uint32_t *row_keys, size_t count)
{
	enum { AT_ONCE = 32 };
	size_t done = 0;

	for (; done + AT_ONCE <= count; done += AT_ONCE)
		narrow_keys((char *)keys + done * key_size, key_size, row_keys + done, AT_ONCE);
	narrow_keys((char *)keys + done * key_size, key_size, row_keys + done, count - done);
}

/* Searches from @row in the direction of @step. Returns NO_TIME if there is no event. */
static int64_t order_of_nearest_event(const struct events *events, size_t row, int step)
{
	for (; row < events->rows.count; row += (size_t)step)
		if (!type_number_is_gap_row(events->rows.at[row].type))
			return events_order(events, row);
	return NO_TIME;
}

static void store_times(struct summary *summary, const struct events *events)
{
	size_t count = events->rows.count;

	summary->first_order = summary->earliest = count ? events_order(events, 0) : NO_TIME;
	summary->last_order = summary->latest = count ? events_order(events, count - 1) : NO_TIME;
	summary->first_event_order = order_of_nearest_event(events, 0, 1);
	summary->last_event_order = order_of_nearest_event(events, count - 1, -1);
	summary->last_time = count ? vec_last(events->rows)->time : NO_TIME;
	summary->steps_back = events->steps_back;
	if (events->order.count)
		summary->earliest = summary->latest = summary->last_time;
	for (size_t i = 0; i < events->order.count; i++) {
		summary->earliest = MIN(summary->earliest, events->rows.at[i].time);
		summary->latest = MAX(summary->latest, events->rows.at[i].time);
	}
}

static void store_gap_rows(struct summary *summary, const struct events *events)
{
	summary->gap_row_count = (uint32_t)events->gap_rows.count;
	summary->event_count = summary->row_count - summary->gap_row_count;
	if (!summary->gap_row_count)
		return;
	summary->gap_rows = memory_copy(events->gap_rows.at, summary->gap_row_count, sizeof(struct gap_row));
	for (struct gap_row *gap_row = summary->gap_rows; gap_row < summary->gap_rows + summary->gap_row_count;
	     gap_row++)
		if (gap_row->damage)
			gap_row->damage = memory_string(gap_row->damage);
}

static void store_cpu_shares(struct summary *summary, struct workspace *work, const struct events *events)
{
	idmap_clear(&work->cpus);
	work->shares.count = 0;
	for (size_t row = 0; row < events->rows.count; row++) {
		const struct event *event = &events->rows.at[row];

		if (UNLIKELY(type_number_is_gap_row(event->type)))
			continue;
		uint32_t number = idmap_add(&work->cpus, event->cpu);

		if (UNLIKELY(number == work->shares.count))
			vec_push(work->shares, (struct cpu_share){ .cpu = event->cpu,
								   .events = 0,
								   .first_order = events_order(events, row) });
		work->shares.at[number].events++;
		work->shares.at[number].last_order = events_order(events, row);
	}
	summary->cpu_share_count = (uint32_t)work->shares.count;
	if (work->shares.count)
		summary->cpu_shares = memory_copy(work->shares.at, work->shares.count, sizeof(struct cpu_share));
}

static size_t samples_in(const struct summary *summary)
{
	return ((size_t)summary->row_count + ROWS_PER_TIME_ENTRY - 1) / ROWS_PER_TIME_ENTRY;
}

size_t summary_arrays_size(const struct summary *summary)
{
	return (samples_in(summary) + summary->mention_words + summary->key_count) * 8 +
	       (size_t)summary->row_count * summary->key_size;
}

/* One allocation holds the summary and all its arrays that live as long as it does. */
struct summary *summary_new(const struct summary *shape)
{
	struct summary *summary = memory_resize(NULL, 1, sizeof(*summary) + summary_arrays_size(shape));

	*summary = *shape;
	summary->time_index = (int64_t *)(summary + 1);
	summary->mentions = (const uint64_t *)(summary->time_index + samples_in(summary));
	summary->dictionary = (const struct key *)(summary->mentions + summary->mention_words);
	summary->keys = summary->dictionary + summary->key_count;
	return summary;
}

static uint32_t key_size_for(size_t key_count)
{
	if (key_count <= 1 << 8)
		return 1;
	return key_count <= 1 << 16 ? 2 : 4;
}

static struct summary *pack(const struct workspace *work, const struct events *events)
{
	size_t rows = events->rows.count, key_count = work->dictionary.count;
	uint32_t mention_words = (uint32_t)(work->mentioned.count / MENTIONS_PER_WORD + 1);
	uint32_t key_size = key_size_for(key_count);
	struct summary *summary = summary_new(&(struct summary){
		.row_count = (uint32_t)rows,
		.last_task = events->last_task,
		.key_count = (uint32_t)key_count,
		.key_size = key_size,
		.mention_words = mention_words,
		.name_run_count = (uint32_t)work->runs.count,
	});
	size_t sample_count = samples_in(summary);
	int64_t *samples = (int64_t *)summary->time_index;
	uint64_t *mentions = (uint64_t *)summary->mentions;
	struct key *dictionary = (struct key *)summary->dictionary;

	for (size_t i = 0; i < sample_count; i++)
		samples[i] = events_order(events, i * ROWS_PER_TIME_ENTRY);
	memset(mentions, 0, mention_words * sizeof(*mentions));
	vec_each(mentioned, work->mentioned) {
		size_t word;
		uint64_t bits = mention_bits(mentioned->task, mention_words, &word);

		mentions[word] |= bits;
	}
	if (rows) {
		memcpy(dictionary, work->dictionary.at, key_count * sizeof(*dictionary));
		store_keys(dictionary + key_count, key_size, work->row_keys.at, rows);
	}
	vec_each(key, work->dictionary)
		summary->cpu_bits |= summary_cpu_bit(key->cpu);
	if (work->runs.count)
		summary->name_runs = memory_copy(work->runs.at, work->runs.count, sizeof(struct name_run));
	store_times(summary, events);
	store_gap_rows(summary, events);
	return summary;
}

const struct summary *block_summarise_from(struct block *block, const struct events *events)
{
	struct workspace *work = thread_workspace();
	struct summary *existing = block->summary;

	if (existing)
		return existing;
	assign_keys(work, block->stream->recording, events);
	note_tasks(work, block->stream->recording, events);
	struct summary *fresh = pack(work, events);

	if (block->stream->cpu == CPU_UNKNOWN && !block->stream->is_side_band)
		store_cpu_shares(fresh, work, events);
	if (atomic_compare_exchange_strong(&block->summary, &existing, fresh))
		return fresh;
	summary_free(fresh);
	return existing;
}

const struct summary *block_summarise(struct block *block)
{
	struct events *events = &thread_workspace()->events;
	struct saved_index *index = block->stream->recording->saved_index;

	if (index)
		saved_index_summarise(index, block);
	if (block_known_summary(block))
		return block_known_summary(block);
	events->is_for_summary = true;
	block_decode(block, events);
	return block_summarise_from(block, events);
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for (uint32_t i = 0; i < summary->gap_row_count; i++)
		free(summary->gap_rows[i].damage);
	free(summary->gap_rows);
	free(summary->name_runs);
	free(summary->cpu_shares);
	free(summary);
}

int64_t block_guess_floor(struct block *block)
{
	/* The count is read only once, as the indexer may pass this block at any moment. */
	uint32_t stitched = block->stream->stitched;

	if (stitched > block->number)
		return block->carry_in.latest_time;
	/* Even if its time steps back, a block that is yet to be indexed lies beyond the horizon. */
	int64_t floor = stitched ? block_last_order(stream_block(block->stream, stitched - 1)) : NO_TIME;
	int64_t time = block_summary(block)->first_order;

	if (time != NO_TIME)
		return floor;
	/* A block with no time of its own stands where the stream last had one. */
	for (uint32_t number = block->number; number > stitched && time == NO_TIME;)
		time = block_summary(stream_block(block->stream, --number))->last_order;
	return MAX(floor, time);
}
