#include "cli/arguments.h"

#include <getopt.h>
#include <unistd.h>

#include "base/nearest.h"
#include "cli/messages.h"

enum { MOST_THREADS = 1024 };

enum long_option {
	OPTION_CPU = 256,
	OPTION_SINCE,
	OPTION_UNTIL,
	OPTION_THREADS,
	OPTION_FORMAT,
	OPTION_FIELDS,
	OPTION_COUNT,
	OPTION_TS_DIFF,
	OPTION_TS_OFFSET,
	OPTION_ALIGN_TS,
	OPTION_RAW_TS,
	OPTION_NODATE,
	OPTION_ASCII,
	OPTION_ALL,
	OPTION_KALLSYMS,
	OPTION_SYMFS,
	OPTION_FORCE,
	OPTION_COMPRESSION,
	OPTION_FILE_VERSION,
	OPTION_NAMES,
	OPTION_TOD,
	OPTION_AT,
	OPTION_EVERY,
	OPTION_BY,
	OPTION_OF,
	OPTION_SORT,
	OPTION_REVERSE,
	OPTION_TOP,
	OPTION_BOTTOM_UP,
	OPTION_TASKS,
	OPTION_DEPTH,
	OPTION_LEAST,
	OPTION_HISTOGRAM,
	OPTION_NAME,
	OPTION_TASK,
	OPTION_BEGIN,
	OPTION_END,
	OPTION_KEY,
};

enum {
	ANALYSING = COMMAND_STATS | COMMAND_CALLS | COMMAND_SPANS,
	SELECTING = COMMAND_BROWSE | COMMAND_REPORT | COMMAND_EXPORT | ANALYSING,
	EVERY_COMMAND = SELECTING | COMMAND_DUMP | COMMAND_CHECK | COMMAND_STATE | COMMAND_INDEX | COMMAND_WHY
};

