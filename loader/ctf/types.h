/* Event types from event classes: what LTTng, perf and trnav itself mean by the names of events and fields. */
#pragma once

#include "loader/ctf/ctf.h"

#define CTF_NAMESPACE_TASK CTF_CONTEXT_PREFIX "vtid"

/* For the event whose scopes @binder holds. It @is_apart if no other class of its name has the same events. */
bool ctf_type_event(struct ctf *ctf, const struct ctf_trace *trace, struct ctf_binder *binder,
		    const struct ctf_event_class *class, bool is_apart, struct ctf_event_plan *plan, struct error *err);
