/* trnav report --follow: prints the rows of a trace that grows, as their times are settled. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cli/commands/report.h"
#include "cli/select.h"
#include "model/live/live.h"
#include "model/times.h"

struct following {
	const struct arguments *arguments;
	struct row_writer *writer;
	struct filter_stack *stack;
	struct position printed; /* all that had come before this has been printed */
	uint32_t blocks_seen;
	struct text text; /* what is printed outside the ordered pass */
	struct plugin_layout layout;
	struct error fault;
	bool has_begun;
};

static struct live *interrupted_live;

static void interrupt(int signal)
{
	if (signal == SIGINT)
		live_note_interrupt(interrupted_live);
	live_stop(interrupted_live);
}

/* The first signal ends the reading, so that all that has come is still printed. A second ends the program. */
static void stop_on_signals(struct live *live)
{
	struct sigaction action = { .sa_handler = live ? interrupt : SIG_DFL, .sa_flags = (int)SA_RESETHAND };

	if (live)
		interrupted_live = live;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

static void drop_types(void *context)
{
	filter_stack_drop_types(((struct following *)context)->stack);
}

static void take_types(void *context)
{
	struct following *following = context;

	filter_stack_take_types(following->stack, &following->fault);
	row_writer_free(following->writer);
	report_set_up_writer(following->arguments, following->stack->trace, following->writer);
	row_writer_prepare(following->writer, following->stack->trace);
}

/* A row that comes after later ones were printed is better out of order than left out. */
static void format_late_rows(void *context, struct block *block)
{
	struct following *following = context;
	struct trace *trace = following->stack->trace;
	struct ordered_pass pass = row_writer_ordered_pass(following->writer, filter_stack_top(following->stack));

	if (block_first_order(block) >= following->printed.time)
		return;
	const struct row_bitmap *selected = selection_bitmap(pass.range.selection, block);
	struct cached_block *cached = cache_get(&trace->cache, block);
	struct formatter *formatter = formatter_borrow(trace, pass.style);

	for (uint32_t index = 0; index < block_summary(block)->row_count; index++) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, index);

		if (row_bitmap_has(selected, index) && position_before(&row.position, &following->printed))
			pass.format(pass.format_context, formatter, &row, NO_TIME, &following->text);
	}
	formatter_return(formatter);
	cache_put(&trace->cache, cached);
}

/* Returns false if the output has failed. */
static bool print_news(struct following *following)
{
	struct trace *trace = following->stack->trace;
	struct ordered_pass pass = row_writer_ordered_pass(following->writer, filter_stack_top(following->stack));

	following->text.len = 0;
	/* A text's heading may come by itself, and how many CPUs there are is not known without one. */
	if (!following->has_begun && (trace->recording->block_count || !trace_grows(trace))) {
		following->has_begun = true;
		if (following->writer->format == FORMAT_CSV || !trace->recording->sources.at[0]->may_have_more_cpus)
			row_writer_begin(following->writer, &following->text);
	}
	trace_visit_new_blocks(trace, &following->blocks_seen, format_late_rows, following);
	pass.consume_context = following->writer->has_plugin_layout ? &following->layout : NULL;
	if (!report_write_interval(pass.consume_context, text_slice(&following->text)))
		return false;
	pass.range.from = following->printed;
	pass.range.to = position_after_time(trace->settled_until);
	pass.consume = report_write_interval;
	if (trace->settled_until != INT64_MIN && position_before(&pass.range.from, &pass.range.to)) {
		following->printed = pass.range.to;
		if (!ordered_pass_run(&pass, NULL))
			return false;
	}
	return output(plugin_layout_finish(&following->layout));
}

static void tell_outcome(const struct following *following, const struct live_outcome *outcome)
{
	struct trace *trace = following->stack->trace;

	if (outcome->match)
		complain("%s: %s is met at %s", trace->recording->name, following->arguments->stop_on,
			 time_text(outcome->match->time, trace_is_in_ticks(trace)).text);
	else if (following->arguments->stop_on)
		complain("%s: %s was not met", trace->recording->name, following->arguments->stop_on);
	if (outcome->cause)
		complain("%s: reading has stopped: %s", trace->recording->name, outcome->cause);
}

/* Returns false if the output's reader has gone, which no write would tell while the source is quiet. */
static bool await_news(const struct live *live)
{
	struct pollfd both[] = { { .fd = live_descriptor(live), .events = POLLIN }, { .fd = STDOUT_FILENO } };

	poll(both, COUNT_OF(both), WAIT_FOREVER);
	return !both[1].revents;
}

static enum exit_status follow(struct following *following, struct live *live)
{
	row_writer_prepare(following->writer, following->stack->trace);
	while (!live_outcome(live).is_over || position_before(&following->printed, &POSITION_END)) {
		if (!await_news(live))
			return EXIT_DONE;
		live_serve(live);
		if (following->fault.is_set) {
			complain("-F: %s", following->fault.text);
			return EXIT_USAGE;
		}
		if (!print_news(following))
			return output_failure();
		if (live_outcome(live).condition_fault) {
			complain("--stop-on: %s", live_outcome(live).condition_fault);
			return EXIT_USAGE;
		}
	}
	struct live_outcome outcome = live_outcome(live);

	tell_outcome(following, &outcome);
	return outcome.cause ? EXIT_DAMAGED : EXIT_DONE;
}

enum exit_status report_follow(const struct arguments *arguments, struct row_writer *writer, struct filter_stack *stack)
{
	struct following following = {
		.arguments = arguments, .writer = writer, .stack = stack, .printed = POSITION_START
	};
	struct live_listener listener = { .drop_types = drop_types, .take_types = take_types, .context = &following };
	struct stop_condition *condition;
	struct error err = { 0 };

	if (!read_stop_condition(arguments, stack->trace, &condition))
		return EXIT_USAGE;
	if (condition && stop_condition_warning(condition))
		complain("--stop-on: %s", stop_condition_warning(condition));
	struct live *live = live_start(stack->trace, condition, listener, &err);

	if (!live) {
		complain("%s: %s", stack->trace->recording->name, err.text);
		return EXIT_CANNOT;
	}
	stop_on_signals(live);
	enum exit_status status = follow(&following, live);

	stop_on_signals(NULL);
	live_free(live);
	text_free(&following.text);
	plugin_layout_free(&following.layout);
	return status;
}
