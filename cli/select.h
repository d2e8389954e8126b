/* The options that select events, as a stack of filters. */
#pragma once

#include "cli/arguments.h"
#include "cli/messages.h"
#include "model/filter/filter_stack.h"

/* False after a message. */
bool select_from_arguments(const struct arguments *arguments, struct filter_stack *stack);
bool select_is_empty(const struct arguments *arguments);

/* The exit status of a command that has done its work on the selection, after any message that goes with that. */
enum exit_status conclude_selection(const struct filter_stack *stack);

/* The same for one that sums events up, so that its output does not show losses. */
enum exit_status conclude_analysis(const struct filter_stack *stack);
