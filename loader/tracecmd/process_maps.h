/* `trace-cmd record --proc-map` saves what each traced process had mapped at one moment, with no time and no build id.
 */
#pragma once

#include "loader/tracecmd/dat.h"

/* @lines are "START END PATH", in hex. A line that is not is skipped. */
void process_maps_add(struct dat *dat, int32_t process, struct slice lines);

/* Call it after the last option. */
void process_maps_finish(struct dat *dat);
