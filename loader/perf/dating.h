/* When a recording was made, by this machine's time of day. That tells whether a program has been rewritten since. */
#pragma once

#include "loader/perf/perf.h"

/* When every file has been scanned. @last is its latest time. */
struct recording_date perf_date(const struct perf *perf, int64_t last);
