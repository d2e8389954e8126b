/* The explanation of a wait: as a property list for the Why view, and as text, JSON or CSV for the subcommand. */
#pragma once

#include "model/why/why.h"
#include "report/event_links.h"
#include "report/rows.h"

/* Describes the wait. Holders beyond @most_holders share one row. LINK_EVENT rows have a number in @links. */
void why_describe(const struct why *why, size_t most_holders, struct event_links *links,
		  struct property_list *properties);

void why_begin(enum row_format format, const struct recording *recording, struct text *out);

/* CSV has only the parts of the wait. */
void why_write(enum row_format format, const struct why *why, struct text *out);
