#include "loader/perf/blocks.h"

enum { BLOCK_SIZE = 256 << 10 };

static void note_counters(struct cutter *cutter, const struct perf_record *record)
{
	struct perf_stamp stamp = record_stamp(cutter->perf, record);
	struct perf_sample sample;
	struct perf_counter counter;

	if (!stamp.attr || !sample_parse(cutter->perf, record, stamp.attr, &sample))
		return;
	while (counters_next(cutter->perf, &stamp, &sample.counters, &counter)) {
		uint32_t number = idmap_add(&cutter->counter_keys, counter.key);

		if (number == cutter->counters.count)
			vec_push(cutter->counters, (struct counter_value){ .moment = INT64_MIN });
		if (cutter->moment >= cutter->counters.at[number].moment)
			cutter->counters.at[number] =
				(struct counter_value){ counter.key, counter.value, cutter->moment };
	}
}

static struct perf_block *open_block(struct cutter *cutter, enum record_use use)
{
	if (UNLIKELY(!cutter->open[use])) {
		cutter->open[use] = ARENA_NEW(&cutter->arena, struct perf_block);
		*cutter->open[use] = (struct perf_block){ .use = use, .earliest = INT64_MAX, .latest = INT64_MIN };
	}
	return cutter->open[use];
}

static void include_moment(struct perf_block *block, int64_t moment)
{
	block->earliest = MIN(block->earliest, moment);
	block->latest = MAX(block->latest, moment);
}

bool cutter_take(struct cutter *cutter, const struct perf_record *record, enum record_use use, int64_t time,
		 uint64_t offset, struct error *err)
{
	uint64_t at = cutter->is_staging ? cutter->staged.len : offset;

	if (UNLIKELY(cutter->end && at + record->bytes.len - cutter->start > BLOCK_SIZE))
		return cutter_cut(cutter, err) && cutter_take(cutter, record, use, time, offset, err);
	struct perf_block *block = open_block(cutter, use);

	if (UNLIKELY(!block->file)) {
		block->file = cutter->file;
		block->origin = offset;
		block->moment_before = cutter->moment;
	}
	if (UNLIKELY(!cutter->end)) {
		cutter->start = at;
		cutter->moment_at_start = cutter->moment;
		if (cutter->is_staging)
			text_room(&cutter->staged, BLOCK_SIZE);
	}
	cutter->end = at + record->bytes.len;
	block->stored_size = (uint32_t)(offset + record->bytes.len - block->origin);
	cutter->moment = next_moment(cutter->perf, cutter->moment, time);
	include_moment(block, cutter->moment);
	if (cutter->is_staging)
		text_add(&cutter->staged, record->bytes);
	if (UNLIKELY(cutter->perf->reads_counters) && record->type == RECORD_SAMPLE)
		note_counters(cutter, record);
	return true;
}

/* Blocks that were staged together share one @piece, and each picks its own records from it. */
static void close_block(struct cutter *cutter, struct perf_block *block, struct spool_piece *piece)
{
	block->plain_size = block->stored_size;
	if (piece && block->file) {
		block->plain_size = (uint32_t)cutter->end;
		block->file = NULL;
		block->piece = piece;
		block->moment_before = cutter->moment_at_start;
	}
	if (block->use == USE_EVENT) {
		block->counter_count = (uint32_t)cutter->counters.count;
		if (block->counter_count)
			block->counters = arena_copy(&cutter->arena, cutter->counters.at,
						     block->counter_count * sizeof(*block->counters));
		cutter->passed = block->earliest;
		cutter->first_sample = MIN(cutter->first_sample, block->earliest);
	}
	cutter->latest = MAX(cutter->latest, block->latest);
	vec_push(cutter->unpublished, block);
}

bool cutter_cut(struct cutter *cutter, struct error *err)
{
	struct spool_piece *piece = cutter->staged.len ? spool_put(&cutter->perf->spool, &cutter->staged, err) : NULL;
	bool is_kept = piece || !cutter->is_staging || !cutter->end;

	/* The side band first: of two rows with one time, a new name comes before the sample that has it. */
	for (enum record_use use = USE_SIDE_BAND; use > USE_NONE; use--) {
		if (cutter->open[use] && is_kept)
			close_block(cutter, cutter->open[use], piece);
		cutter->open[use] = NULL;
	}
	idmap_clear(&cutter->counter_keys);
	cutter->counters.count = 0;
	cutter->end = 0;
	return is_kept;
}

