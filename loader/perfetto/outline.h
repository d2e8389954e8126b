/* Shows the recording's configuration and its statistics as outlines. A field with no known name has its number. */
#pragma once

#include "base/containers/property_list.h"

enum outlined_message { OUTLINE_OF_CONFIG, OUTLINE_OF_FTRACE_STATS, OUTLINE_OF_TRACE_STATS };

void outline_add(struct property_list *properties, unsigned depth, enum outlined_message which, struct slice message);
