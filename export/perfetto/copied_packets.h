/*
 * An export of a Perfetto trace copies all its packets but the bundles, as far as they fall in its range. They are for
 * Perfetto: trnav reads the rows that it made of them from the own bundles.
 */
#pragma once

#include "export/cut.h"

/* The recording must be one Perfetto trace. Returns false as a writer does. */
bool packets_copy(struct export *export, const struct cut *cut);
