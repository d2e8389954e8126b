/* `trnav spans` finds the spans of one kind, or of a join, and prints their summaries or lists them. */
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "report/span_table.h"

enum { USUAL_TOP = 10, USUAL_GROUPS = 15, BYTES_PER_WRITE = 1 << 16 };

/* This says how many rows of each page to print, or else that every span is to be listed as it is found. */
struct output_choice {
	size_t rows[PAGE_COUNT];
	bool lists_all;
};

static bool read_output_choice(const struct arguments *arguments, struct output_choice *choice)
{
	enum grouping grouping = arguments->by ? grouping_named(arguments->by) : GROUP_BY_NAME;
	size_t top = (size_t)MIN(arguments->top, SIZE_MAX);

	if (arguments->by && arguments->shows_histogram && arguments->format != FORMAT_TEXT)
		return complain("--by and --histogram make different records; ask for one at a time");
	size_t most_groups = top ? top : SIZE_MAX;

	choice->rows[grouping] = arguments->by ? most_groups : 0;
	choice->rows[PAGE_HISTOGRAM] = arguments->shows_histogram ? SIZE_MAX : 0;
	choice->rows[PAGE_LONGEST] = arguments->by ? 0 : top;
	if (choice->rows[PAGE_LONGEST] && arguments->shows_histogram && arguments->format != FORMAT_TEXT)
		return complain("--top and --histogram make different records; ask for one at a time");
	if (arguments->by || arguments->shows_histogram || top)
		return true;
	choice->lists_all = arguments->format != FORMAT_TEXT;
	if (!choice->lists_all)
		*choice = (struct output_choice){ .rows = { [PAGE_BY_NAME] = USUAL_GROUPS,
							    [PAGE_HISTOGRAM] = SIZE_MAX,
							    [PAGE_LONGEST] = USUAL_TOP } };
	return true;
}

static struct latencies *choose_spans(const struct arguments *arguments, struct trace *trace)
{
	static const char *const options[] = { "--begin", "--end", "--key" };
	struct join_text text = { .begin = arguments->begin, .end = arguments->end, .keys = arguments->keys ?: "" };
	struct error err = { 0 };
	enum join_part faulty;

	if (arguments->span_kind)
		return latencies_new(trace, arguments->span_kind);
	struct join *join = join_new(trace, &text, &faulty, &err);

	if (join)
		return latencies_for_join(trace, join);
	complain_about_input(options[faulty], (const char *[]){ text.begin, text.end, text.keys }[faulty], &err);
	return NULL;
}

static bool set_keys(const struct arguments *arguments, const struct output_choice *choice, struct latencies *latencies)
{
	struct error err = { 0 };

	return !choice->rows[PAGE_BY_KEYS] || latencies_set_keys(latencies, arguments->by, &err) ||
	       complain_about_input("--by", arguments->by, &err);
}

struct listing {
	enum row_format format;
	struct span_table table;
	struct text text;
};

static bool list_span(void *context, const struct span *span)
{
	struct listing *listing = context;

	span_table_write_one(&listing->table, listing->format, span, &listing->text);
	if (listing->text.len < BYTES_PER_WRITE)
		return true;
	bool is_written = output(text_slice(&listing->text));

	listing->text.len = 0;
	return is_written;
}

/* Writes the summary and the doubts. If the output is records, they go to standard error instead. */
static void add_remarks(const struct latencies *latencies, const struct latency_query *query, enum row_format format,
			struct text *out)
{
	SCOPED(text) summary = { 0 };
	SCOPED(text) doubts = { 0 };

	latencies_describe(latencies, query, &summary);
	latencies_describe_doubts(latencies, &doubts);
	if (format == FORMAT_TEXT)
		text_printf(out, "%s\n%s%s", text_terminated(&summary), text_terminated(&doubts),
			    doubts.len ? "\n" : "");
	if (format != FORMAT_TEXT && !latencies->all.durations.count)
		complain("%s", text_terminated(&summary));
	if (format != FORMAT_TEXT && doubts.len)
		complain("%s", text_terminated(&doubts));
}

static enum exit_status print_spans(const struct arguments *arguments, const struct output_choice *choice,
				    struct latencies *latencies, struct selection *selection)
{
	struct listing listing = { .format = arguments->format,
				   .table = span_table_make(latencies, PAGE_LONGEST, arguments->format) };
	struct latency_query query = { .event_range = event_range_whole(latencies->trace, selection),
				       .tasks = arguments->tasks,
				       .name = arguments->name,
				       .most_listed = choice->rows[PAGE_LONGEST],
				       .visit = choice->lists_all ? list_span : NULL,
				       .context = &listing };

	for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
		query.groupings |= (unsigned)!!choice->rows[grouping] << grouping;
	if (selection)
		wait_counted(latencies->trace, selection);
	if (choice->lists_all)
		table_write_records(&listing.table.table, arguments->format, 0, &listing.text);
	bool is_done = latencies_gather(latencies, &query, &shown_progress);
	enum exit_status status = EXIT_USAGE;
	struct error err = { 0 };

	progress_hide();
	if (latencies_describe_overflow(latencies, &err)) {
		complain("--by: %s", err.text);
	} else if (!is_done) {
		status = output_failure();
	} else if (!query.tasks.name || latencies->all.durations.count ||
		   check_task_name(latencies->trace, query.tasks.name)) {
		add_remarks(latencies, &query, arguments->format, &listing.text);
		for (enum page page = 0; page < PAGE_COUNT; page++)
			if (choice->rows[page])
				span_table_write(latencies, page, arguments->format, choice->rows[page], &listing.text);
		status = output(text_slice(&listing.text)) ? EXIT_DONE : output_failure();
	}
	span_table_free(&listing.table);
	text_free(&listing.text);
	return status;
}

enum exit_status command_spans(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(filter_stack) stack = { .trace = trace };
	struct output_choice choice = { 0 };

	if (!read_output_choice(arguments, &choice) || !select_from_arguments(arguments, &stack))
		return EXIT_USAGE;
	struct latencies *latencies = choose_spans(arguments, trace);

	if (!latencies)
		return EXIT_USAGE;
	enum exit_status status = EXIT_USAGE;

	if (set_keys(arguments, &choice, latencies))
		status = print_spans(arguments, &choice, latencies, filter_stack_top(&stack));
	bool gave_up = latencies_gave_up(latencies);

	latencies_free(latencies);
	if (gave_up) {
		complain("a pattern took too many steps on some events, so spans may be wrong; simplify it");
		return EXIT_USAGE;
	}
	return status == EXIT_DONE ? conclude_selection(&stack) : status;
}
