#include "cli/commands/commands.h"

enum exit_status command_tasks(const struct arguments *arguments, struct trace *trace)
{
	(void)arguments;
	(void)trace;
	return EXIT_CANNOT;
}
