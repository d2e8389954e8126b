/* A machine's state as bytes: for checkpoints, and for the start of a cut. */
#pragma once

#include "model/state/machine.h"

/* For this program and this recording only. With @only_changes it holds what has changed since the last call. */
void machine_checkpoint(struct machine_state *machine, bool only_changes, struct text *out);

/* On top of what the machine has. False if the bytes make no sense. */
bool machine_restore(struct machine_state *machine, struct span bytes);

/*
 * The same state for another file to start from, with names for labels and times for positions. Users keep such
 * files, so this must be read by every later release: it begins with a version, and is all varints, which have no
 * byte order.
 */
void machine_save(struct machine_state *machine, struct labels *labels, struct text *out);

/* Into a fresh machine. @time_offset is added to its times. */
bool machine_load(struct machine_state *machine, struct labels *labels, struct span bytes, int64_t time_offset);
