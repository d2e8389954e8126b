/* The terminal browser. */
#pragma once

#include "model/filter_stack.h"

/* Until the user quits. It starts with the filters of @stack, and changes them. False if there is no usable terminal.
 */
bool browser_run(struct filter_stack *stack, bool wants_ascii, struct error *err);
