#pragma once

#include "cli/arguments.h"
#include "cli/messages.h"

enum exit_status command_browse(const struct arguments *arguments, struct trace *trace);
enum exit_status command_report(const struct arguments *arguments, struct trace *trace);
enum exit_status command_dump(const struct arguments *arguments, struct trace *trace);

/* Opens each of the files itself. */
enum exit_status command_check(const struct arguments *arguments);
