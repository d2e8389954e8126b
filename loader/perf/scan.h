/* The one walk over a file's records. Each file of a directory has its own, and they run side by side. */
#pragma once

#include <zstd.h>

#include "loader/perf/losses.h"

struct perf_input {
	struct perf *perf;
	struct file file; /* the first input borrows the source's */
	uint64_t end;	  /* of its records, in a regular file */
	struct block_splitter splitter;
	struct losses losses;
	uint64_t claimed_end; /* by the header */

	atomic_bool is_busy;	 /* a thread is taking a step */
	_Atomic(int64_t) passed; /* as the splitter's */
	atomic_bool is_done;

	/* Final once it is done. */
	uint64_t record_counts[RECORD_TYPE_COUNT], unknown_records, aux_bytes, unpacked_bytes;
	uint64_t offset; /* of @bytes in the file */

	/* The scan's own. */
	struct text bytes, unpacked;
	uint64_t left_to_skip;
	ZSTD_DStream *unpacker;
	bool has_met_samples, has_old_numbers, has_all_bytes;
	struct error gap;   /* while the next record is being looked for */
	struct error fault; /* ends the scan */
};

/* Its records begin at @offset. @name is NULL where there is only one file. */
struct perf_input *input_add(struct perf *perf, const char *name, struct file file, uint64_t offset, uint64_t end);
void input_free(struct perf_input *input);

/* While opening: as far as the first sample. */
bool scan_prelude(struct perf_input *input, struct error *err);

/* For reader_ops. */
bool perf_scan(struct source *source);
