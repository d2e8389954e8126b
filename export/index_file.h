/* Writing FILE.trnav beside a recording. */
#pragma once

#include "model/state/chronicle.h"

/* It appears whole or not at all, and nobody can read it who cannot read the recording. */
bool index_file_write(const struct chronicle *chronicle, struct error *err);
