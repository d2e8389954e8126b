/* The options that select events, as a stack of filters. */
#pragma once

#include "cli/arguments.h"
#include "model/filter_stack.h"

/* False after a message. */
bool select_from_arguments(const struct arguments *arguments, struct filter_stack *stack);
