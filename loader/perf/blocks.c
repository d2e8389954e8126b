#include "loader/perf/blocks.h"

enum { BLOCK_SIZE = 256 << 10 };

static void note_counters(struct block_splitter *splitter, const struct perf_record *record)
{
	struct perf_stamp stamp = record_stamp(splitter->perf, record);
	struct perf_sample sample;
	struct perf_counter counter;

	if (!stamp.attr || !sample_parse(splitter->perf, record, stamp.attr, &sample))
		return;
	while (counters_next(splitter->perf, &stamp, &sample.counters, &counter)) {
		uint32_t number = idmap_add(&splitter->counter_keys, counter.key);

		if (number == splitter->counters.count)
			vec_push(splitter->counters, (struct counter_value){ .moment = INT64_MIN });
		if (splitter->moment >= splitter->counters.at[number].moment)
			splitter->counters.at[number] =
				(struct counter_value){ counter.key, counter.value, splitter->moment };
	}
}

static struct perf_block *open_block(struct block_splitter *splitter, enum record_use use)
{
	if (UNLIKELY(!splitter->open[use])) {
		splitter->open[use] = ARENA_NEW(&splitter->arena, struct perf_block);
		*splitter->open[use] = (struct perf_block){ .use = use, .earliest = INT64_MAX, .latest = INT64_MIN };
	}
	return splitter->open[use];
}

static void include_moment(struct perf_block *block, int64_t moment)
{
	block->earliest = MIN(block->earliest, moment);
	block->latest = MAX(block->latest, moment);
}

bool block_splitter_take(struct block_splitter *splitter, const struct perf_record *record, enum record_use use,
			 int64_t time, uint64_t offset, struct error *err)
{
	uint64_t at = splitter->is_staging ? splitter->staged.len : offset;

	if (UNLIKELY(splitter->end && at + record->bytes.len - splitter->start > BLOCK_SIZE))
		return block_splitter_cut(splitter, err) &&
		       block_splitter_take(splitter, record, use, time, offset, err);
	struct perf_block *block = open_block(splitter, use);

	if (UNLIKELY(!block->file)) {
		block->file = splitter->file;
		block->origin = offset;
		block->moment_before = splitter->moment;
	}
	if (UNLIKELY(!splitter->end)) {
		splitter->start = at;
		splitter->moment_at_start = splitter->moment;
		if (splitter->is_staging)
			text_room(&splitter->staged, BLOCK_SIZE);
	}
	splitter->end = at + record->bytes.len;
	block->stored_size = (uint32_t)(offset + record->bytes.len - block->origin);
	splitter->moment = next_moment(splitter->perf, splitter->moment, time);
	include_moment(block, splitter->moment);
	if (splitter->is_staging)
		text_add(&splitter->staged, record->bytes);
	if (UNLIKELY(splitter->perf->reads_counters) && record->type == RECORD_SAMPLE)
		note_counters(splitter, record);
	return true;
}

/* Blocks that were staged together share one chunk of the spool, and each picks its own records from it. */
static void close_block(struct block_splitter *splitter, struct perf_block *block, struct spool_chunk *chunk)
{
	block->plain_size = block->stored_size;
	if (chunk && block->file) {
		block->plain_size = (uint32_t)splitter->end;
		block->file = NULL;
		block->chunk = chunk;
		block->moment_before = splitter->moment_at_start;
	}
	if (block->use == USE_EVENT) {
		block->counter_count = (uint32_t)splitter->counters.count;
		if (block->counter_count)
			block->counters = arena_copy(&splitter->arena, splitter->counters.at,
						     block->counter_count * sizeof(*block->counters));
		splitter->passed = block->earliest;
		splitter->first_sample = MIN(splitter->first_sample, block->earliest);
	}
	splitter->latest = MAX(splitter->latest, block->latest);
	vec_push(splitter->unpublished, block);
}

bool block_splitter_cut(struct block_splitter *splitter, struct error *err)
{
	struct spool_chunk *chunk =
		splitter->staged.len ? spool_put(&splitter->perf->spool, &splitter->staged, err) : NULL;
	bool is_kept = chunk || !splitter->is_staging || !splitter->end;

	/* The side band goes first, so that a new name comes before a sample that has the same time. */
	for (enum record_use use = USE_SIDE_BAND; use > USE_NONE; use--) {
		if (splitter->open[use] && is_kept)
			close_block(splitter, splitter->open[use], chunk);
		splitter->open[use] = NULL;
	}
	idmap_clear(&splitter->counter_keys);
	splitter->counters.count = 0;
	splitter->end = 0;
	return is_kept;
}

bool block_splitter_stage(struct block_splitter *splitter, struct error *err)
{
	struct perf *perf = splitter->perf;

	if (splitter->is_staging)
		return true;
	pthread_mutex_lock(&perf->lock);
	bool has_spool = perf->spool.file.fd >= 0 || spool_open(&perf->spool, err);
	pthread_mutex_unlock(&perf->lock);

	splitter->is_staging = block_splitter_cut(splitter, err) && has_spool;
	return splitter->is_staging;
}

