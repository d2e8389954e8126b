/* The event types of a perf recording: one for each event that was asked for, and one for each side-band record. */
#pragma once

#include "loader/perf/perf.h"

/* Before any record is scanned. */
bool types_add_side_band(struct perf *perf, struct error *err);

/* Once the names and the formats are all known. */
bool types_add_events(struct perf *perf, struct error *err);
