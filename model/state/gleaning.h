/*
 * The scheduler's events, picked up while the indexer has each block decoded anyway and kept in about 16 bytes each,
 * so that a pass over them decodes nothing again. It is for a vocabulary that is narrowed to no modes.
 */
#pragma once

#include "model/state/replay.h"

struct gleaning;

/* Waits for the index. NULL if that has been made already, or if there are too many such events to keep. */
struct gleaning *gleaning_make(struct trace *trace);
void gleaning_free(struct gleaning *gleaning);

/* As replay_pass() from the start, but all on this thread. */
bool gleaning_replay(struct gleaning *gleaning, struct replay *replay, const struct progress *progress);
