/* The prelude is the records before the first sample. In a pipe, they carry all that a file has in its header. */
#pragma once

#include "loader/perf/records.h"

/* @offset locates the record in an error. */
bool prelude_take(struct perf *perf, const struct perf_record *record, uint64_t offset, struct error *err);

/* Takes the tracing data (the event formats) that follows a TRACING_DATA record. */
void prelude_take_tracing_data(struct perf *perf, struct slice bytes, uint64_t offset);

/* Reads the features and event updates. They were held back, as they may come before the events that they name. */
void prelude_end(struct perf *perf);
