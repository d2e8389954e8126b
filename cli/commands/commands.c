#include "cli/commands/commands.h"

const struct command_spec command_specs[] = {
	{ .name = "report",
	  .command = COMMAND_REPORT,
	  .synopsis = "[OPTION...] [FILE...]",
	  .help = "print their events",
	  .run_on_recording = command_report },
	{ .name = "dump",
	  .command = COMMAND_DUMP,
	  .synopsis = "[FILE...]",
	  .help = "print headers, options and buffers",
	  .run_on_recording = command_dump },
	{ .name = "check",
	  .command = COMMAND_CHECK,
	  .synopsis = "[FILE...]",
	  .help = "say whether each is whole",
	  .run = command_check },
	{ .name = "export",
	  .command = COMMAND_EXPORT,
	  .synopsis = "-o OUT [OPTION...]",
	  .help = "cut or convert them, by --format",
	  .run_on_recording = command_export },
	{ .name = "stats",
	  .command = COMMAND_STATS,
	  .synopsis = "[OPTION...] [FILE...]",
	  .help = "count events, and sum up a field",
	  .run_on_recording = command_stats },
	{ .name = "calls",
	  .command = COMMAND_CALLS,
	  .synopsis = "[OPTION...] [FILE...]",
	  .help = "merge function graphs and stacks",
	  .run_on_recording = command_calls },
	{ .name = "spans",
	  .command = COMMAND_SPANS,
	  .synopsis = "KIND [OPTION...]",
	  .help = "rank latencies",
	  .run_on_recording = command_spans },
	{ .name = "plot",
	  .command = COMMAND_PLOT,
	  .synopsis = "[KIND|LEVEL] [OPTION...]",
	  .help = "draw a value over time",
	  .run_on_recording = command_plot },
	{ .name = "tasks",
	  .command = COMMAND_TASKS,
	  .synopsis = "[OPTION...] [FILE...]",
	  .help = "print each task's run time and waits",
	  .run_on_recording = command_tasks },
	{ .name = "diagnose",
	  .command = COMMAND_DIAGNOSE,
	  .synopsis = "[OPTION...] [FILE...]",
	  .help = "find what is wrong, and why",
	  .run_on_recording = command_diagnose },
	{ .name = "diff",
	  .command = COMMAND_DIFF,
	  .synopsis = "[OPTION...] A B",
	  .help = "find what changed between two runs",
	  .run = command_diff },
	{ .name = "why",
	  .command = COMMAND_WHY,
	  .synopsis = "--task TASK --at TIME",
	  .help = "explain a delay, or a range of time",
	  .run_on_recording = command_why },
	{ .name = "state",
	  .command = COMMAND_STATE,
	  .synopsis = "--at TIME [FILE...]",
	  .help = "print who runs and who waits",
	  .run_on_recording = command_state },
	{ .name = "index",
	  .command = COMMAND_INDEX,
	  .synopsis = "[FILE...]",
	  .help = "save FILE.trnav, to open it sooner",
	  .run = command_index },
	{ 0 },
};

enum command command_named(const char *word)
{
	for (const struct command_spec *spec = command_specs; spec->name; spec++)
		if (strcmp(word, spec->name) == 0)
			return spec->command;
	return COMMAND_BROWSE;
}

static enum exit_status open_and_run(const struct command_spec *spec, struct arguments *arguments)
{
	struct trace *trace = open_or_complain(arguments->files.at, arguments->files.count, &arguments->trace);

	if (!trace)
		return EXIT_CANNOT;
	enum exit_status status = spec->run_on_recording(arguments, trace);

	trace_close(trace);
	return status;
}

enum exit_status command_run(struct arguments *arguments)
{
	for (const struct command_spec *spec = command_specs; spec->name; spec++)
		if (spec->command == arguments->command)
			return spec->run ? spec->run(arguments) : open_and_run(spec, arguments);
	return command_browse(arguments);
}
