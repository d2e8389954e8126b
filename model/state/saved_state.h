/* A system state as bytes: for checkpoints, and for the start of a cut. */
#pragma once

#include "model/coverage/cut_record.h"
#include "model/state/labels.h"
#include "model/state/system_state.h"

/*
 * Only this program can restore these bytes, and only for this recording. With @only_changes they hold just the tasks
 * that have changed since the last call.
 */
void system_state_checkpoint(struct system_state *system, bool only_changes, struct text *out);

/* Applies a checkpoint on top of what the system state has. Returns false if the bytes make no sense. */
bool system_state_restore(struct system_state *system, struct slice bytes);

/* Writes the state for a cut's record, with texts in place of labels and times in place of positions. */
void system_state_save(struct system_state *system, struct labels *labels, struct time_map times, struct text *out);

/* Reads a cut's state into a fresh system state. Returns false if it is damaged. */
bool system_state_load(struct system_state *system, struct labels *labels, const struct cut_record *record);
