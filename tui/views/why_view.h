/* The explanation of a wait, beside the list, and the chain of wakers that leads to it. */
#pragma once

#include "model/spans/span_kinds.h"
#include "tui/views/view.h"

struct view *why_view_new(struct browser *browser);

/* Each of these opens the view, and begins a new chain. */
void why_view_ask_cursor(struct view *view);
void why_view_ask_span(struct view *view, const struct span_kind *kind, const struct span *span, const char *name);
