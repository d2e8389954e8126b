/* Sentences on what a recording cannot tell of the state, and on what to record for that. */
#pragma once

#include "model/state/event_map.h"

/* Returns a sentence on why no switches are known, and what to record for them. */
const char *caveat_of_no_switches(const struct trace *trace);

/* Calls @visit with a sentence for each thing that the source cannot tell, and what to record for it. */
typedef void caveat_visitor(void *context, const char *caveat);
void caveats_visit(const struct event_map *event_map, const struct source *source, caveat_visitor *visit,
		   void *context);
