/*
 * What a perf.data lacks, and where the gap rows that say so belong.
 *
 * A gap row means that its CPU's events are missing from that CPU's event before it. Each CPU's records are in order in
 * the file, but the CPUs take turns. So one fault needs a gap row on every CPU, each at a time of its own, and all but
 * the first are repeats.
 */
#pragma once

#include "loader/perf/blocks.h"

/* What one file has had of one CPU. The records that do not tell theirs count as one more, CPU_UNKNOWN. */
struct cpu_progress {
	uint16_t cpu;
	bool has_records;
	int64_t latest;
	unsigned marked_gaps; /* so many gaps lay before its latest sample */
	size_t dump;	      /* the number, from 1, of the latest dump of its overwrite buffer */
	uint64_t lost_in_records, lost_in_totals;
};

/* One file's part. Only its scan uses it, until all the scans have ended. */
struct losses {
	struct block_splitter *splitter;
	unsigned gap_count;
	bool is_cut_off; /* it is known to end early, and that has been told as damage */

	/* The module's own. */
	struct cpu_progress *uneventful; /* its next sample needs no gap row; or NULL */
	struct idmap cpu_numbers;
	VEC(struct cpu_progress) cpus;
	VEC(struct dump) dumps;
	size_t latest_dump; /* the number, from 1, of the one that the latest record was of */
	VEC(struct hole) holes;
	struct perf_gap_row overflow; /* of a LOST record, which waits for the record after it */
	bool has_overflow;
	const struct error *gap; /* the latest */
	bool is_gap_told;
	bool totals_include_side_band;
	uint64_t unplaced_bytes, largest_record; /* of overwrite buffers; the first are those with no CPU */
	int64_t burst_ends[2]; /* of records with no CPU, the earliest in this round and the last; or 0 */
};

void losses_take_eventful(struct losses *losses, const struct perf_record *record, uint64_t offset);

/*
 * Every record, after the splitter has had it. @place is needed only of a sample, and @offset is where it is in the
 * file.
 */
static inline void losses_take(struct losses *losses, const struct perf_record *record, struct record_place place,
			       uint64_t offset)
{
	struct cpu_progress *progress = losses->uneventful;

	if (LIKELY(record->type == RECORD_SAMPLE && progress && progress->cpu == place.cpu &&
		   progress->latest <= place.time))
		progress->latest = place.time;
	else
		losses_take_eventful(losses, record, offset);
}

/* Bytes have been skipped, and the splitter has ended its block. */
void losses_add_gap(struct losses *losses, const struct error *cause);

/* After the file's last record, and before the splitter's last cut. */
void losses_end_file(struct losses *losses, bool has_fault);

/* When all blocks are published: marks what is missing at the end, and tells the mappings what they may have missed. */
void losses_conclude(struct perf *perf);

void losses_free(struct losses *losses);
