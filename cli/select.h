/* The options that select events, as a stack of filters. */
#pragma once

#include "cli/arguments.h"
#include "cli/messages.h"
#include "model/filter/filter_stack.h"
#include "model/live/stop_condition.h"

/* Pushes a filter for each option. Returns false after printing a message. */
bool select_from_arguments(const struct arguments *arguments, struct filter_stack *stack);

/* It takes over @filter. */
typedef void filter_taker(void *context, const char *text, struct filter *filter);

/*
 * Parses each -F on one side of -v. As in trace-cmd, --pid and --comm make one more that does not exclude. Returns
 * false after a message.
 */
bool select_visit_filters(const struct arguments *arguments, struct trace *trace, bool is_excluding, filter_taker *take,
			  void *context);

/* Reads --since and --until. One that was not given is the extreme of its type. Returns false after a message. */
bool read_time_range(const struct arguments *arguments, struct trace *trace, int64_t *since, int64_t *until);

/* Returns false after a message if they leave no time of the recording, which must be indexed as far as @until. */
bool check_time_range(const struct arguments *arguments, struct trace *trace, int64_t since, int64_t until);
/* Leaves @condition NULL if there is no --stop-on. Returns false after a message. */
bool read_stop_condition(const struct arguments *arguments, struct trace *trace, struct stop_condition **condition);

bool select_is_empty(const struct arguments *arguments);

/* Complains and returns false if no task has ever had that name. The trace must be indexed. */
bool check_task_name(struct trace *trace, const char *typed);

/* Returns the exit status of a command that has finished with the selection, after any message that goes with it. */
enum exit_status conclude_selection(const struct filter_stack *stack);

/* Does the same for a command that sums events up. Its output does not show losses, so this mentions them. */
enum exit_status conclude_analysis(const struct filter_stack *stack);
