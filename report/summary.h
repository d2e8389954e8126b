/* The Header and Options panes lead with what people want of a recording, and end with how its file is laid out. */
#pragma once

#include "model/trace.h"

/* The kernel, the command, the clock, the duration and the losses, and then the rest of the header. */
void summary_describe_header(struct trace *trace, struct property_list *properties);
void summary_describe_options(const struct recording *recording, struct property_list *properties);
