/* The events that were asked for: their attributes, ids and names. */
#pragma once

#include "base/io/cursor.h"
#include "loader/perf/perf.h"

/* @bytes is a perf_event_attr of any size; what it lacks is zero. False past the limit on their number. */
bool attrs_add(struct perf *perf, struct slice bytes, struct error *err);

/* The rest of the cursor holds ids of the latest. */
void attrs_add_ids(struct perf *perf, struct cursor *cursor);

/* The body of an ID_INDEX record, which tells the buffer and the CPU of each id. */
void attrs_read_id_index(struct perf *perf, struct cursor *cursor);

/* Name those events of this kind and config that have no name yet. */
void attrs_name_by_config(struct perf *perf, uint32_t kind, uint64_t config, struct slice name);

/* What perf calls it where the file does not say. */
void attr_usual_name(const struct perf_attr *attr, struct text *out);

/* The clock that the times are from, as trace-cmd would call it. */
const char *attrs_clock_name(const struct perf *perf);

void attrs_describe(struct perf *perf, struct property_list *properties);
