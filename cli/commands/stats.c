/* `trnav stats` counts the selected events in groups, with the figures of an expression. */
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "report/stats_table.h"

static bool read_query(const struct arguments *arguments, struct trace *trace, struct stats_query *query)
{
	const char *keys = arguments->by ? arguments->by : "event";
	struct error err = { 0 };

	if (!stats_query_set_keys(query, trace, slice_of(keys), &err))
		return complain_about_input("--by", keys, &err);
	return !arguments->of || stats_query_set_measure(query, trace, slice_of(arguments->of), &err) ||
	       complain_about_input("--of", arguments->of, &err);
}

/* The columns are searched from the last, so that a figure wins over a field of the same name. */
static bool choose_order(const struct stats_query *query, const char *name, size_t *column)
{
	SCOPED(text) names = { 0 };

	*column = stats_usual_order(query);
	if (!name)
		return true;
	for (*column = stats_column_count(query); (*column)-- > 0;)
		if (strcmp(name, stats_column_name(query, *column)) == 0)
			return true;
	for (size_t i = 0; i < stats_column_count(query); i++)
		text_printf(&names, "%s%s", i ? ", " : "", stats_column_name(query, i));
	return complain("--sort: \"%s\" is not one of the columns: %s", name, text_terminated(&names));
}

static void add_remarks(const struct statistics *statistics)
{
	SCOPED(text) omissions = { 0 };
	SCOPED(text) ambiguity = { 0 };

	if (statistics_describe_omissions(statistics, &omissions))
		complain("%s", text_terminated(&omissions));
	if (statistics_describe_ambiguity(statistics, &ambiguity))
		complain("--by: %s", text_terminated(&ambiguity));
}

enum exit_status command_stats(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { .trace = trace };
	SCOPED(stats_query) query = { 0 };
	SCOPED(text) text = { 0 };
	struct error err = { 0 };
	size_t sorted_by;

	if (!select_from_arguments(arguments, &stack) || !read_query(arguments, trace, &query) ||
	    !choose_order(&query, arguments->sort, &sorted_by))
		return EXIT_USAGE;
	struct event_range range = event_range_whole(trace, filter_stack_top(&stack));
	struct statistics *statistics = statistics_gather(&range, &query, &shown_progress, &err);

	progress_hide();
	if (!statistics) {
		complain("--by: %s", err.text);
		return EXIT_USAGE;
	}
	struct table_sorting sorting = { .column = sorted_by, .is_reversed = arguments->is_reversed };
	SCOPED(stats_table) table = stats_table_make(statistics, sorting);
	size_t most = (size_t)MIN(arguments->top ?: SIZE_MAX, SIZE_MAX);

	table.table.sink = output;
	bool is_written = stats_table_write(&table, arguments->format, most, &text) && output(text_slice(&text));

	if (is_written)
		add_remarks(statistics);
	statistics_free(statistics);
	return is_written ? conclude_analysis(&stack) : output_failure();
}
