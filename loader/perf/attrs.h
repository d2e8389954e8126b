/* This module reads the perf_event_attr of each event that was recorded, with its ids and its name. */
#pragma once

#include "base/io/cursor.h"
#include "loader/perf/perf.h"

/* @bytes is a perf_event_attr of any size; the members that it lacks are zero. Returns false if there are too many. */
bool attrs_add(struct perf *perf, struct slice bytes, struct error *err);

/* Reads the rest of the cursor as the ids of the attr that was added last. */
void attrs_add_ids(struct perf *perf, struct cursor *cursor);

/* Reads the body of an ID_INDEX record, which gives the ring buffer and the CPU of each id. */
void attrs_read_id_index(struct perf *perf, struct cursor *cursor);

/* Name those events of this kind and config that have no name yet. */
void attrs_name_by_config(struct perf *perf, uint32_t kind, uint64_t config, struct slice name);

/* Gives perf's usual name for an event, for a file that does not name it. */
void attr_usual_name(const struct perf_attr *attr, struct text *out);

/* Returns the name of the recording's clock, as trace-cmd would call it. */
const char *attrs_clock_name(const struct perf *perf);

void attrs_describe(struct perf *perf, struct property_list *properties);
