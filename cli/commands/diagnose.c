/* `trnav diagnose` prints what is wrong in a recording, the worst first. */
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "model/state/saved_history.h"
#include "report/findings.h"

enum { USUAL_FINDINGS = 12 };

static size_t most_findings(const struct arguments *arguments)
{
	if (arguments->top)
		return (size_t)MIN(arguments->top, SIZE_MAX);
	return arguments->format == FORMAT_TEXT ? USUAL_FINDINGS : SIZE_MAX;
}

enum exit_status command_diagnose(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { .trace = trace };
	SCOPED(text) text = { 0 };
	struct diagnosis diagnosis;

	if (!select_from_arguments(arguments, &stack))
		return EXIT_USAGE;
	struct state_history *history = state_history_get(trace, &shown_progress);

	wait_counted(trace, filter_stack_top(&stack));
	struct diagnosis_query query = { .events = event_range_whole(trace, filter_stack_top(&stack)),
					 .tasks = arguments->tasks };

	diagnosis_make(&diagnosis, history, &query, &shown_progress);
	findings_write(&diagnosis, arguments->format, most_findings(arguments), &text);
	progress_hide();
	/* A name that is mistyped must not pass for a task that had no delay. */
	bool has_task =
		diagnosis.findings.count || !arguments->tasks.name || check_task_name(trace, arguments->tasks.name);

	diagnosis_free(&diagnosis);
	state_history_free(history);
	if (!has_task)
		return EXIT_USAGE;
	return output(text_slice(&text)) ? conclude_selection(&stack) : output_failure();
}
