/* The scan is the one walk over a file's records. Each file of a directory has its own, and they run in parallel. */
#pragma once

#include <zstd.h>

#include "loader/live.h"
#include "loader/perf/losses.h"

struct perf_input {
	struct perf *perf;
	struct file file; /* the first input borrows the source's */
	uint64_t end;	  /* of its records, in a regular file */
	struct block_splitter splitter;
	struct losses losses;
	uint64_t claimed_end; /* where the header says that the records end */

	atomic_bool is_busy;	 /* a thread is taking a step */
	_Atomic(int64_t) passed; /* a copy of the splitter's, for other threads */
	atomic_bool is_done;

	/* These are final once @is_done is set. */
	uint64_t record_counts[RECORD_TYPE_COUNT], unknown_records, aux_bytes, unpacked_bytes;
	uint64_t offset; /* of @bytes in the file */

	/* The members below are private. */
	struct text bytes, unpacked;
	uint64_t left_to_skip;
	int64_t last_arrival; /* by the clock, of a followed pipe's bytes */
	ZSTD_DStream *unpacker;
	bool has_met_samples, has_old_numbers, has_all_bytes;
	struct error gap;   /* set while the scan looks for the next record after damage */
	struct error fault; /* ends the scan */
};

/* The file's records begin at @offset. @name is NULL if there is only one file. */
struct perf_input *input_add(struct perf *perf, const char *name, struct file file, uint64_t offset, uint64_t end);
void input_free(struct perf_input *input);

/* Scans as far as the first sample. It is called while opening. */
bool scan_prelude(struct perf_input *input, struct error *err);

/* This is the scan() of reader_ops. */
bool perf_scan(struct source *source);

/* This is the take() of growth_ops. Each round ends its blocks, however small, so that no row waits for later ones. */
void perf_take(struct intake *intake);
