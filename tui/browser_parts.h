/*
 * The browser's parts, and the functions that work on all of them at once. Only the files that put the parts together
 * include this: the loop, the input, the commands, the status and hint rows, and the answers to the views. Each part
 * knows only those before it in the struct.
 */
#pragma once

#include "tui/keeper.h"
#include "tui/reading.h"
#include "tui/saving.h"
#include "tui/screen.h"

/* What the prompt's note is for: the mark with this @serial, or if that is 0, a new one at @position. */
struct noted_row {
	uint64_t serial;
	struct position position;
};

struct browser {
	struct document document;
	struct prompt prompt;
	struct filtering filtering;
	struct event_list list;
	struct keeper keeper;
	struct saving *saving; /* NULL if nothing is being copied or written */
	struct screen screen;
	struct reading reading;

	enum action wants_letter; /* the action that the next key completes, or ACT_NONE */
	struct noted_row noted;
	bool wants_resume;	   /* the key came before the index was ready */
	enum action latest_action; /* of the last key, or ACT_NONE if that was typed text */
	struct key_name latest_key;
	bool is_quitting;
};

/* input.c: Performs whatever a key or a mouse event means for the view that has the focus, or for the prompt. */
void input_take(struct browser *browser, const struct input *input);

/* input.c: Says that the latest key, which has changed nothing, had nothing to do. */
void input_tell_of_idle_key(struct browser *browser);

/* status.c: Draws the title, and under the views either the status and the hints, or the prompt. */
void status_draw(struct browser *browser);

/* status.c: Returns a hash of the filters, the search and the mark, which a key may change without changing a view. */
uint64_t status_signature(struct browser *browser);

/* hints.c: Both add the most useful keys to @line, as many as fit: those of the focused view, or of the prompt. */
void hints_format(struct browser *browser, int width, struct line *line);
void hints_add_for_prompt(struct browser *browser, int width, struct line *line);
