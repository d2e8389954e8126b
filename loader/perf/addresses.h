/* This module builds the mappings from perf's side-band records, and chooses where the kernel's symbols come from. */
#pragma once

#include "loader/perf/records.h"

/* Takes any side-band record. Once the file is open, the caller must hold perf->lock. */
void addresses_take(struct perf *perf, const struct perf_record *record, int64_t moment);

/* For a pipe that is followed: makes the mappings so far known, before the blocks that need them. */
void addresses_publish(struct perf *perf);

/* Call this when every file has been scanned. */
void addresses_finish(struct perf *perf);

/* This is the target's load_symbols(). It tries --kallsyms, the recording's own copy, and then the running kernel. */
struct symbols *addresses_load_kernel_symbols(void *context);