static const struct option_spec {
	int id;
	const char *name;  /* NULL for a letter alone */
	const char *value; /* NULL if it takes none */
	unsigned commands;
	const char *help, *heading;
} specs[] = {
	{ 'i', NULL, "FILE", EVERY_COMMAND, "a recording, as an option", "Everywhere" },
	{ OPTION_THREADS, "threads", "N", EVERY_COMMAND, "work on N threads; the default is one for each CPU" },
	{ OPTION_TS_OFFSET, "ts-offset", "NS", EVERY_COMMAND,
	  "add this to the times of the FILE before it, or else of all" },
	{ OPTION_RAW_TS, "raw-ts", NULL, EVERY_COMMAND, "apply no correction to times" },
	{ OPTION_NODATE, "nodate", NULL, EVERY_COMMAND, "ignore the date of `trace-cmd record --date`" },
	{ OPTION_KALLSYMS, "kallsyms", "FILE", EVERY_COMMAND, "the kernel's symbols, for a perf.data" },
	{ OPTION_SYMFS, "symfs", "DIR", EVERY_COMMAND, "where its programs and libraries are, instead of /" },
	{ 'h', "help", NULL, EVERY_COMMAND, "show this text" },
	{ 'F', NULL, "FILTER", SELECTING, "only events that match; with several, any may", "Selecting events" },
	{ 'v', NULL, NULL, SELECTING, "the -F filters after this one exclude events" },
	{ OPTION_CPU, "cpu", "LIST", SELECTING, "only these CPUs, as in 0,2-4" },
	{ OPTION_SINCE, "since", "TIME", SELECTING, "from this time on: 13.962144443, or +20ms from the start" },
	{ OPTION_UNTIL, "until", "TIME", SELECTING, "up to and including this time" },
	{ 'I', NULL, NULL, SELECTING, "leave out events in hard interrupts" },
	{ 'S', NULL, NULL, SELECTING, "leave out events in soft interrupts" },
	{ OPTION_ALL, "all", NULL, SELECTING | COMMAND_DUMP,
	  "add perf's side band; to a dump, the formats and symbols" },
	{ OPTION_ASCII, "ascii", NULL, COMMAND_BROWSE, "draw with ASCII only", "Browsing" },
	{ OPTION_FORMAT, "format", "NAME",
	  COMMAND_REPORT | COMMAND_DUMP | COMMAND_CHECK | COMMAND_STATE | COMMAND_EXPORT | ANALYSING | COMMAND_WHY,
	  "text, jsonl or csv, for other commands too; or xml, for state", "Reporting" },
	{ OPTION_FIELDS, "fields", "LIST", COMMAND_REPORT, "only these columns and fields, as in ts,comm,next_pid" },
	{ OPTION_COUNT, "count", NULL, COMMAND_REPORT, "print only the number of events" },
	{ 't', NULL, NULL, COMMAND_REPORT, "times to the nanosecond" },
	{ 'l', NULL, NULL, COMMAND_REPORT, "the narrower layout of the latency tracers" },
	{ 'R', NULL, NULL, COMMAND_REPORT, "fields instead of each event's own text" },
	{ 'r', NULL, "EVENTS", COMMAND_REPORT, "the same, for these events only" },
	{ 'N', NULL, NULL, COMMAND_REPORT, "no plugins, which is always so" },
	{ 'E', NULL, NULL, COMMAND_REPORT, "list the events that the file has formats for" },
	{ OPTION_TS_DIFF, "ts-diff", NULL, COMMAND_REPORT, "show the time since the event before" },
	{ OPTION_ALIGN_TS, "align-ts", NULL, COMMAND_REPORT, "count time from the first event" },
	{ 'o', NULL, "OUT", COMMAND_EXPORT, "the file or directory to make; - prints a text format",
	  "Exporting, with --format dat, ctf, ftrace or folded" },
	{ OPTION_FORCE, "force", NULL, COMMAND_EXPORT, "replace OUT if it exists" },
	{ OPTION_COMPRESSION, "compression", "A", COMMAND_EXPORT,
	  "dat: none, zlib, zstd, or any, which is the default" },
	{ OPTION_FILE_VERSION, "file-version", "N", COMMAND_EXPORT, "dat: 6, or 7, which is the default" },
	{ OPTION_NAMES, "names", "lttng", COMMAND_EXPORT, "ctf: LTTng's names for events and fields" },
	{ OPTION_TOD, "tod", NULL, COMMAND_EXPORT, "ctf: the time of day, from a perf.data that tells it" },
	{ OPTION_AT, "at", "TIME", COMMAND_STATE | COMMAND_WHY, "just after the events of this time, for why too",
	  "The state" },
	{ OPTION_EVERY, "every", "N", COMMAND_STATE, "after every N events" },
	{ OPTION_BY, "by", "KEYS", COMMAND_STATS | COMMAND_SPANS,
	  "group by columns, fields or expressions, as in comm,call_site", "Statistics" },
	{ OPTION_OF, "of", "EXPR", COMMAND_STATS, "add this number's sum, extremes, mean and percentiles" },
	{ OPTION_SORT, "sort", "COLUMN", COMMAND_STATS, "a key, or count, sum, min, mean, p50, p90, p99 or max" },
	{ OPTION_REVERSE, "reverse", NULL, COMMAND_STATS, "turn the order round" },
	{ OPTION_TOP, "top", "N", COMMAND_STATS | COMMAND_SPANS, "only the first N" },
	{ OPTION_HISTOGRAM, "histogram", NULL, COMMAND_SPANS, "how many spans are of each length",
	  "Spans, with --top N for the longest, or --by name, task or cpu" },
	{ OPTION_NAME, "name", "NAME", COMMAND_SPANS, "only the spans of this name" },
	{ OPTION_TASK, "task", "TID", COMMAND_SPANS | COMMAND_WHY, "only those of this task; for why, whose wait" },
	{ OPTION_BEGIN, "begin", "FILTER", COMMAND_SPANS, "instead of a KIND: the events that begin a span" },
	{ OPTION_END, "end", "FILTER", COMMAND_SPANS, "the events that end one" },
	{ OPTION_KEY, "key", "FIELDS", COMMAND_SPANS, "what the two must share, as in dev,sector or pid=next_pid" },
	{ OPTION_BOTTOM_UP, "bottom-up", NULL, COMMAND_CALLS,
	  "each function by its own weight, and under it its callers", "Calls" },
	{ OPTION_TASKS, "tasks", NULL, COMMAND_CALLS, "keep tasks of different names apart" },
	{ OPTION_DEPTH, "depth", "N", COMMAND_CALLS, "only N levels" },
	{ OPTION_LEAST, "least", "PERCENT", COMMAND_CALLS, "leave out lighter branches; for text, 0.5 by default" },
};

