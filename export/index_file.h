/* Writing a saved index, FILE.trnav, beside its recording. */
#pragma once

#include "model/state/state_history.h"

/* The file appears whole or not at all, and nobody can read it who cannot read the recording. */
bool index_file_write(const struct state_history *history, struct error *err);
