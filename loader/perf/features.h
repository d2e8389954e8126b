/* The feature sections, which a pipe has as records: facts about the machine, names, formats and build ids. */
#pragma once

#include "base/io/cursor.h"
#include "loader/perf/perf.h"

/* One that is damaged is noted and skipped. The cursor's error is its own. */
void feature_read(struct perf *perf, unsigned feature, struct cursor *cursor);

/* One entry, as the section has them and as a pipe has it for a record. */
void feature_read_build_id(struct perf *perf, struct cursor *cursor);