static const struct {
	const char *name;
	enum command command;
} commands[] = { { "report", COMMAND_REPORT }, { "dump", COMMAND_DUMP },   { "check", COMMAND_CHECK },
		 { "export", COMMAND_EXPORT }, { "stats", COMMAND_STATS }, { "calls", COMMAND_CALLS },
		 { "spans", COMMAND_SPANS },   { "why", COMMAND_WHY },	   { "state", COMMAND_STATE },
		 { "index", COMMAND_INDEX } };

static void spell(const struct option_spec *spec, struct text *out)
{
	if (spec->name)
		text_printf(out, "--%s", spec->name);
	else
		text_printf(out, "-%c", spec->id);
}

void arguments_usage(struct text *out)
{
	text_string(out, "usage: trnav [OPTION...] [FILE...]         browse kernel traces; in a pipe, report\n"
			 "       trnav report [OPTION...] [FILE...]  print their events\n"
			 "       trnav dump [FILE...]                print their headers, options and buffers\n"
			 "       trnav check [FILE...]               say whether each is whole\n"
			 "       trnav export -o OUT [OPTION...]     cut or convert them, by --format\n"
			 "       trnav stats [OPTION...] [FILE...]   count events, and sum up a field, by any keys\n"
			 "       trnav calls [OPTION...] [FILE...]   merge function graphs and stacks into a tree\n"
			 "       trnav spans KIND [OPTION...]        rank latencies: wakeup, syscall, irq, work,\n"
			 "                                           block, function or marker\n"
			 "       trnav why --task TID --at TIME      explain the wait that a task is in\n"
			 "       trnav state --at TIME [FILE...]     print who runs, who waits, and inside what\n"
			 "       trnav index [FILE...]               save FILE.trnav, to open it sooner next time\n"
			 "\nFILE is a trace.dat or a perf.data, and - is standard input. The default is\n"
			 "./trace.dat, else ./perf.data. Several are merged by time.\n");
	for (const struct option_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++) {
		if (spec->heading)
			text_printf(out, "\n%s:\n", spec->heading);
		size_t start = out->len;

		text_string(out, "  ");
		spell(spec, out);
		text_printf(out, " %s", spec->value ? spec->value : "");
		text_printf(out, "%*s%s\n", 19 - (int)(out->len - start), "", spec->help);
	}
	text_string(out, "\nExit status: 0 done, 1 cannot read or write, 2 bad usage or filter, 3 damaged input.\n");
}

static bool parse_format(const char *name, bool may_be_xml, enum row_format *format)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text", [FORMAT_JSONL] = "jsonl", [FORMAT_CSV] = "csv", [FORMAT_XML] = "xml"
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcmp(name, names[i]) == 0 && (i != FORMAT_XML || may_be_xml)) {
			*format = (enum row_format)i;
			return true;
		}
	}
	return complain("--format: \"%s\" is not text, %s", name, may_be_xml ? "jsonl, csv or xml" : "jsonl or csv");
}

static bool parse_threads(const char *text, unsigned *threads)
{
	struct span rest = span_of(text);
	uint64_t count;

	if (!span_eat_number(&rest, 10, &count) || rest.len || !count || count > MOST_THREADS)
		return complain("--threads: \"%s\" is not a number from 1 to %d", text, MOST_THREADS);
	*threads = (unsigned)count;
	return true;
}

static bool parse_count(const char *option, const char *text, const char *things, uint64_t *count)
{
	struct span rest = span_of(text);

	return (span_eat_number(&rest, 10, count) && !rest.len && *count) ||
	       complain("%s: \"%s\" is not a number of %s, from 1 up", option, text, things);
}

static bool parse_task(const char *text, int32_t *task)
{
	struct span rest = span_of(text);
	uint64_t number;

	if (!span_eat_number(&rest, 10, &number) || rest.len || number > INT32_MAX)
		return complain("--task: \"%s\" is not a thread id", text);
	*task = (int32_t)number;
	return true;
}

