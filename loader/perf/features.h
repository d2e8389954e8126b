/*
 * This module reads perf's feature sections: facts about the machine, event names, formats and build ids. A pipe
 * carries them as records.
 */
#pragma once

#include "base/io/cursor.h"
#include "loader/perf/perf.h"

/* A damaged feature is reported and skipped. @cursor must have an error of its own. */
void feature_read(struct perf *perf, unsigned feature, struct cursor *cursor);

/* Reads one entry of the build id section, or a pipe's BUILD_ID record, which has the same layout. */
void feature_read_build_id(struct perf *perf, struct cursor *cursor);
