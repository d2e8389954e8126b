#include "cli/report_options.h"

#include <ctype.h>

#include "cli/select.h"
#include "loader/reader.h"
#include "model/times.h"
#include "report/graph_text.h"

static enum listing_kind listing_of(int id)
{
	switch (id) {
	case 'T':
		return LIST_FILTERS;
	case OPTION_STAT:
		return LIST_STATISTICS;
	case OPTION_UNAME:
		return LIST_UNAME;
	case OPTION_CPUS:
	case OPTION_FIRST_EVENT:
	case OPTION_LAST_EVENT:
		return LIST_CPUS;
	case 'E':
		return LIST_EVENT_NAMES;
	case 'P':
		return LIST_PRINTK_FORMATS;
	case 'f':
		return LIST_SYMBOLS;
	case OPTION_CHECK_EVENTS:
		return LIST_FAULTY_FORMATS;
	case OPTION_EVENTS:
	case OPTION_EVENT:
		return LIST_FORMATS;
	case 'e':
		return LIST_BYTE_ORDER;
	default:
		return LIST_NOTHING;
	}
}

static bool parse_clock_rate(const char *text, uint64_t *rate)
{
	struct slice rest = slice_of(text);

	return (slice_eat_number(&rest, 10, rate) && !rest.len && *rate && *rate <= FASTEST_CLOCK) ||
	       complain("--ts2secs: \"%s\" is not a frequency from 1 to %s Hz", text, grouped(FASTEST_CLOCK).text);
}

static bool check_pid_list(const char *text)
{
	struct slice rest = slice_of(text);

	do {
		struct slice word = slice_cut(&rest, ',');
		uint64_t pid;

		if (!slice_eat_number(&word, 0, &pid) || word.len || pid > INT32_MAX)
			return complain("--pid: \"%s\" is not a list of thread ids, such as 1,231", text);
	} while (rest.len);
	return true;
}

bool report_options_apply(struct arguments *arguments, int id, const char *value)
{
	if (listing_of(id) > arguments->listing) {
		arguments->listing = listing_of(id);
		arguments->listing_option = id;
	}
	switch (id) {
	case OPTION_PID:
		vec_push(arguments->pid_lists, value);
		return check_pid_list(value);
	case OPTION_COMM:
		vec_push(arguments->comm_lists, value);
		return value[strspn(value, ",")] || complain("--comm needs a task's name");
	case OPTION_TS2SECS:
		return parse_clock_rate(value, arguments->files.count ? &vec_last(arguments->files)->clock_rate
								      : &arguments->trace.open.clock_rate);
	default:
		return true;
	}
}

static bool is_plain_text(const struct arguments *arguments)
{
	return arguments->format == FORMAT_TEXT && !arguments->fields && !arguments->counts;
}

static bool check_listing(const struct arguments *arguments)
{
	SCOPED(text) option = { 0 };

	option_spell(option_with_id(arguments->listing_option), &option);
	if (!is_plain_text(arguments) || arguments->follows)
		return complain("%s prints a plain list, and takes no --format, --fields, --count or --follow",
				text_terminated(&option));
	/* This is only a warning, as trace-cmd accepts it. */
	if (arguments->listing != LIST_FILTERS && !select_is_empty(arguments))
		warn_user("%s is of the whole recording, whatever is selected", text_terminated(&option));
	return true;
}

/* A bare number would be taken as seconds, which is seldom meant beside a graph's microseconds. */
static bool parse_least_duration(const char *typed, int64_t *duration)
{
	struct error err = { 0 };

	if (!duration_parse(slice_of(typed), false, duration, &err))
		return complain_about_input("--least", typed, &err);
	return !*duration || isalpha((unsigned char)typed[strlen(typed) - 1]) ||
	       complain("--least: \"%s\" needs a unit, as in 10us", typed);
}

static bool check_graph(struct arguments *arguments)
{
	if (!arguments->shows_graph)
		return (!arguments->depth && !arguments->least) || complain("--depth and --least go with --graph");
	if (!is_plain_text(arguments))
		return complain("--graph prints text; for records of calls, use trnav calls or trnav spans function");
	if (arguments->is_latency_layout || arguments->shows_time_difference || arguments->is_brief ||
	    arguments->shows_wakeups || arguments->shows_page_starts)
		return complain("--graph has its own lines, and takes no -l, -w, --brief, --boundary or --ts-diff");
	return !arguments->least || parse_least_duration(arguments->least, &arguments->least_duration);
}

bool report_options_finish(struct arguments *arguments)
{
	bool has_filter = arguments->filters.count || arguments->pid_lists.count || arguments->comm_lists.count;

	/* As in trace-cmd, -T is ignored if there is no filter. */
	if (arguments->listing == LIST_FILTERS && !has_filter)
		arguments->listing = LIST_NOTHING;
	if (arguments->listing && !check_listing(arguments))
		return false;
	if ((arguments->shows_wakeups || arguments->shows_page_starts) && !is_plain_text(arguments))
		return complain("-w and --boundary apply only to the usual text lines");
	if (arguments->follows && (arguments->shows_wakeups || arguments->checks_times || arguments->shows_graph))
		return complain("--follow prints events as they come, so it takes no -w, --ts-check or --graph");
	return check_graph(arguments);
}

/* Returns why the options cannot apply to the source, or NULL if they can. */
static const char *find_misfit(const struct arguments *arguments, const struct source *source)
{
	const struct reader_ops *reader = source->reader;
	bool is_scaled = source->options.clock_rate;

	if (is_scaled && (!reader->dat || source->folder))
		return "--ts2secs converts only the clock of a trace.dat";
	if (is_scaled && source->cut_record.len && (arguments->shows_wakeups || arguments->shows_graph))
		return "it is a cut, whose record of what is missing --ts2secs cannot convert for -w or --graph";
	if (arguments->shows_page_starts && !reader->dat)
		return "it has no ring-buffer pages for --boundary to show";
	if (arguments->checks_times && (reader->scan || reader->is_text))
		return "its events are sorted as they are read, so --ts-check could find nothing";
	return NULL;
}

bool report_options_fit(const struct arguments *arguments, struct trace *trace)
{
	struct event_range everything = event_range_whole(trace, NULL);

	vec_each(source, trace->recording->sources) {
		const char *misfit = find_misfit(arguments, *source);

		if (misfit)
			return complain("%s: %s", (*source)->path, misfit);
	}
	if (arguments->shows_wakeups && trace_is_in_ticks(trace))
		return complain("-w shows microseconds, and this clock counts ticks; give its rate with --ts2secs");
	if (arguments->shows_graph && !range_has_graph(&everything))
		return complain("%s: it has no function graph; record one with trace-cmd record -p function_graph",
				trace->recording->name);
	return true;
}