static bool parse_offset(const char *text, int64_t *offset)
{
	struct span rest = span_of(text);
	bool is_negative = span_eat(&rest, "-");
	uint64_t magnitude;

	span_eat(&rest, "+");
	if (!span_eat_number(&rest, 10, &magnitude) || rest.len || magnitude > INT64_MAX)
		return complain("--ts-offset: \"%s\" is not a whole number", text);
	*offset = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
	return true;
}

static bool *switch_for(struct arguments *arguments, int id)
{
	switch (id) {
	case 'h':
		return &arguments->wants_help;
	case 'v':
		return &arguments->is_excluding;
	case 'I':
		return &arguments->hides_hard_interrupts;
	case 'S':
		return &arguments->hides_soft_interrupts;
	case 't':
		return &arguments->has_nanoseconds;
	case 'l':
		return &arguments->is_latency_layout;
	case 'R':
		return &arguments->is_all_raw;
	case 'E':
		return &arguments->lists_events;
	case OPTION_COUNT:
		return &arguments->counts;
	case OPTION_TS_DIFF:
		return &arguments->shows_time_difference;
	case OPTION_ALIGN_TS:
		return &arguments->aligns_times;
	case OPTION_RAW_TS:
		return &arguments->trace.open.raw_times;
	case OPTION_NODATE:
		return &arguments->trace.open.ignore_date;
	case OPTION_REVERSE:
		return &arguments->is_reversed;
	case OPTION_BOTTOM_UP:
		return &arguments->is_bottom_up;
	case OPTION_TASKS:
		return &arguments->shows_tasks;
	case OPTION_HISTOGRAM:
		return &arguments->shows_histogram;
	case OPTION_TASK:
		return &arguments->has_task;
	case OPTION_ASCII:
		return &arguments->is_ascii;
	case OPTION_FORCE:
		return &arguments->export.may_replace;
	case OPTION_TOD:
		return &arguments->export.uses_time_of_day;
	case OPTION_ALL:
		return &arguments->shows_all;
	default:
		return NULL;
	}
}

static bool choose(bool (*chooser)(struct export_options *, const char *, struct error *), struct arguments *arguments,
		   const char *option, const char *word)
{
	struct error err = { 0 };

	return chooser(&arguments->export, word, &err) || complain("%s: %s", option, err.text);
}

static bool apply(struct arguments *arguments, int id, const char *value)
{
	bool *flag = switch_for(arguments, id);

	if (flag)
		*flag = true;
	switch (id) {
	case 'i':
		vec_push(arguments->files, (struct source_request){ value });
		return true;
	case 'F':
		vec_push(arguments->filters, (struct filter_argument){ value, arguments->is_excluding });
		return true;
	case 'r':
		vec_push(arguments->raw_events, value);
		return true;
	case OPTION_CPU:
		vec_push(arguments->cpu_lists, value);
		return true;
	case OPTION_SINCE:
		arguments->since = value;
		return true;
	case OPTION_UNTIL:
		arguments->until = value;
		return true;
	case OPTION_FIELDS:
		arguments->fields = value;
		return true;
	case OPTION_COMPRESSION:
		return choose(export_choose_compression, arguments, "--compression", value);
	case OPTION_FILE_VERSION:
		return choose(export_choose_file_version, arguments, "--file-version", value);
	case OPTION_NAMES:
		return choose(export_choose_names, arguments, "--names", value);
	case 'o':
		arguments->output = value;
		return true;
	case OPTION_FORMAT:
		if (arguments->command == COMMAND_EXPORT)
			return choose(export_choose_format, arguments, "--format", value);
		return parse_format(value, arguments->command == COMMAND_STATE, &arguments->format);
	case OPTION_AT:
		arguments->at = value;
		return true;
	case OPTION_EVERY:
		return parse_count("--every", value, "events", &arguments->every);
	case OPTION_TOP:
		return parse_count("--top", value, "rows", &arguments->top);
	case OPTION_DEPTH:
		return parse_count("--depth", value, "levels", &arguments->depth);
	case OPTION_BY:
		arguments->by = value;
		return true;
	case OPTION_OF:
		arguments->of = value;
		return true;
	case OPTION_SORT:
		arguments->sort = value;
		return true;
	case OPTION_LEAST:
		arguments->least_percent = value;
		return true;
	case OPTION_TASK:
		return parse_task(value, &arguments->task);
	case OPTION_NAME:
		arguments->name = value;
		return true;
	case OPTION_BEGIN:
		arguments->begin = value;
		return true;
	case OPTION_END:
		arguments->end = value;
		return true;
	case OPTION_KEY:
		arguments->keys = value;
		return true;
	case OPTION_THREADS:
		return parse_threads(value, &arguments->trace.threads);
	case OPTION_TS_OFFSET:
		return parse_offset(value, arguments->files.count ? &vec_last(arguments->files)->time_offset
								  : &arguments->trace.open.time_offset);
	case OPTION_KALLSYMS:
		arguments->trace.open.kallsyms_path = value;
		return true;
	case OPTION_SYMFS:
		arguments->trace.open.symfs = value;
		return true;
	default:
		return true;
	}
}

