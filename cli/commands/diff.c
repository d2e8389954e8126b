/* `trnav diff` prints what changed between two recordings, or between two ranges of one. */
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "model/diff/condition.h"
#include "model/state/saved_history.h"
#include "report/diff_findings.h"
#include "report/diff_table.h"
#include "report/diff_words.h"

enum { USUAL_FINDINGS = 8, USUAL_ROWS = 15, USUAL_HISTOGRAMS = 3, MOST_COMPLAINTS = 10 };

/* With one file, the two sides have one trace and one stack. */
struct inputs {
	struct filter_stack stacks[SIDE_COUNT];
	size_t count;
	struct run_query queries[SIDE_COUNT];
	VEC(struct diff_condition) conditions;
};

static void inputs_free(struct inputs *inputs)
{
	state_history_free(inputs->queries[BEFORE].history);
	for (size_t i = 0; i < inputs->count; i++) {
		struct trace *trace = inputs->stacks[i].trace;

		filter_stack_free(&inputs->stacks[i]);
		trace_close(trace);
	}
	vec_free(inputs->conditions);
}

/* Narrows @period to a range such as "1.5..2", of which either end may be left out. */
static bool read_range(struct trace *trace, const char *option, const char *typed, struct period *period)
{
	const char *dots = typed ? strstr(typed, "..") : NULL;
	struct period range = WHOLE_PERIOD;
	SCOPED(text) first = { 0 };

	if (!typed)
		return true;
	if (!dots)
		return complain("%s: \"%s\" is not a range, such as 13.5..14 or +0..+200ms", option, typed);
	text_add(&first, (struct slice){ typed, (size_t)(dots - typed) });
	if (!read_time(trace, option, first.len ? text_terminated(&first) : NULL, &range.first) ||
	    !read_time(trace, option, dots[2] ? dots + 2 : NULL, &range.last))
		return false;
	*period = (struct period){ .first = MAX(period->first, range.first), .last = MIN(period->last, range.last) };
	return period->first < period->last || complain("%s: the range ends before it begins", option);
}

static bool read_query(const struct arguments *arguments, struct inputs *inputs, enum side side)
{
	struct filter_stack *stack = &inputs->stacks[MIN(side, inputs->count - 1)];
	struct run_query *query = &inputs->queries[side];
	struct arguments timeless = *arguments;

	/* A run must know its period, to count per second. */
	timeless.since = timeless.until = NULL;
	if (side < inputs->count && !select_from_arguments(&timeless, stack))
		return false;
	*query = (struct run_query){ .trace = stack->trace,
				     .source = stack->trace->recording->sources.at[0],
				     .selection = filter_stack_top(stack),
				     .tasks = arguments->tasks };
	if (recording_has_several(stack->trace->recording))
		return complain("%s holds several recordings; name one of them", stack->trace->recording->name);
	return read_time_range(arguments, stack->trace, &query->period.first, &query->period.last) &&
	       read_range(stack->trace, side == BEFORE ? "--before" : "--after",
			  side == BEFORE ? arguments->before : arguments->after, &query->period);
}

static bool read_conditions(const struct arguments *arguments, struct inputs *inputs)
{
	vec_each(typed, arguments->conditions) {
		struct error err = { 0 };

		vec_push(inputs->conditions, (struct diff_condition){ 0 });
		if (!diff_condition_parse(vec_last(inputs->conditions), *typed,
					  trace_is_in_ticks(inputs->stacks[0].trace), &err))
			return complain_about_input("--fail-if", *typed, &err);
	}
	return true;
}

static bool check_runs(const struct arguments *arguments, const struct diff *diff)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct run *run = &diff->runs[side];

		if (run->is_part && !run->length)
			return complain("the range %s has none of the time of %s", side_name(side), run->source->name);
	}
	/* A name that is mistyped must not pass for a task that has not changed. */
	return !arguments->tasks.name || diff->items.count ||
	       check_task_name(diff->runs[AFTER].trace, arguments->tasks.name);
}

static void write_histograms(const struct diff_table *changes, struct text *out)
{
	VEC(const struct diff_item *) shown = { 0 };

	vec_each(change, changes->rows) {
		const struct diff_item *item = (*change)->item;
		bool is_new = shown.count < USUAL_HISTOGRAMS;
		size_t start = out->len;

		vec_each(earlier, shown)
			is_new &= *earlier != item;
		if (is_new)
			paired_histogram_write(changes->diff, item, out);
		if (out->len > start)
			vec_push(shown, item);
	}
	vec_free(shown);
}

