/* Starting the browser. */
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "tui/browser.h"

static enum exit_status browse(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { .trace = trace, .stacks_follow_owners = true };
	struct browser_options options = { .wants_ascii = arguments->is_ascii, .stop_on = arguments->stop_on };
	struct error err = { 0 };

	if (!select_from_arguments(arguments, &stack) || !read_stop_condition(arguments, trace, &options.condition))
		return EXIT_USAGE;
	struct browser_loop *loop = browser_start(&stack, &options, &err);

	if (!loop) {
		complain("%s", err.text);
		return EXIT_CANNOT;
	}
	bool is_all_saved = browser_run(loop, &err);

	browser_end(loop);
	if (!is_all_saved)
		complain("%s", err.text);
	return EXIT_DONE;
}

enum exit_status command_browse(const struct arguments *arguments)
{
	struct trace_options options = arguments->trace;

	options.is_interactive = options.open.wants_guesses = true;
	/* A mistake in a filter could not be told from a part of the file. */
	options.open.opens_in_parts = select_is_empty(arguments);
	progress_allow_beside_output();
	struct trace *trace = open_or_complain(arguments->files.at, arguments->files.count, &options);

	if (!trace)
		return EXIT_CANNOT;
	enum exit_status status = browse(arguments, trace);

	trace_close(trace);
	return status;
}