bool cutter_stage(struct cutter *cutter, struct error *err)
{
	struct perf *perf = cutter->perf;

	if (cutter->is_staging)
		return true;
	pthread_mutex_lock(&perf->lock);
	bool has_spool = perf->spool.file.fd >= 0 || spool_open(&perf->spool, err);
	pthread_mutex_unlock(&perf->lock);

	cutter->is_staging = cutter_cut(cutter, err) && has_spool;
	return cutter->is_staging;
}

static struct stream *choose_stream(struct cutter *cutter, const struct perf_block *block, struct error *err)
{
	struct stream like = { .buffer = cutter->perf->buffer,
			       .cpu = CPU_UNKNOWN,
			       .is_side_band = block->use == USE_SIDE_BAND,
			       .offset = block->origin };

	return lanes_choose(&cutter->lanes, &like, block->earliest, block->latest, err);
}

static int compare_readings(const void *left, const void *right)
{
	const struct counter_value *a = *(struct counter_value *const *)left,
				   *b = *(struct counter_value *const *)right;

	if (a->moment != b->moment)
		return a->moment < b->moment ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

/* Until now each block has held each counter's last value; it hands that on, and takes the one before. */
static void carry_counters(struct cutter *cutter)
{
	VEC(struct counter_value *) readings = { 0 };

	vec_each(block, cutter->unpublished)
		for (uint32_t i = 0; i < (*block)->counter_count; i++)
			vec_push(readings, &(*block)->counters[i]);
	/* A block has several CPUs' records, so no one order of the blocks would do for every counter. */
	if (cutter->perf->is_backward && readings.count)
		qsort(readings.at, readings.count, sizeof(struct counter_value *), compare_readings);
	vec_each(reading, readings) {
		uint32_t number = idmap_add(&cutter->all_counter_keys, (*reading)->key);
		uint64_t last = (*reading)->value;

		if (number == cutter->last_values.count)
			vec_push(cutter->last_values, 0);
		(*reading)->value = cutter->last_values.at[number];
		cutter->last_values.at[number] = last;
	}
	vec_free(readings);
}

static int compare_blocks(const void *left, const void *right)
{
	const struct perf_block *a = *(struct perf_block *const *)left, *b = *(struct perf_block *const *)right;

	if (a->earliest != b->earliest)
		return a->earliest < b->earliest ? -1 : 1;
	return a->use != b->use ? (int)b->use - (int)a->use : (a->origin > b->origin) - (a->origin < b->origin);
}

bool cutter_publish(struct cutter *cutter, struct error *err)
{
	size_t count = cutter->unpublished.count;

	carry_counters(cutter);
	cutter->unpublished.count = 0;
	/* In such a file's own order, each block would need a stream. */
	if (cutter->perf->is_backward && count)
		qsort(cutter->unpublished.at, count, sizeof(struct perf_block *), compare_blocks);
	for (size_t i = 0; i < count; i++) {
		struct perf_block *block = cutter->unpublished.at[i];
		struct stream *stream = choose_stream(cutter, block, err);

		if (!stream)
			return false;
		stream_add_scanned_block(stream, block, block->origin, block->stored_size, block->plain_size);
	}
	return true;
}

void cutter_mark(struct cutter *cutter, struct perf_block *block, struct perf_mark mark)
{
	struct perf_mark *kept = arena_copy(&cutter->arena, &mark, sizeof(mark));

	if (!block)
		block = open_block(cutter, USE_EVENT);
	if (block->last_mark)
		block->last_mark->next = kept;
	else
		block->first_mark = kept;
	block->last_mark = kept;
	include_moment(block, mark.moment);
}

const struct error *cutter_keep_cause(struct cutter *cutter, const struct error *cause)
{
	struct error *kept = arena_copy(&cutter->arena, cause, sizeof(*cause));

	if (cutter->name)
		error_wrap(kept, "%s", cutter->name);
	return kept;
}

void cutter_publish_last_marks(struct cutter *cutter)
{
	const struct perf_block *block = cutter->open[USE_EVENT];
	struct error ignored = { 0 };

	if (!block || (cutter_cut(cutter, &ignored) && cutter_publish(cutter, &ignored)))
		return;
	for (const struct perf_mark *mark = block->first_mark; mark; mark = mark->next)
		if (mark->damage && !mark->is_repeat)
			source_add_damage(cutter->perf->source, mark->damage);
}

void cutter_free(struct cutter *cutter)
{
	text_free(&cutter->staged);
	idmap_free(&cutter->counter_keys);
	idmap_free(&cutter->all_counter_keys);
	vec_free(cutter->counters);
	vec_free(cutter->last_values);
	vec_free(cutter->unpublished);
	lanes_free(&cutter->lanes);
	arena_free(&cutter->arena);
}
