/* trnav report: prints the selected events, or their count. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/commands/report.h"
#include "cli/report_options.h"
#include "cli/select.h"
#include "model/filter/selector.h"
#include "report/graph_text.h"
#include "report/overview.h"
#include "report/wakeups.h"

enum { PIPE_SIZE = 1 << 20 };

static bool print_count(struct filter_stack *stack)
{
	struct selection *selection = filter_stack_top(stack);
	SCOPED(text) text = { 0 };

	wait_counted(stack->trace, selection);
	text_printf(&text, "%" PRIu64 "\n", selection_count(stack->trace, selection).events);
	return output(text_slice(&text));
}

static bool choose_raw_types(const struct arguments *arguments, const struct catalog *catalog,
			     struct row_writer *writer)
{
	struct error err = { 0 };

	if (!arguments->is_all_raw && !arguments->raw_events.count)
		return true;
	writer->raw_types = NEW_ARRAY(bool, catalog->types.count);
	memset(writer->raw_types, arguments->is_all_raw, catalog->types.count);
	vec_each(events, arguments->raw_events)
		if (!selector_resolve(catalog, slice_of(*events), writer->raw_types, &err) && !catalog->is_open_ended)
			return complain_about_input("-r", *events, &err);
	return true;
}

bool report_set_up_writer(const struct arguments *arguments, struct trace *trace, struct row_writer *writer)
{
	struct error err = { 0 };

	*writer = (struct row_writer){
		.format = arguments->format,
		.is_brief = arguments->is_brief,
		.has_plugin_layout = arguments->trace.plugins.use == PLUGINS_EVERYWHERE &&
				     arguments->format == FORMAT_TEXT && !arguments->fields,
		.has_nanoseconds = arguments->has_nanoseconds,
		.is_latency_layout = arguments->is_latency_layout,
		.shows_time_difference = arguments->shows_time_difference,
		.shows_page_starts = arguments->shows_page_starts,
		.time_origin = arguments->aligns_times ? trace_first_time(trace) : 0,
	};
	if (arguments->fields && !row_writer_choose_columns(writer, trace, slice_of(arguments->fields), &err))
		return complain_about_input("--fields", arguments->fields, &err);
	return choose_raw_types(arguments, &trace->recording->catalog, writer);
}

bool report_write_interval(void *layout, struct slice text)
{
	return output(layout ? plugin_layout_settle(layout, text) : text);
}

static bool print_rows(struct row_writer *writer, struct filter_stack *stack)
{
	SCOPED(plugin_layout) layout = { 0 };
	SCOPED(text) beginning = { 0 };

	trace_prefetch_symbols(stack->trace);
	writer->copies_text_buffers = !stack->layers.count;
	writer->is_filtered = stack->layers.count;
	row_writer_prepare(writer, stack->trace);
	row_writer_begin(writer, &beginning);
	struct ordered_pass ordered_pass = row_writer_ordered_pass(writer, filter_stack_top(stack));

	ordered_pass.consume = report_write_interval;
	ordered_pass.consume_context = writer->has_plugin_layout ? &layout : NULL;
	/* A larger pipe means fewer switches to its reader. The call fails harmlessly if the output is no pipe. */
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);
	bool is_written = output(text_slice(&beginning)) && ordered_pass_run(&ordered_pass, &shown_progress) &&
			  output(plugin_layout_finish(&layout));

	progress_hide();
	return is_written;
}

static bool print_graph(const struct arguments *arguments, const struct row_writer *writer, struct filter_stack *stack)
{
	struct graph_text graph = { .range = event_range_whole(stack->trace, filter_stack_top(stack)),
				    .read_until = POSITION_END,
				    .writer = writer,
				    .levels = (uint32_t)MIN(arguments->depth, UINT32_MAX),
				    .least_duration = arguments->least_duration,
				    .has_heading = true,
				    .consume = report_write_interval };

	trace_prefetch_symbols(stack->trace);
	bool is_written = graph_text_write(&graph, &shown_progress);

	progress_hide();
	return is_written;
}

