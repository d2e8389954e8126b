/* Keeping what was found: copying a view, notes on marks, and the place where the user left off. */
#pragma once

#include "tui/keys.h"

struct browser;

/* Performs one of those actions for the view that has the focus. Returns false for any other. */
bool keeping_perform(struct browser *browser, enum action action);

/* Is there a place from last time to return to, which the hint bar should offer? */
bool keeping_can_resume(const struct browser *browser);
