/* What lay at which address: the records that tell, and where the kernel's symbols may be taken from. */
#pragma once

#include "loader/perf/records.h"

/* Any side-band record. With the lock held, once the file is open. */
void addresses_take(struct perf *perf, const struct perf_record *record, int64_t moment);

/* When every file has been scanned. */
void addresses_finish(struct perf *perf);

/* For the target. */
struct symbols *addresses_load_kernel_symbols(void *context);
