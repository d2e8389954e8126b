/* Notes what a format other than perf.data loses of a profiler's samples, so that the user is told of that one. */
#pragma once

#include "export/omissions.h"
#include "loader/perf/layout.h"
#include "model/trace.h"

/* No other format has a place for these. */
enum {
	SAMPLE_PARTS_OF_PERF_ALONE = SAMPLE_ADDR | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | SAMPLE_STACK_USER |
				     SAMPLE_REGS_INTR | SAMPLE_PHYS_ADDR | SAMPLE_AUX | SAMPLE_CGROUP |
				     SAMPLE_DATA_PAGE_SIZE | SAMPLE_CODE_PAGE_SIZE | SAMPLE_WEIGHT_STRUCT,
};

/* What a format keeps of a sample that it writes. */
enum sample_keeping {
	KEEPS_NO_FRAMES,
	KEEPS_ADDRESSES, /* the chain and the kernel's symbols, but no mappings */
	KEEPS_NAMES,	 /* the chain, as the names of its frames */
};

void note_lost_parts_of_sample(struct omissions *omissions, const struct row *row, enum sample_keeping keeping);

/* Any thread may call it, for any row. A row that is left out altogether keeps no frames. */
static inline void note_lost_profile_parts(struct omissions *omissions, const struct row *row,
					   enum sample_keeping keeping)
{
	if (UNLIKELY(row->type->has_frames))
		note_lost_parts_of_sample(omissions, row, keeping);
}
