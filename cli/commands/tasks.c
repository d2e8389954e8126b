/* `trnav tasks` prints each task's run time, waits and switches. */
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "model/state/saved_history.h"
#include "model/state/selected_tasks.h"
#include "model/times.h"
#include "report/caveats.h"
#include "report/task_table.h"

static bool choose_order(const struct arguments *arguments, struct task_table *tasks)
{
	SCOPED(text) names = { 0 };

	tasks->table.sorting.is_reversed = arguments->is_reversed;
	if (!arguments->sort || task_table_choose_order(tasks, arguments->sort, &names))
		return true;
	return complain("--sort: \"%s\" is not one of the columns: %s", arguments->sort, text_terminated(&names));
}

/* Is there more to the selection than its times? */
static bool has_filters(const struct arguments *arguments)
{
	struct arguments timeless = *arguments;

	timeless.since = timeless.until = NULL;
	return !select_is_empty(&timeless);
}

static void add_remarks(const struct task_table *tasks)
{
	struct trace *trace = tasks->table.trace;
	bool has_switches = false;

	vec_each(source, trace->recording->sources) {
		const struct coverage *coverage = state_history_coverage(tasks->history, (*source)->number);

		has_switches |= coverage->has_kind[STATE_SWITCH];
		if (!coverage->has_kind[STATE_SWITCH])
			complain("%s: %s", (*source)->path, caveat_of_no_switches(trace));
		else if (!coverage->has_wakeups)
			complain("%s: The waits after a wakeup are missing: record sched:sched_wakeup.",
				 (*source)->path);
	}
	if (has_switches && !tasks->table.row_count)
		complain("no task matches");
}

static bool print_tasks(const struct arguments *arguments, struct task_table *tasks)
{
	SCOPED(text) text = { 0 };

	task_table_write(tasks, (size_t)MIN(arguments->top ?: SIZE_MAX, SIZE_MAX), &text);
	if (!output(text_slice(&text)))
		return false;
	add_remarks(tasks);
	return true;
}

enum exit_status command_tasks(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { .trace = trace };
	SCOPED(task_table) tasks = task_table_make(trace, arguments->format);
	struct period period = WHOLE_PERIOD;

	if (!choose_order(arguments, &tasks) || !select_from_arguments(arguments, &stack) ||
	    !read_time(trace, "--since", arguments->since, &period.first) ||
	    !read_time(trace, "--until", arguments->until, &period.last))
		return EXIT_USAGE;

	struct state_history *history =
		arguments->since || arguments->until
			? state_history_make_with(trace, (struct history_options){ .period = period }, &shown_progress)
			: state_history_get(trace, &shown_progress);
	bool *is_selected = NULL;

	if (has_filters(arguments))
		is_selected = find_selected_tasks(history, filter_stack_top(&stack), &shown_progress);
	progress_hide();
	task_table_fill(&tasks, history, &arguments->tasks, is_selected);
	bool is_written = print_tasks(arguments, &tasks);

	free(is_selected);
	state_history_free(history);
	return is_written ? conclude_analysis(&stack) : output_failure();
}
