/* The terminal browser, as the command line sees it. All of these functions are for the main thread. */
#pragma once

#include "model/filter/filter_stack.h"

struct browser_loop;

/*
 * Takes over the terminal. The browser starts with the filters of @stack, and changes them. Returns NULL if there is no
 * usable terminal.
 */
struct browser_loop *browser_start(struct filter_stack *stack, bool wants_ascii, struct error *err);

/*
 * While the trace is only the beginning of a recording that is being opened, call the first every few milliseconds.
 * Only the keys that move a little way act, and it returns false if the user wants to quit. The second then changes to
 * the whole recording, and replays all the keys.
 */
bool browser_preview(struct browser_loop *loop, const char *progress);
void browser_change(struct browser_loop *loop, struct filter_stack *stack);

/* Returns when the user quits, and false if their marks or their place could not be saved. */
bool browser_run(struct browser_loop *loop, struct error *unsaved);

/* Gives the terminal back. Accepts NULL. */
void browser_end(struct browser_loop *loop);
