/* The prompt for a filter, whose matches are shown as it is typed. */
#pragma once

#include "tui/filtering.h"
#include "tui/widgets/prompt.h"

/* The prompt edits the filter at @index, or adds one if that is their count. */
void filter_prompt_open(struct prompt *prompt, struct filtering *filtering, size_t index);
