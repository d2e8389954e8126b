/* A machine's state as bytes: for checkpoints, and for the start of a cut. */
#pragma once

#include "model/coverage/cut_record.h"
#include "model/state/labels.h"
#include "model/state/machine.h"

/* For this program and this recording only. With @only_changes it holds what has changed since the last call. */
void machine_checkpoint(struct machine_state *machine, bool only_changes, struct text *out);

/* On top of what the machine has. False if the bytes make no sense. */
bool machine_restore(struct machine_state *machine, struct span bytes);

/* The same state for a cut's record, with names for labels and times for positions. */
void machine_save(struct machine_state *machine, struct labels *labels, struct time_map times, struct text *out);

/* Into a fresh machine. */
bool machine_load(struct machine_state *machine, struct labels *labels, const struct cut_record *record);