struct pass {
	struct trace *trace;
	struct selection *selection;
	bool prints_rows;
};

/*
 * The indexer calls this to decode each block into the cache, so that filtering and printing need not decode it again.
 */
static void filter_and_keep(void *context, struct block *block)
{
	const struct pass *pass = context;
	struct cached_block *cached = cache_get(&pass->trace->cache, block);
	bool is_wanted = selection_bitmap(pass->selection, block) != &row_bitmap_none && pass->prints_rows;

	if (is_wanted)
		cache_put(&pass->trace->cache, cached);
	else
		cache_drop(&pass->trace->cache, cached);
}

static bool print(const struct arguments *arguments, struct row_writer *writer, struct filter_stack *stack)
{
	struct pass pass = { .trace = stack->trace,
			     .selection = filter_stack_top(stack),
			     .prints_rows = !arguments->counts };
	bool is_written;

	if (pass.selection || pass.prints_rows)
		indexer_set_handler(&stack->trace->indexer, filter_and_keep, &pass);
	if (arguments->counts)
		is_written = print_count(stack);
	else if (arguments->shows_graph)
		is_written = print_graph(arguments, writer, stack);
	else
		is_written = print_rows(writer, stack);
	indexer_set_handler(&stack->trace->indexer, NULL, NULL);
	return is_written;
}

static bool print_with_wakeups(const struct arguments *arguments, struct row_writer *writer, struct filter_stack *stack)
{
	SCOPED(wakeups) wakeups = wakeups_find(stack->trace, filter_stack_top(stack), &shown_progress);
	SCOPED(text) summary = { 0 };

	if (wakeups.missing_events.len)
		warn_user("-w: no wakeup was found; it needs %s", text_terminated(&wakeups.missing_events));
	writer->wakeups = &wakeups;
	bool is_written = print(arguments, writer, stack);

	writer->wakeups = NULL;
	wakeups_summarise(&wakeups, writer->time_origin, &summary);
	return is_written && output(text_slice(&summary));
}

/* Warns on standard error of what the output itself cannot show. */
static void add_remarks(const struct arguments *arguments, const struct filter_stack *stack)
{
	struct trace *trace = stack->trace;

	trace_wait_indexed(trace);
	struct stream_totals totals = trace_totals(trace);
	SCOPED(text) clocks = { 0 };
	SCOPED(text) losses = { 0 };

	if (trace->plugins->failures)
		complain("%s: a plugin has failed on some events, which have the text of their print formats",
			 trace->recording->name);
	if (overview_clock_warning(trace, &clocks))
		warn_user("%s: %s", trace->recording->name, text_terminated(&clocks));
	if ((arguments->fields || arguments->counts) && overview_losses(&totals, &losses))
		complain("%s: %s", trace->recording->name, text_terminated(&losses));
}

enum exit_status command_report(const struct arguments *arguments, struct trace *trace)
{
	/* As with trace-cmd, a stack is printed with its event. Counts and records are of matching events alone. */
	SCOPED(filter_stack) stack = { .trace = trace,
				       .stacks_follow_owners = arguments->format == FORMAT_TEXT && !arguments->counts &&
							       !arguments->fields };
	SCOPED(row_writer) writer = { 0 };

	if (!report_options_fit(arguments, trace))
		return EXIT_USAGE;
	if (arguments->listing)
		return report_listing(arguments, trace);
	if (!select_from_arguments(arguments, &stack) || !report_set_up_writer(arguments, trace, &writer))
		return EXIT_USAGE;
	if (trace_grows(trace)) {
		enum exit_status status = report_follow(arguments, &writer, &stack);

		if (status != EXIT_DONE || trace_grows(trace))
			return status;
	} else if (!(arguments->shows_wakeups ? print_with_wakeups : print)(arguments, &writer, &stack)) {
		return output_failure();
	}
	if (arguments->checks_times)
		report_steps_back(&stack);
	add_remarks(arguments, &stack);
	return conclude_selection(&stack);
}
