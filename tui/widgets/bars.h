/* Draws one row of labelled bars, as [name-----]. A bracket is drawn only where a beginning or an end was seen. */
#pragma once

#include "model/state/labels.h"
#include "model/timeline/bar.h"
#include "model/timeline/bin_builder.h"
#include "tui/term/line.h"

/* A bar of fewer columns has no room for a name. */
enum { SHORTEST_NAMED_BAR = 6 };

/* A bar that nests in another must come before it. It is drawn over that one if it takes a few columns. */
void bars_format(const struct bars *bars, struct labels *labels, const struct scale *scale, struct line *out);
