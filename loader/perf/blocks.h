/*
 * A splitter cuts one file's records into blocks, and assigns the blocks to streams. Only one thread may use it at a
 * time.
 *
 * A "moment" is what orders a record: its time before any offset, or its number if the recording has no times.
 */
#pragma once

#include "loader/index/reorder.h"
#include "loader/perf/records.h"

struct counter_value {
	uint64_t key, value;
	int64_t moment; /* of its last reading in the block */
};

/* This is a loss or damage that the scan has found. It comes before any record of its block with the same moment. */
struct perf_gap_row {
	struct perf_gap_row *next;
	int64_t moment;
	uint16_t cpu;
	bool is_repeat;
	const struct error *damage; /* NULL for a loss */
	int64_t lost;		    /* or COUNT_UNKNOWN */
	uint64_t offset;	    /* of the record that tells of a loss */
};

/* This is a block's reader_data. A block may have gap rows and no records. */
struct perf_block {
	const struct file *file; /* NULL if it is in the spool, or has no records */
	struct spool_chunk *chunk;
	uint32_t stored_size, plain_size;
	uint64_t origin; /* the file offset of its first record, or of the compressed record around that */

	enum record_use use;
	int64_t moment_before; /* for a first record that has no time of its own */
	int64_t earliest, latest;
	/* These are the counters that the block reads, each with its value before the block. */
	struct counter_value *counters;
	uint32_t counter_count;
	struct perf_gap_row *first_gap_row, *last_gap_row;
};

/* A record with no time takes the moment of the one before. If the recording has no times, records are numbered. */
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
	int64_t passed;	      /* a guess at the time up to which all records have been seen */

	struct perf_block *open[USE_SIDE_BAND + 1]; /* NULL where no block is open */

	/* The members below are private. */
	uint64_t start, end; /* of the open blocks' records, in the file or in @staged */
	int64_t moment_at_start;
	bool is_staging;
	struct text staged;
	struct idmap counter_keys, all_counter_keys;
	VEC(struct counter_value) counters;
	VEC(uint64_t) last_values;
	VEC(struct perf_block *) unpublished;
	struct stream_set stream_set;
	struct arena arena;
};

/* From now on records are copied to the spool, as they cannot be read again from the file. */
bool block_splitter_stage(struct block_splitter *splitter, struct error *err);

/* From now on records can be read again, from @file. */
bool block_splitter_read_from(struct block_splitter *splitter, const struct file *file, struct error *err);

/* Adds a record that becomes a row. It is at @offset in the file, unless it is staged. */
bool block_splitter_take(struct block_splitter *splitter, const struct perf_record *record, enum record_use use,
			 int64_t time, uint64_t offset, struct error *err);

/* Ends the open blocks, for instance because the next bytes are not records. */
bool block_splitter_cut(struct block_splitter *splitter, struct error *err);

/*
 * Adds the finished blocks to their streams. Opening must have ended, and a backward file must have been read to its
 * end.
 */
bool block_splitter_publish(struct block_splitter *splitter, struct error *err);

static inline bool block_splitter_holds_rows(const struct block_splitter *splitter)
{
	return splitter->open[USE_EVENT] || splitter->open[USE_SIDE_BAND] || splitter->unpublished.count;
}

/* Adds a gap row to @block, which must not be published yet. NULL means the open block of events. */
void block_splitter_gap_row(struct block_splitter *splitter, struct perf_block *block, struct perf_gap_row gap_row);

/* Returns a copy of @cause that names the file, and lasts as long as the blocks. */
const struct error *block_splitter_keep_cause(struct block_splitter *splitter, const struct error *cause);

/* Publishes gap rows that were added after all else. Damage that finds no stream is reported on the source instead. */
void block_splitter_publish_last_gap_rows(struct block_splitter *splitter);

void block_splitter_free(struct block_splitter *splitter);
