/*
 * A summary is what is kept of a block once its payloads are gone: enough to place it in time, to follow task names,
 * and to answer questions about types, tasks and CPUs without decoding it again. It depends on nothing outside the
 * block.
 *
 * An "order" is the time by which a row is ordered; see events_order().
 */
#pragma once

#include "loader/recording.h"

enum { ROWS_PER_TIME_ENTRY = 64 };

struct key {
	int32_t task;
	uint16_t type, cpu;
};

/* From row @first to row @last, every event of the block that names the task gives this name. */
struct name_run {
	int64_t first_order, last_order;
	uint32_t first, last;
	int32_t task;
	enum naming_kind kind; /* of the first event */
	struct task_name name;
};

/* This is one CPU's part of a block that has events of several CPUs. */
struct cpu_share {
	uint16_t cpu;
	uint32_t events;
	int64_t first_order, last_order;
};

struct summary {
	uint32_t row_count, event_count;
	int64_t first_order, last_order;	     /* within the block; NO_TIME if no row has a time */
	int64_t first_event_order, last_event_order; /* a cut may have gap rows before and after its events */
	int64_t earliest, latest;		     /* of the rows' own times */
	int64_t last_time;			     /* the last row's own time */
	uint32_t steps_back;
	int32_t last_task;

	const int64_t *time_index; /* the order time of every ROWS_PER_TIME_ENTRY-th row */
	const struct key *dictionary;
	const void *keys; /* each row's place in the dictionary, in @key_size bytes */
	uint32_t key_count, key_size;
	const uint64_t *mentions; /* a Bloom filter of the tasks that events are about */
	uint32_t mention_words;
	uint64_t cpu_bits; /* has the summary_cpu_bit() of each row's CPU */

	struct gap_row *gap_rows;
	uint32_t gap_row_count;
	struct name_run *name_runs; /* whoever follows names takes and frees them */
	uint32_t name_run_count;
	struct cpu_share *cpu_shares; /* the indexer takes and frees them */
	uint32_t cpu_share_count;
};

/* These two return the block's summary, and make it if no thread has yet. */
const struct summary *block_summarise(struct block *block);
const struct summary *block_summarise_from(struct block *block, const struct events *events);

static inline const struct summary *block_known_summary(const struct block *block)
{
	return atomic_load_explicit(&block->summary, memory_order_acquire);
}

static inline const struct summary *block_summary(struct block *block)
{
	const struct summary *summary = block_known_summary(block);

	return LIKELY(summary) ? summary : block_summarise(block);
}

/*
 * Allocates a summary with the counts of @shape. Its samples, mentions, dictionary and keys follow it in the same
 * allocation, and are not initialised.
 */
struct summary *summary_new(const struct summary *shape);
size_t summary_arrays_size(const struct summary *summary);
void summary_free(struct summary *summary);

static inline uint32_t summary_key(const struct summary *summary, size_t row)
{
	if (summary->key_size == 1)
		return ((const uint8_t *)summary->keys)[row];
	return summary->key_size == 2 ? ((const uint16_t *)summary->keys)[row] : ((const uint32_t *)summary->keys)[row];
}

/* Many CPUs share a bit, so only a clear one proves anything. */
static inline uint64_t summary_cpu_bit(uint16_t cpu)
{
	return UINT64_C(1) << cpu % 64;
}

/* Does some row take its task from the blocks before this one? Then it is known only once the block is stitched. */
static inline bool summary_has_carried_task(const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (summary->dictionary[i].task == TASK_CARRIED)
			return true;
	return false;
}

/* False means that no event is about the task; true means that one very likely is. */
bool summary_may_mention(const struct summary *summary, int32_t task);

/*
 * No row of a block is ordered before its floor, which is the latest time in the blocks before it. The floor is a guess
 * until the block is stitched.
 */
int64_t block_guess_floor(struct block *block);

static inline int64_t block_floor(struct block *block)
{
	return LIKELY(block_is_stitched(block)) ? block->carry_in.latest_time : block_guess_floor(block);
}

static inline int64_t block_first_order(struct block *block)
{
	int64_t floor = block_floor(block);

	return MAX(floor, block_summary(block)->first_order);
}

static inline int64_t block_last_order(struct block *block)
{
	int64_t floor = block_floor(block);

	return MAX(floor, block_summary(block)->last_order);
}
