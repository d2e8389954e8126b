/*
 * A sample may hold only the kernel's half of its call chain. The user's half is then unwound from a copy of the stack,
 * taken from the processor's record of calls (LBR), or found in a later record. That is done only when it is asked for.
 */
#pragma once

#include "loader/perf/records.h"

/* Do the event's samples need that? */
bool attr_has_partial_chains(const struct perf_attr *attr);

/* Keeps a CALLCHAIN_DEFERRED record. Hold the perf's lock. */
void chains_take_deferred(struct perf *perf, const struct perf_record *record);

/* This is a target's complete_chain(). */
void chains_complete(void *context, struct printer *printer, const char *bytes, const struct code_place *place,
		     struct text *chain);
