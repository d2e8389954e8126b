/* An explanation in a few lines, for the view and the subcommand alike. */
#pragma once

#include "model/state/snapshot.h"
#include "model/why/why.h"

/* Beyond @most_holders, the rest share a line. LINK_EVENT rows have a number in @causes. */
void why_describe(const struct why *why, size_t most_holders, struct causes *causes, struct property_list *properties);
