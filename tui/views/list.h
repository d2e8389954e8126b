/* Drawing, scrolling and searching for every view of numbered rows. */
#pragma once

#include "tui/views/view.h"

void list_draw(struct view *view, enum emphasis cursor);
bool list_perform(struct view *view, enum action action);
void list_step(struct view *view, int64_t steps, bool scrolls);
