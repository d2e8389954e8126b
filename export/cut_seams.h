/*
 * An export of several files that each tell of tasks is read back as one system. Its record has no state, and says
 * only when its events are not those of exactly one file.
 */
#pragma once

#include "model/state/event_map.h"

void cut_write_seams(const struct event_map *event_map, const struct gap *extent, struct time_map times,
		     struct text *out);
