/* The prompt for a filter, whose matches are shown as it is typed. */
#pragma once

#include "tui/widgets/prompt.h"

/* To edit the filter at @index, or to add one if that is their count. */
void filter_prompt_open(struct browser *browser, size_t index);

/* For any prompt that takes a filter. */
void filter_prompt_complete(struct browser *browser, struct slice typed, struct completion *out);
