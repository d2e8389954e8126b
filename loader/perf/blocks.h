/* Cutting one file's records into blocks, and dealing those out to streams. One thread at a time. */
#pragma once

#include "loader/index/reorder.h"
#include "loader/perf/records.h"

struct counter_value {
	uint64_t key, value;
	int64_t moment; /* of its last reading in the block */
};

/* A loss or damage. It comes before any record of its block that has the same moment. */
struct perf_gap_row {
	struct perf_gap_row *next;
	int64_t moment;
	uint16_t cpu;
	bool is_repeat;
	const struct error *damage; /* NULL for a loss */
	int64_t lost;		    /* or COUNT_UNKNOWN */
	uint64_t offset;	    /* of the record that tells of a loss */
};

/* A block's reader_data. It may have marks and no records. */
struct perf_block {
	const struct file *file; /* NULL if it is in the spool, or has no records */
	struct spool_piece *piece;
	uint32_t stored_size, plain_size;
	uint64_t origin; /* where in its file the first record is, or the one that it was unpacked from */

	enum record_use use;
	int64_t moment_before; /* a record with no time of its own follows the one before */
	int64_t earliest, latest;
	/* Each counter that it reads, with its value before the block. */
	struct counter_value *counters;
	uint32_t counter_count;
	struct perf_gap_row *first_gap_row, *last_gap_row;
};

/* Without times, the records are numbered instead. */
static inline int64_t next_moment(const struct perf *perf, int64_t moment, int64_t time)
{
	return LIKELY(time != NO_TIME) ? time : moment + !perf->has_time;
}

struct block_splitter {
	struct perf *perf;
	const struct file *file;
	const char *name; /* of the file, where there are several */
	int64_t moment, latest;
	int64_t first_sample; /* INT64_MAX until there is one */
	int64_t passed;	      /* a guess at the time up to which all has been seen */

	struct perf_block *open[USE_SIDE_BAND + 1]; /* NULL where no block is open */

	/* The splitter's own. */
	uint64_t start, end; /* of the records that are taken, in the file or in @staged */
	int64_t moment_at_start;
	bool is_staging;
	struct text staged;
	struct idmap counter_keys, all_counter_keys;
	VEC(struct counter_value) counters;
	VEC(uint64_t) last_values;
	VEC(struct perf_block *) unpublished;
	struct lanes lanes;
	struct arena arena;
};

/* From now on records are copied to the spool, as they cannot be read again from the file. */
bool block_splitter_stage(struct block_splitter *splitter, struct error *err);

/* A record that becomes a row. It is at @offset in the file, unless it is staged. */
bool block_splitter_take(struct block_splitter *splitter, const struct perf_record *record, enum record_use use,
			 int64_t time, uint64_t offset, struct error *err);

/* End the block, as when bytes follow that are not records. */
bool block_splitter_cut(struct block_splitter *splitter, struct error *err);

/* Give the blocks that are cut to their streams. The file must be open, and a backward one cut to its end. */
bool block_splitter_publish(struct block_splitter *splitter, struct error *err);

/* Add it to @block, which is not yet published, or with NULL to the open block of events. */
void block_splitter_gap_row(struct block_splitter *splitter, struct perf_block *block, struct perf_gap_row gap_row);

/* A copy that names the file and lasts as long as the blocks. */
const struct error *block_splitter_keep_cause(struct block_splitter *splitter, const struct error *cause);

/* For marks that are added when all else is published. Damage that finds no stream is still told. */
void block_splitter_publish_last_gap_rows(struct block_splitter *splitter);

void block_splitter_free(struct block_splitter *splitter);
