/* Tells what to record, when a recording has no spans of some kind. */
#pragma once

#include "model/spans/span_kinds.h"

/*
 * Writes the words that follow "record": only the events that are missing, if the recording has some of the kind's.
 * Writes nothing if it has them all. The trace must be indexed.
 */
void span_kind_missing_events(const struct span_kind *kind, struct trace *trace, struct text *out);
