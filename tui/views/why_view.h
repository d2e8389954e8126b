/* An explanation, beside the list: its verdict, its causes and its path. */
#pragma once

#include "tui/views/question.h"
#include "tui/views/view.h"

struct view *why_view_new(struct browser *browser);

/* Opens the view, and begins a new chain of questions. */
void why_view_ask(struct view *view, struct question question);

/* Is a waker's wait shown, so that there is a step to take back? */
bool why_view_has_stepped(const struct view *view);

/* Gives the time that is explained. Returns false if there is none, or none yet. */
bool why_view_range(const struct view *view, int64_t *begin, int64_t *end);
