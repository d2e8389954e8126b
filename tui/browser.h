/* The terminal browser. All of these are for the main thread. */
#pragma once

#include "model/filter/filter_stack.h"

struct browser_loop;

/* Takes the terminal. It starts with the filters of @stack, and changes them. NULL if there is no usable terminal. */
struct browser_loop *browser_start(struct filter_stack *stack, bool wants_ascii, struct error *err);

/*
 * For as long as its trace is only the beginning of a recording that is being opened, call this every few milliseconds.
 * Only keys that move a little way act; all are kept for browser_change(). False if the user wants to quit.
 */
bool browser_preview(struct browser_loop *loop, const char *progress);
void browser_change(struct browser_loop *loop, struct filter_stack *stack);

/* Until the user quits. */
void browser_run(struct browser_loop *loop);

/* Gives the terminal back. Accepts NULL. */
void browser_end(struct browser_loop *loop);
