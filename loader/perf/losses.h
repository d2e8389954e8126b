/*
 * This module finds what a perf.data lacks, and places the gap rows that say so. Records go missing when a ring buffer
 * overflows, when an overwrite buffer wraps, and when the scan skips damaged bytes, which is called a gap here.
 *
 * A gap row means that its CPU's events are missing since that CPU's previous event. Each CPU's records are in order in
 * the file, but the CPUs take turns. So one fault needs a gap row on every CPU, each at a time of its own, and all but
 * the first are repeats.
 */
#pragma once

#include "loader/perf/blocks.h"

/* This is what one file has shown of one CPU so far. Records that name no CPU count as one more, CPU_UNKNOWN. */
struct cpu_progress {
	uint16_t cpu;
	bool has_records;
	int64_t latest;
	unsigned gaps_handled; /* the gap_count at its latest sample */
	size_t dump;	       /* the number, from 1, of the latest dump of its overwrite buffer */
	uint64_t lost_in_records, lost_in_totals;
};

/* Each file has one of these. Only that file's scan uses it, until all the scans have ended. */
struct losses {
	struct block_splitter *splitter;
	unsigned gap_count;
	bool is_cut_off; /* it is known to end early, and that has been reported as damage */

	/* The members below are private. */
	struct cpu_progress *fast_path_cpu; /* a CPU whose next sample needs no gap row, or NULL */
	struct idmap cpu_numbers;
	VEC(struct cpu_progress) cpus;
	VEC(struct dump) dumps;
	size_t latest_dump; /* the number, from 1, of the latest record's dump */
	VEC(struct lost_interval) intervals;
	size_t intervals_told;
	struct perf_gap_row overflow; /* for a LOST record; it waits for the record after that */
	bool has_overflow;
	const struct error *gap; /* the cause of the latest gap */
	bool is_gap_reported;
	bool totals_include_side_band;
	uint64_t unplaced_bytes, largest_record; /* in overwrite buffers; the first counts records with no CPU */
	int64_t burst_ends[2]; /* for records with no CPU: the earliest end in this round and the last, or 0 */
};

void losses_take_slow_path(struct losses *losses, const struct perf_record *record, uint64_t offset);

/*
 * Call this for every record, after the splitter has had it. @place is needed only for a sample, and @offset is the
 * record's offset in the file.
 */
static inline void losses_take(struct losses *losses, const struct perf_record *record, struct record_place place,
			       uint64_t offset)
{
	struct cpu_progress *progress = losses->fast_path_cpu;

	if (LIKELY(record->type == RECORD_SAMPLE && progress && progress->cpu == place.cpu &&
		   progress->latest <= place.time))
		progress->latest = place.time;
	else
		losses_take_slow_path(losses, record, offset);
}

/* Call this when bytes have been skipped, after the splitter has ended its block. */
void losses_add_gap(struct losses *losses, const struct error *cause);

/* For a pipe that is followed: tells the mappings of each new loss, as only the end can show that one spared them. */
void losses_warn_mappings(struct losses *losses);

/* Call this after the file's last record, and before the splitter's last cut. */
void losses_end_file(struct losses *losses, bool has_fault);

/*
 * Call this when all blocks are published. It adds gap rows for what is missing at the end, and tells the mappings
 * where they may have missed changes.
 */
void losses_conclude(struct perf *perf);

void losses_free(struct losses *losses);
