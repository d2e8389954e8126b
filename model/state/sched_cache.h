/*
 * The scheduler's events, picked up while the indexer has each block decoded anyway and kept in about 16 bytes each,
 * so that a pass over them decodes nothing again. It is for an event map that is narrowed to no contexts.
 */
#pragma once

#include "model/state/replay.h"

struct sched_cache;

/* Waits for the index. Returns NULL if that had been made already, or if there are too many such events to keep. */
struct sched_cache *sched_cache_make(struct trace *trace);
void sched_cache_free(struct sched_cache *sched_cache);

/* This does what replay_pass() does from the start, but all on this thread. */
bool sched_cache_replay(struct sched_cache *sched_cache, struct replay *replay, const struct progress *progress);
