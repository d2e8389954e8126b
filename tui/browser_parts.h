/*
 * The browser's parts. Only the files that put them together include this: the loop, the input, the commands, the
 * status and hint rows, and the answers to the views. Each part knows only those before it here.
 */
#pragma once

#include "tui/saving.h"
#include "tui/screen.h"

struct browser {
	struct document document;
	struct prompt prompt;
	struct filtering filtering;
	struct event_list list;
	struct saving *saving; /* NULL if nothing is being copied or written */
	struct screen screen;

	enum action wants_letter; /* the action that the next key completes, or ACT_NONE */
	bool is_quitting;
};
