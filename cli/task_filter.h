/* The filter that --pid and --comm stand for. */
#pragma once

#include "cli/arguments.h"

/* Appends the filter's text. Returns false if neither option was given. */
bool task_filter_write(const struct arguments *arguments, const struct catalog *catalog, struct text *out);
