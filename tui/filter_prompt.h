/* The prompt for a filter, whose matches are shown as it is typed. */
#pragma once

#include "tui/prompt.h"

/* To edit the filter at @index, or to add one if that is their count. */
void filter_prompt_open(struct browser *browser, size_t index);

/* For any prompt that takes a filter. Prepare when it opens, so that the events have been counted by the first Tab. */
void filter_prompt_prepare(struct browser *browser);
void filter_prompt_complete(struct browser *browser, struct span typed, struct completion *out);
