#pragma once

#include "cli/arguments.h"
#include "cli/messages.h"

enum exit_status command_report(const struct arguments *arguments, struct trace *trace);
enum exit_status command_export(const struct arguments *arguments, struct trace *trace);
enum exit_status command_dump(const struct arguments *arguments, struct trace *trace);

enum exit_status command_stats(const struct arguments *arguments, struct trace *trace);
enum exit_status command_calls(const struct arguments *arguments, struct trace *trace);
enum exit_status command_spans(const struct arguments *arguments, struct trace *trace);
enum exit_status command_why(const struct arguments *arguments, struct trace *trace);
enum exit_status command_state(const struct arguments *arguments, struct trace *trace);

/* These open each of the files themselves. */
enum exit_status command_browse(const struct arguments *arguments);
enum exit_status command_index(const struct arguments *arguments);
enum exit_status command_check(const struct arguments *arguments);

/*
 * For the shells' completion scripts: print what could stand for the last of @words, which are those after "trnav".
 * Each line is a word, a tab and what it does; or FILE or DIR alone, for the shell to offer paths.
 */
enum exit_status command_complete(char **words, int count);
