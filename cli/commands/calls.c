/* `trnav calls` prints the function graphs and stacks of the selected events, merged into trees. */
#include "base/text/number.h"
#include "cli/commands/commands.h"
#include "cli/pictures.h"
#include "cli/select.h"
#include "export/svg/svg.h"
#include "report/outlines.h"

/* Text leaves out the small branches by default. The other formats are for scripts, and keep them all. */
#define USUAL_LEAST_PERCENT 0.5

static bool read_pruning(const struct arguments *arguments, struct pruning *pruning)
{
	const char *typed = arguments->least;
	char *end;

	*pruning = (struct pruning){ .deepest = arguments->depth ? (uint32_t)MIN(arguments->depth, UINT32_MAX)
								 : UINT32_MAX,
				     .least_percent = arguments->format == FORMAT_TEXT ? USUAL_LEAST_PERCENT : 0 };
	if (!typed)
		return true;
	pruning->least_percent = strtod(typed, &end);
	return (end != typed && (!*end || strcmp(end, "%") == 0) && pruning->least_percent >= 0 &&
		pruning->least_percent <= 100) ||
	       complain("--least: \"%s\" is not a percentage from 0 to 100", typed);
}

static bool print_profiles(const struct arguments *arguments, const struct trace *trace, const struct calls *calls,
			   struct pruning pruning)
{
	struct outline_style style = { .is_bottom_up = arguments->is_bottom_up, .shows_tasks = arguments->shows_tasks };
	SCOPED(text) text = { 0 };

	if (arguments->output) {
		pruning.least_percent = arguments->least ? pruning.least_percent : 0;
		svg_write_flames(calls, trace->recording->name, style, pruning, &text);
		return !calls->profiles.count || picture_save(arguments, trace, text_slice(&text));
	}
	outlines_begin(arguments->format, calls->weighing, &text);
	vec_each(profile, calls->profiles) {
		SCOPED(outline) outline = outline_of(calls, profile, style);

		if (arguments->format == FORMAT_TEXT && profile != calls->profiles.at)
			text_char(&text, '\n');
		if (!outlines_add(arguments->format, &outline, pruning, &text, output))
			return false;
	}
	if (arguments->format == FORMAT_TEXT && calls->profiles.count && pruning.least_percent > 0)
		text_printf(&text, "\nBranches under %g%% are left out; --least 0 shows them.\n",
			    pruning.least_percent);
	return output(text_slice(&text));
}

static void tell_what_is_missing(const struct calls *calls, const struct filter_stack *stack)
{
	const char *name = stack->trace->recording->name;
	SCOPED(text) doubts = { 0 };

	if (!calls->profiles.count && calls->weighing == WEIGH_EVENTS)
		complain("%s: no calls%s; " WITHOUT_CALLS, name, stack->layers.count ? " are selected" : "");
	else if (!calls->profiles.count)
		complain("%s: no time off the CPU is %s; %s", name, stack->layers.count ? "selected" : "known",
			 calls_advice_for_time(calls));
	if (calls->partial_calls)
		complain("left out: %s call%s whose entry or exit is missing", grouped(calls->partial_calls).text,
			 plural(calls->partial_calls));
	calls_describe_doubts(calls, "\n", &doubts);
	for (struct slice rest = text_slice(&doubts); rest.len;) {
		struct slice doubt = slice_cut(&rest, '\n');

		complain("%.*s", SLICE_ARGS(doubt));
	}
}

enum exit_status command_calls(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { .trace = trace, .stacks_follow_owners = true };
	struct pruning pruning;

	if (!picture_check_options(arguments) || !read_pruning(arguments, &pruning) ||
	    !select_from_arguments(arguments, &stack))
		return EXIT_USAGE;
	trace_prefetch_symbols(trace);
	struct event_range range = event_range_whole(trace, filter_stack_top(&stack));
	struct calls *calls = calls_gather(&range, arguments->weighing, &shown_progress);

	progress_hide();
	bool is_written = print_profiles(arguments, trace, calls, pruning);
	bool lacks_picture = arguments->output && !calls->profiles.count;

	if (is_written)
		tell_what_is_missing(calls, &stack);
	calls_free(calls);
	if (lacks_picture)
		return EXIT_CANNOT;
	return is_written ? conclude_analysis(&stack) : output_failure();
}
