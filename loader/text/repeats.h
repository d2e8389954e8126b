/*
 * This module finds the stretches of a text that were pasted twice. Equal lines prove nothing, as a coarse clock makes
 * some, and nor does a time that steps back. A repeat begins with a step back, and all its lines came before that step.
 */
#pragma once

#include "loader/text/chunks.h"

/* Adds the repeats among the lines of the batch, which has been prescanned. A text in order costs nothing. */
bool repeats_find(const struct text_trace *text_trace, struct mangling *mangling, struct error *err);
