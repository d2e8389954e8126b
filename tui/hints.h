/* The keys that are most useful just now, as many as fit. */
#pragma once

#include "tui/term/line.h"

struct browser;

/* The hint bar of the view that has the focus. */
void hints_format(struct browser *browser, int width, struct line *line);

/* Add those of the prompt to what @line holds. */
void hints_add_for_prompt(struct browser *browser, int width, struct line *line);
