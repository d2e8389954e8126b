/* The terminal browser, as the command line sees it. All of these functions are for the main thread. */
#pragma once

#include "model/filter/filter_stack.h"
#include "model/live/stop_condition.h"

struct browser_loop;

struct browser_options {
	bool wants_ascii;
	const char *stop_on;		  /* as it was typed, or NULL */
	struct stop_condition *condition; /* of that; the browser takes it over */
};

/*
 * Takes over the terminal. The browser starts with the filters of @stack, and changes them. Returns NULL if there is no
 * usable terminal.
 */
struct browser_loop *browser_start(struct filter_stack *stack, const struct browser_options *options,
				   struct error *err);

/* Returns when the user quits, and false if their marks or their place could not be saved. */
bool browser_run(struct browser_loop *loop, struct error *unsaved);

/* Gives the terminal back. Accepts NULL. */
void browser_end(struct browser_loop *loop);
