/* What `trnav report` shares with its form that follows. */
#pragma once

#include "cli/commands/commands.h"
#include "model/filter/filter_stack.h"

/* Makes a writer for the options, which is yet to be prepared. Returns false after a message. */
bool report_set_up_writer(const struct arguments *arguments, struct trace *trace, struct row_writer *writer);

/* This is the consume() of an ordered pass that prints. */
bool report_write_interval(void *context, struct slice text);

/* Prints the rows of a trace that grows as they come, until it ends or is interrupted. */
enum exit_status report_follow(const struct arguments *arguments, struct row_writer *writer,
			       struct filter_stack *stack);
