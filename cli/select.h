/* The options that select events, as a stack of filters. */
#pragma once

#include "cli/arguments.h"
#include "cli/messages.h"
#include "model/filter/filter_stack.h"

/* Pushes a filter for each option. Returns false after printing a message. */
bool select_from_arguments(const struct arguments *arguments, struct filter_stack *stack);
bool select_is_empty(const struct arguments *arguments);

/* Returns the exit status of a command that has finished with the selection, after any message that goes with it. */
enum exit_status conclude_selection(const struct filter_stack *stack);

/* Does the same for a command that sums events up. Its output does not show losses, so this mentions them. */
enum exit_status conclude_analysis(const struct filter_stack *stack);
