/* Tells which kinds of span a recording lacks the events for, and what to record for those. */
#pragma once

#include "model/spans/span_kinds.h"
#include "model/stats/event_counts.h"

/* Returns a bit for each of span_kinds[] that may have spans, going only by which types of event @counts has. */
uint64_t span_kinds_possible(const struct recording *recording, const struct event_counts *counts);

/*
 * Writes the words that follow "record": only the events that are missing, if the recording has some of the kind's.
 * Writes nothing if it has them all. The trace must be indexed.
 */
void span_kind_missing_events(const struct span_kind *kind, struct trace *trace, struct text *out);
