/* The records before the first sample, which in a pipe tell all that a file has in its header. */
#pragma once

#include "loader/perf/records.h"

/* @offset locates the record in an error. */
bool prelude_take(struct perf *perf, const struct perf_record *record, uint64_t offset, struct error *err);

/* The formats, which follow their record. */
void prelude_take_tracing_data(struct perf *perf, struct slice bytes, uint64_t offset);

/* A feature may come before the events that it names, so those wait until now. */
void prelude_end(struct perf *perf);
