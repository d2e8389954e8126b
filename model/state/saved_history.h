/* The state history as the model's section of a saved index. */
#pragma once

#include "model/state/history_maker.h"

void state_history_save(const struct state_history *history, struct text *out);

/* Returns the state history that the saved index has, or NULL if there is none. It waits for the index if there is. */
struct state_history *state_history_load(struct trace *trace);

/* Loads the state history, or else makes one that has no bins. */
struct state_history *state_history_get(struct trace *trace, const struct progress *progress);

/* Does the same, but returns the first part beyond @time that @is_enough accepts. A small file is always read whole. */
typedef bool history_test(void *context, const struct state_history *history);
struct state_history *state_history_get_enough(struct trace *trace, int64_t time, history_test *is_enough,
					       void *context, const struct progress *progress);