bool block_splitter_read_from(struct block_splitter *splitter, const struct file *file, struct error *err)
{
	if (!block_splitter_cut(splitter, err))
		return false;
	splitter->is_staging = false;
	splitter->file = file;
	return true;
}

static struct stream *choose_stream(struct block_splitter *splitter, const struct perf_block *block, struct error *err)
{
	struct stream like = { .buffer = splitter->perf->buffer,
			       .cpu = CPU_UNKNOWN,
			       .is_side_band = block->use == USE_SIDE_BAND,
			       .offset = block->origin };

	return stream_set_choose(&splitter->stream_set, &like, block->earliest, block->latest, err);
}

static int compare_readings(const void *left, const void *right)
{
	const struct counter_value *a = *(struct counter_value *const *)left,
				   *b = *(struct counter_value *const *)right;

	if (a->moment != b->moment)
		return a->moment < b->moment ? -1 : 1;
	return COMPARE(a->value, b->value);
}

/*
 * A sample holds a counter's running total, but its row shows the change, and a block must decode by itself. So far
 * each block holds the last value of each counter in it. This passes that value on to the next block, and stores the
 * value from the previous block in its place.
 */
static void carry_counters(struct block_splitter *splitter)
{
	VEC(struct counter_value *) readings = { 0 };

	vec_each(block, splitter->unpublished)
		for (uint32_t i = 0; i < (*block)->counter_count; i++)
			vec_push(readings, &(*block)->counters[i]);
	/* A block has several CPUs' records, so no one order of the blocks would do for every counter. */
	if (splitter->perf->is_backward && readings.count)
		qsort(readings.at, readings.count, sizeof(struct counter_value *), compare_readings);
	vec_each(reading, readings) {
		uint32_t number = idmap_add(&splitter->all_counter_keys, (*reading)->key);
		uint64_t last = (*reading)->value;

		if (number == splitter->last_values.count)
			vec_push(splitter->last_values, 0);
		(*reading)->value = splitter->last_values.at[number];
		splitter->last_values.at[number] = last;
	}
	vec_free(readings);
}

static int compare_blocks(const void *left, const void *right)
{
	const struct perf_block *a = *(struct perf_block *const *)left, *b = *(struct perf_block *const *)right;

	if (a->earliest != b->earliest)
		return a->earliest < b->earliest ? -1 : 1;
	return a->use != b->use ? (int)b->use - (int)a->use : COMPARE(a->origin, b->origin);
}

bool block_splitter_publish(struct block_splitter *splitter, struct error *err)
{
	size_t count = splitter->unpublished.count;

	carry_counters(splitter);
	splitter->unpublished.count = 0;
	/* A backward file has its newest records first. In that order, each block would need a stream of its own. */
	if (splitter->perf->is_backward && count)
		qsort(splitter->unpublished.at, count, sizeof(struct perf_block *), compare_blocks);
	for (size_t i = 0; i < count; i++) {
		struct perf_block *block = splitter->unpublished.at[i];
		struct stream *stream = choose_stream(splitter, block, err);

		if (!stream)
			return false;
		stream_add_scanned_block(stream, block, block->origin, block->stored_size, block->plain_size);
	}
	return true;
}

void block_splitter_gap_row(struct block_splitter *splitter, struct perf_block *block, struct perf_gap_row gap_row)
{
	struct perf_gap_row *kept = arena_copy(&splitter->arena, &gap_row, sizeof(gap_row));

	if (!block)
		block = open_block(splitter, USE_EVENT);
	if (block->last_gap_row)
		block->last_gap_row->next = kept;
	else
		block->first_gap_row = kept;
	block->last_gap_row = kept;
	include_moment(block, gap_row.moment);
}

const struct error *block_splitter_keep_cause(struct block_splitter *splitter, const struct error *cause)
{
	struct error *kept = arena_copy(&splitter->arena, cause, sizeof(*cause));

	if (splitter->name)
		error_wrap(kept, "%s", splitter->name);
	return kept;
}

void block_splitter_publish_last_gap_rows(struct block_splitter *splitter)
{
	const struct perf_block *block = splitter->open[USE_EVENT];
	struct error ignored = { 0 };

	if (!block || (block_splitter_cut(splitter, &ignored) && block_splitter_publish(splitter, &ignored)))
		return;
	for (const struct perf_gap_row *gap_row = block->first_gap_row; gap_row; gap_row = gap_row->next)
		if (gap_row->damage && !gap_row->is_repeat)
			source_add_damage(splitter->perf->source, gap_row->damage);
}

void block_splitter_free(struct block_splitter *splitter)
{
	text_free(&splitter->staged);
	idmap_free(&splitter->counter_keys);
	idmap_free(&splitter->all_counter_keys);
	vec_free(splitter->counters);
	vec_free(splitter->last_values);
	vec_free(splitter->unpublished);
	stream_set_free(&splitter->stream_set);
	arena_free(&splitter->arena);
}