/* The name in "--name" or "--name=value"; empty for any other word. */
static struct span long_name(const char *word)
{
	struct span given = span_of(word);

	return span_eat(&given, "--") ? span_cut(&given, '=') : span_of("");
}

static bool refuse(const char *word)
{
	struct nearest nearest = { long_name(word) };

	if (strncmp(word, "--", 2) != 0)
		return complain("option -%c is not supported; see trnav --help", optopt);
	for (size_t i = 0; i < COUNT_OF(specs); i++)
		if (specs[i].name)
			nearest_offer(&nearest, span_of(specs[i].name));
	if (nearest.best.len && span_equal(nearest.best, nearest.wanted))
		return complain("option --%.*s takes no value", SPAN_ARGS(nearest.wanted));
	if (nearest.best.len)
		return complain("option --%.*s is not supported; did you mean --%.*s?", SPAN_ARGS(nearest.wanted),
				SPAN_ARGS(nearest.best));
	return complain("option --%.*s is not supported; see trnav --help", SPAN_ARGS(nearest.wanted));
}

static bool take_option(struct arguments *arguments, int id, const char *word, bool may_report)
{
	const struct option_spec *spec = specs;
	SCOPED(text) spelling = { 0 };

	if (id == 1)
		return apply(arguments, 'i', optarg);
	if (id == '?')
		return refuse(word);
	while (spec->id != (id == ':' ? optopt : id))
		spec++;
	/* getopt takes any prefix, by which --raw would quietly mean --raw-ts. */
	if (long_name(word).len && !span_is(long_name(word), spec->name))
		return refuse(word);
	spell(spec, &spelling);
	if (id == ':')
		return complain("option %s needs a value: %s", text_terminated(&spelling), spec->value);
	if (!(spec->commands & (arguments->command | (may_report ? COMMAND_REPORT : 0))))
		return complain("option %s does not apply to %s", text_terminated(&spelling),
				arguments->command == COMMAND_BROWSE ? "browsing; try trnav report" : "this command");
	return apply(arguments, id, optarg);
}

/* A word that is no file, but is nearly or wholly a command's name. */
static bool check_not_command(const char *path)
{
	struct nearest nearest = { span_of(path) };

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		nearest_offer(&nearest, span_of(commands[i].name));
	if (!nearest.best.len || access(path, F_OK) == 0)
		return true;
	if (span_equal(nearest.best, nearest.wanted))
		return complain("the command comes first, as in: trnav %s [OPTION...] [FILE]", path);
	return complain("no file or command \"%s\"; did you mean %.*s?", path, SPAN_ARGS(nearest.best));
}

/* The first of the words that names a kind is no file. */
static bool take_span_kind(struct arguments *arguments)
{
	struct source_request *files = arguments->files.at;
	bool is_join = arguments->begin || arguments->end || arguments->keys;

	for (size_t i = 0; i < arguments->files.count; i++) {
		for (arguments->span_kind = 0; arguments->span_kind < SPAN_CUSTOM; arguments->span_kind++) {
			if (strcmp(files[i].path, span_kinds[arguments->span_kind].name) != 0)
				continue;
			memmove(&files[i], &files[i + 1], (--arguments->files.count - i) * sizeof(*files));
			return !is_join || complain("spans takes either a KIND or --begin and --end");
		}
	}
	arguments->span_kind = SPAN_CUSTOM;
	return (arguments->begin && arguments->end) ||
	       complain("spans needs wakeup, syscall, irq, work, block, function or marker; or --begin and --end");
}

