/*
 * This module makes the event types of a perf recording: one for each attr, and one for each kind of side-band record.
 */
#pragma once

#include "loader/perf/perf.h"

/* Call this before any record is scanned. */
bool types_add_side_band(struct perf *perf, struct error *err);

/* Call this once the names and the formats are all known. */
bool types_add_events(struct perf *perf, struct error *err);
