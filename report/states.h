/* Snapshots of the system's state as text, JSON lines, CSV or XML. */
#pragma once

#include "model/state/snapshot.h"
#include "report/rows.h"

/* These write what comes before the first state and after the last. */
void states_begin(enum row_format format, struct text *out);
void states_end(enum row_format format, struct text *out);

/*
 * Writes the state of every source at @replay's position. That is at @time, and after @events events unless that is 0.
 */
void states_add(enum row_format format, const struct state_history *history, struct replay *replay, int64_t time,
		uint64_t events, struct text *out);
