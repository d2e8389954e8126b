/* The state history as the model's section of a saved index. */
#pragma once

#include "model/state/state_history.h"

void state_history_save(const struct state_history *history, struct text *out);

/* Loads the state history from the saved index if that has it, and otherwise calls state_history_make(). */
struct state_history *state_history_get(struct trace *trace, const struct progress *progress);
