/* A system state as bytes: for checkpoints, and for the start of a cut. */
#pragma once

#include "model/coverage/cut_record.h"
#include "model/state/labels.h"
#include "model/state/system_state.h"

/* For this program and this recording only. With @only_changes it holds what has changed since the last call. */
void system_state_checkpoint(struct system_state *system, bool only_changes, struct text *out);

/* On top of what the system state has. False if the bytes make no sense. */
bool system_state_restore(struct system_state *system, struct slice bytes);

/* The same state for a cut's record, with names for labels and times for positions. */
void system_state_save(struct system_state *system, struct labels *labels, struct time_map times, struct text *out);

/* Into a fresh system state. */
bool system_state_load(struct system_state *system, struct labels *labels, const struct cut_record *record);
