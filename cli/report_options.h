/* The options that only `report` takes, most of which it has from trace-cmd. All three return false after a message. */
#pragma once

#include "cli/arguments.h"

/* It ignores an option that is not one of these. */
bool report_options_apply(struct arguments *arguments, int id, const char *value);

/* Checks that the options go together, and settles what depends on several. */
bool report_options_finish(struct arguments *arguments);

/* Checks that the recording can answer them. */
bool report_options_fit(const struct arguments *arguments, struct trace *trace);
