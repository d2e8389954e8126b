/* Keeping what was found: copying a view, notes on marks, and the place where the user left off. */
#pragma once

#include "base/error.h"
#include "tui/keys.h"

struct browser;

/* Performs one of those actions for the view that has the focus. Returns false for any other. */
bool keeping_perform(struct browser *browser, enum action action);

/* Is there a place from last time to return to, which the hint bar should offer? */
bool keeping_can_resume(const struct browser *browser);

/* Does what the user asked for before the marks were restored. Call it when they are. */
void keeping_catch_up(struct browser *browser);

/* Writes the content of the view that has the focus. */
bool keeping_write(struct browser *browser, const char *path, bool may_replace, struct error *err);

/* Opens the prompt for the note of the mark with this @serial. */
void keeping_edit_note(struct browser *browser, uint64_t serial);
