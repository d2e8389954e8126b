/* The events that the rows of a property list lead to. A row with LINK_EVENT has its event's number in this list. */
#pragma once

#include "base/containers/property_list.h"
#include "model/coverage/coverage.h"

struct event_links {
	VEC(struct position) all;
};

static inline void event_links_free(struct event_links *links)
{
	vec_free(links->all);
}

/* The row gets no link if @event is NULL, or lies before a cut. */
static inline void event_links_add(struct event_links *links, struct property *row, const struct position *event)
{
	if (!event || event->stream == NOT_IN_RECORDING)
		return;
	property_list_link(row, LINK_EVENT, links->all.count);
	vec_push(links->all, *event);
}