static bool settle_paths(struct arguments *arguments)
{
	size_t standard_inputs = 0;

	if (arguments->command == COMMAND_SPANS && !take_span_kind(arguments))
		return false;
	vec_each(file, arguments->files) {
		if (arguments->command == COMMAND_BROWSE && !check_not_command(file->path))
			return false;
		standard_inputs += strcmp(file->path, "-") == 0;
	}
	if (!arguments->files.count)
		apply(arguments, 'i',
		      access("trace.dat", F_OK) != 0 && access("perf.data", F_OK) == 0 ? "perf.data" : "trace.dat");
	return standard_inputs < 2 || complain("standard input can be read only once");
}

static bool check_export(const struct arguments *arguments)
{
	struct error err = { 0 };

	if (!arguments->output || !arguments->output[0])
		return complain("export needs -o OUT, the name of what it is to make");
	return export_check_options(&arguments->export, strcmp(arguments->output, "-") == 0, &err) ||
	       complain("%s", err.text);
}

static bool check_combination(const struct arguments *arguments)
{
	bool is_plain = arguments->format == FORMAT_TEXT && !arguments->fields;

	if (arguments->command == COMMAND_STATE && !arguments->at == !arguments->every)
		return complain("state takes either --at TIME or --every N");
	if (arguments->command == COMMAND_WHY && !(arguments->at && arguments->task))
		return complain("why takes --task TID, from 1 up, and --at TIME");
	if (arguments->command == COMMAND_EXPORT && !check_export(arguments))
		return false;
	if (arguments->shows_time_difference && !is_plain)
		return complain("--ts-diff applies only to the usual text lines");
	if (arguments->lists_events && (!is_plain || arguments->counts))
		return complain("-E prints a plain list, and takes no --format, --fields or --count");
	/* Only a warning, as trace-cmd accepts it. */
	if (arguments->is_excluding && !(arguments->filters.count && vec_last(arguments->filters)->is_excluding))
		complain("-v has no effect, as no -F comes after it");
	return true;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv)
{
	struct option long_options[COUNT_OF(specs) + 1] = { 0 };
	SCOPED(text) letters = { 0 };
	size_t long_count = 0;

	*arguments = (struct arguments){ .command = COMMAND_BROWSE };
	for (size_t i = 0; i < COUNT_OF(commands) && argc > 1; i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			arguments->command = commands[i].command;
	optind = arguments->command == COMMAND_BROWSE ? 1 : 2;
	bool is_piped = arguments->command == COMMAND_BROWSE && !isatty(STDOUT_FILENO);

	/* "-" keeps files in their place among the options, and ":" leaves the messages to us. */
	text_string(&letters, "-:");
	for (const struct option_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++) {
		if (spec->name)
			long_options[long_count++] =
				(struct option){ spec->name, spec->value ? required_argument : no_argument, NULL,
						 spec->id };
		if (spec->id < OPTION_CPU)
			text_printf(&letters, "%c%s", spec->id, spec->value ? ":" : "");
	}
	for (int id, at = optind; (id = getopt_long(argc, argv, text_terminated(&letters), long_options, NULL)) != -1;
	     at = optind)
		if (!take_option(arguments, id, argv[at], is_piped))
			return false;
	for (; optind < argc; optind++)
		apply(arguments, 'i', argv[optind]);
	if (!arguments->wants_help && !(settle_paths(arguments) && check_combination(arguments)))
		return false;
	if (is_piped)
		arguments->command = COMMAND_REPORT;
	/* A check is of what the file holds now. */
	if (arguments->command == COMMAND_CHECK)
		arguments->trace.open.index_use = INDEX_NEVER;
	arguments->trace.open.shows_side_band = arguments->shows_all && arguments->command != COMMAND_DUMP;
	return true;
}

void arguments_free(struct arguments *arguments)
{
	vec_free(arguments->files);
	text_free(&arguments->kallsyms);
	vec_free(arguments->filters);
	vec_free(arguments->cpu_lists);
	vec_free(arguments->raw_events);
}