static void write_text(const struct arguments *arguments, struct diff_table *changes, struct text *out)
{
	const struct diff *diff = changes->diff;
	SCOPED(property_list) properties = { 0 };

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		text_string(out, side == BEFORE ? "Before: " : "After:  ");
		diff_print_run(diff, side, true, out);
		text_char(out, '\n');
	}
	text_char(out, '\n');
	diff_describe_findings(diff, MAX(USUAL_FINDINGS, arguments->top), &properties);
	diff_describe_apart(diff, &properties);
	property_list_print(&properties, out);
	if (!changes->rows.count)
		return;
	text_printf(out, "\nThe changes in %s things compared\n", grouped(diff->compared).text);
	diff_table_write(changes, FORMAT_TEXT, (size_t)MIN(arguments->top ?: USUAL_ROWS, SIZE_MAX), out);
	if (arguments->shows_histogram)
		write_histograms(changes, out);
}

static bool print_diff(const struct arguments *arguments, const struct diff *diff)
{
	SCOPED(diff_table) changes = diff_table_make(diff, NULL, arguments->name);
	SCOPED(property_list) notes = { 0 };
	SCOPED(text) text = { 0 };

	if (arguments->format == FORMAT_TEXT) {
		write_text(arguments, &changes, &text);
	} else {
		diff_table_write(&changes, arguments->format, (size_t)MIN(arguments->top ?: SIZE_MAX, SIZE_MAX), &text);
		diff_describe_apart(diff, &notes);
	}
	vec_each(note, notes.rows)
		warn_user("set apart: %s", note->value);
	return output(text_slice(&text));
}

static void complain_of_changes(const struct diff *diff, const char *typed, const char *outcome,
				const struct diff_change *changes, size_t count)
{
	for (size_t i = 0; i < MIN(count, MOST_COMPLAINTS); i++) {
		SCOPED(text) text = { 0 };

		diff_print_change(diff, &changes[i], &text);
		complain("--fail-if '%s' %s: %s", typed, outcome, text_terminated(&text));
	}
	if (count > MOST_COMPLAINTS)
		complain("and %zu more", count - MOST_COMPLAINTS);
}

/* A condition that is about nothing must not pass for one that does not hold. */
static enum exit_status check_conditions(const struct arguments *arguments, const struct inputs *inputs,
					 const struct diff *diff)
{
	bool is_met = false, is_empty = false;

	for (size_t i = 0; i < inputs->conditions.count; i++) {
		SCOPED(condition_outcome) outcome = diff_condition_check(&inputs->conditions.at[i], diff);
		const char *typed = arguments->conditions.at[i];

		if (!outcome.matches)
			complain("--fail-if '%s': the two runs have no such thing to compare", typed);
		complain_of_changes(diff, typed, "holds", outcome.sure.at, outcome.sure.count);
		complain_of_changes(diff, typed,
				    inputs->conditions.at[i].must_be_sure ? "passes over what may be chance"
									  : "holds, perhaps by chance",
				    outcome.unsure.at, outcome.unsure.count);
		is_met |= outcome.holds;
		is_empty |= !outcome.matches;
	}
	if (is_met)
		return EXIT_CONDITION_HOLDS;
	return is_empty ? EXIT_USAGE : EXIT_DONE;
}

static enum exit_status conclude(const struct arguments *arguments, const struct inputs *inputs,
				 const struct diff *diff)
{
	if (!check_runs(arguments, diff))
		return EXIT_USAGE;
	/* A reader that has closed the pipe does not change what the conditions say. */
	enum exit_status status = print_diff(arguments, diff) ? EXIT_DONE : output_failure();

	status = status ?: check_conditions(arguments, inputs, diff);
	for (size_t i = 0; i < inputs->count; i++) {
		enum exit_status own = conclude_selection(&inputs->stacks[i]);

		status = status ?: own;
	}
	return status;
}

enum exit_status command_diff(const struct arguments *arguments)
{
	SCOPED(inputs) inputs = { 0 };
	struct error err = { 0 };

	if (arguments->files.count != 2 && !(arguments->files.count == 1 && arguments->before && arguments->after)) {
		complain("diff takes two recordings, or one with --before RANGE and --after RANGE");
		return EXIT_USAGE;
	}
	for (; inputs.count < arguments->files.count; inputs.count++) {
		inputs.stacks[inputs.count].trace =
			open_or_complain(&arguments->files.at[inputs.count], 1, &arguments->trace);
		if (!inputs.stacks[inputs.count].trace)
			return EXIT_CANNOT;
	}
	if (!read_conditions(arguments, &inputs) || !read_query(arguments, &inputs, BEFORE) ||
	    !read_query(arguments, &inputs, AFTER))
		return EXIT_USAGE;
	if (inputs.count == 1)
		inputs.queries[BEFORE].history = inputs.queries[AFTER].history =
			state_history_get(inputs.stacks[0].trace, &shown_progress);
	struct diff *diff = diff_make(inputs.queries, &shown_progress, &err);

	progress_hide();
	if (!diff) {
		complain("%s", err.text);
		return EXIT_USAGE;
	}
	enum exit_status status = conclude(arguments, &inputs, diff);

	diff_free(diff);
	return status;
}
