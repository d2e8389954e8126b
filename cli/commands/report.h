/* What `trnav report` shares with its other forms. */
#pragma once

#include "cli/commands/commands.h"
#include "model/filter/filter_stack.h"
#include "report/plugin_layout.h"

/* Makes a writer for the options, which is yet to be prepared. Returns false after a message. */
bool report_set_up_writer(const struct arguments *arguments, struct trace *trace, struct row_writer *writer);

/* This is the consume() of an ordered pass that prints. */
/* @layout is a struct plugin_layout, or NULL if the lines have no marks. */
bool report_write_interval(void *layout, struct slice text);

/* Prints the rows of a trace that grows as they come, until it ends or is interrupted. */
enum exit_status report_follow(const struct arguments *arguments, struct row_writer *writer,
			       struct filter_stack *stack);

/* Prints the listing that the options ask for in place of the events. */
enum exit_status report_listing(const struct arguments *arguments, struct trace *trace);

/* Warns of each selected event that is earlier than the one before it on its CPU. */
void report_steps_back(const struct filter_stack *stack);
