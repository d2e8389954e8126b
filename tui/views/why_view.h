/* An explanation, beside the list: its verdict, its causes and its path. */
#pragma once

#include "tui/views/question.h"
#include "tui/views/view.h"

struct view *why_view_new(struct browser *browser);

/* Opens the view, and begins a new chain of questions. */
void why_view_ask(struct view *view, struct question question);
