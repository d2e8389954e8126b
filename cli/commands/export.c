/* trnav export: runs an export, and says what it could not hold. */
#include <signal.h>

#include "cli/commands/commands.h"
#include "cli/select.h"
#include "export/writer.h"
#include "report/overview.h"

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
	caught_signal = number;
}

/*
 * These signals are caught so that a half-written output can be removed. One that is ignored, as under nohup, stays
 * ignored.
 */
static void handle_signals(void (*handler)(int))
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (signal(numbers[i], handler) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

static bool report_progress(void *context, double progress)
{
	(void)context;
	progress_show(progress);
	return !caught_signal;
}

static void tell_omissions(const struct export *export)
{
	SCOPED(text) clocks = { 0 };
	SCOPED(text) lines = { 0 };

	if (!writer_has(export->options.format, WRITER_KEEPS_CLOCKS) && overview_clock_warning(export->trace, &clocks))
		complain("%s: %s", export->trace->recording->name, text_terminated(&clocks));
	omissions_describe(&export->omissions, &lines);
	if (!export->events && !export_is_whole(export))
		text_string(&lines, "the export holds no events\n");
	if (export->unread_notes.is_set)
		text_printf(&lines, "notes are left out: %s\n", export->unread_notes.text);
	if (export->notes_carried)
		text_printf(&lines, "the export carries %zu note%s\n", export->notes_carried,
			    plural(export->notes_carried));
	for (struct slice rest = text_slice(&lines); rest.len;) {
		struct slice line = slice_cut(&rest, '\n');

		complain("%s: %.*s", export->trace->recording->name, SLICE_ARGS(line));
	}
}

static bool print_export(struct export *export)
{
	bool is_printed = export_open(export, NULL) && export_run(export);

	export_free(export);
	return is_printed;
}

static bool write_file(struct export *export, const char *path)
{
	progress_allow_beside_output();
	handle_signals(catch_signal);
	bool is_written = export_open(export, path) && export_run(export);

	export_free(export);
	progress_hide();
	handle_signals(SIG_DFL);
	/* The output is cleaned up, so the signal can now end the program as it would have. */
	if (caught_signal)
		raise(caught_signal);
	return is_written;
}

enum exit_status command_export(const struct arguments *arguments, struct trace *trace)
{
	/* A stack goes with its event. Left alone in the output, it would seem to belong to the event before. */
	SCOPED(filter_stack) stack = { .trace = trace, .stacks_follow_owners = true };
	struct progress progress = { .report = report_progress };
	bool is_printed = strcmp(arguments->output, "-") == 0;
	struct export export = { .options = arguments->export,
				 .filters = &stack,
				 .from = POSITION_START,
				 .to = POSITION_END,
				 .progress = &progress,
				 .recalls_notes = !arguments->omits_notes,
				 .print = is_printed ? output : NULL };

	if (!select_from_arguments(arguments, &stack))
		return EXIT_USAGE;
	if (is_printed ? print_export(&export) : write_file(&export, arguments->output)) {
		progress_hide();
		tell_omissions(&export);
		return report_damage(trace);
	}
	if (!export.fault.is_set)
		return output_failure();
	complain_of_writing(&export.fault);
	return filter_stack_gave_up(&stack) ? EXIT_USAGE : EXIT_CANNOT;
}
