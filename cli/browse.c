#include "cli/commands.h"
#include "cli/select.h"
#include "tui/browser.h"

enum exit_status command_browse(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { trace, .stacks_follow_owners = true };
	struct error err = { 0 };

	if (!select_from_arguments(arguments, &stack))
		return EXIT_USAGE;
	if (browser_run(&stack, arguments->is_ascii, &err))
		return EXIT_DONE;
	complain("%s", err.text);
	return EXIT_CANNOT;
}
