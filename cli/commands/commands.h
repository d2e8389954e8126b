/* The one table of subcommands, behind parsing, running, --help and the shells' completion. */
#pragma once

#include "cli/arguments.h"
#include "cli/messages.h"

struct command_spec {
	const char *name;
	enum command command;
	const char *synopsis, *help;
	/* A command has one of these two. The first gets all the files opened as one recording. */
	enum exit_status (*run_on_recording)(const struct arguments *arguments, struct trace *trace);
	enum exit_status (*run)(const struct arguments *arguments);
};

/* The table ends with an entry of zeros. */
extern const struct command_spec command_specs[];

/* Returns COMMAND_BROWSE if @word names no subcommand. */
enum command command_named(const char *word);

/* Runs the subcommand that was asked for, or else the browser. */
enum exit_status command_run(struct arguments *arguments);

enum exit_status command_report(const struct arguments *arguments, struct trace *trace);
enum exit_status command_export(const struct arguments *arguments, struct trace *trace);
enum exit_status command_dump(const struct arguments *arguments, struct trace *trace);

enum exit_status command_stats(const struct arguments *arguments, struct trace *trace);
enum exit_status command_calls(const struct arguments *arguments, struct trace *trace);
enum exit_status command_spans(const struct arguments *arguments, struct trace *trace);
enum exit_status command_plot(const struct arguments *arguments, struct trace *trace);
enum exit_status command_tasks(const struct arguments *arguments, struct trace *trace);
enum exit_status command_diagnose(const struct arguments *arguments, struct trace *trace);
enum exit_status command_why(const struct arguments *arguments, struct trace *trace);
enum exit_status command_state(const struct arguments *arguments, struct trace *trace);

/* These open each of the files themselves. */
enum exit_status command_browse(const struct arguments *arguments);
enum exit_status command_diff(const struct arguments *arguments);
enum exit_status command_index(const struct arguments *arguments);
enum exit_status command_check(const struct arguments *arguments);

/*
 * Serves the shells' completion scripts. It prints what could stand for the last of @words, which are those after
 * "trnav". Each line is a word, a tab and what it does; or FILE or DIR alone, for the shell to offer paths.
 */
enum exit_status command_complete(char **words, int count);
