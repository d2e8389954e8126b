/* An explanation in a few lines, for the view and the subcommand alike. */
#pragma once

#include "model/why/why.h"
#include "report/event_links.h"

/* Beyond @most_holders, the rest share a line. LINK_EVENT rows have a number in @links. */
void why_describe(const struct why *why, size_t most_holders, struct event_links *links,
		  struct property_list *properties);
