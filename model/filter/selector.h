/* Selectors: the words that name systems and events, as in "sched", "sched:*", "sched/sched_wak.*" or "irq,timer". */
#pragma once

#include "base/text/nearest.h"
#include "loader/event/catalog.h"

/* Returns the length of the run at the front of @text that could be a selector. */
size_t selector_length(struct slice text);

/* Sets the @members, by type number, that the selector names. An error's offset counts from the start of @selector. */
bool selector_resolve(const struct catalog *catalog, struct slice selector, bool *members, struct error *err);
