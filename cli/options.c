#include "cli/options.h"

enum { SYNOPSIS_WIDTH = 30, OPTION_WIDTH = 19 };

enum {
	ANALYSING = COMMAND_STATS | COMMAND_CALLS | COMMAND_SPANS,
	SELECTING = COMMAND_BROWSE | COMMAND_REPORT | COMMAND_EXPORT | ANALYSING,
	EVERY_COMMAND = SELECTING | COMMAND_DUMP | COMMAND_CHECK | COMMAND_STATE | COMMAND_INDEX | COMMAND_WHY
};

const struct option_spec option_specs[] = {
	{ 'i', NULL, "FILE", EVERY_COMMAND, "a recording, as an option", "Everywhere" },
	{ OPTION_THREADS, "threads", "N", EVERY_COMMAND, "work on N threads; the default is one for each CPU" },
	{ OPTION_TS_OFFSET, "ts-offset", "NS", EVERY_COMMAND,
	  "add this to the times of the FILE before it, or else of all" },
	{ OPTION_RAW_TS, "raw-ts", NULL, EVERY_COMMAND, "apply no correction to times" },
	{ OPTION_NODATE, "nodate", NULL, EVERY_COMMAND, "ignore the date of `trace-cmd record --date`" },
	{ OPTION_KALLSYMS, "kallsyms", "FILE", EVERY_COMMAND, "the kernel's symbols, for a perf.data or CTF" },
	{ OPTION_SYMFS, "symfs", "DIR", EVERY_COMMAND, "where its programs and libraries are, instead of /" },
	{ 'h', "help", NULL, EVERY_COMMAND, "show this text" },
	{ OPTION_VERSION, "version", NULL, EVERY_COMMAND, "show the version" },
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
	{ 0 },
};

const struct command_spec command_specs[] = {
	{ "report", COMMAND_REPORT, "[OPTION...] [FILE...]", "print their events" },
	{ "dump", COMMAND_DUMP, "[FILE...]", "print headers, options and buffers" },
	{ "check", COMMAND_CHECK, "[FILE...]", "say whether each is whole" },
	{ "export", COMMAND_EXPORT, "-o OUT [OPTION...]", "cut or convert them, by --format" },
	{ "stats", COMMAND_STATS, "[OPTION...] [FILE...]", "count events, and sum up a field" },
	{ "calls", COMMAND_CALLS, "[OPTION...] [FILE...]", "merge function graphs and stacks" },
	{ "spans", COMMAND_SPANS, "KIND [OPTION...]", "rank latencies" },
	{ "why", COMMAND_WHY, "--task TID --at TIME", "explain the wait that a task is in" },
	{ "state", COMMAND_STATE, "--at TIME [FILE...]", "print who runs and who waits" },
	{ "index", COMMAND_INDEX, "[FILE...]", "save FILE.trnav, to open it sooner" },
	{ 0 },
};

enum command command_named(const char *word)
{
	for (const struct command_spec *spec = command_specs; spec->name; spec++)
		if (strcmp(word, spec->name) == 0)
			return spec->command;
	return COMMAND_BROWSE;
}

const struct option_spec *option_with_id(int id)
{
	const struct option_spec *spec = option_specs;

	while (spec->id != id)
		spec++;
	return spec;
}

void option_spell(const struct option_spec *spec, struct text *out)
{
	if (spec->name)
		text_printf(out, "--%s", spec->name);
	else
		text_printf(out, "-%c", spec->id);
}

void options_usage(struct text *out)
{
	text_printf(out, "usage: trnav %-*s%s\n", SYNOPSIS_WIDTH, "[OPTION...] [FILE...]",
		    "browse traces; in a pipe, report");
	for (const struct command_spec *spec = command_specs; spec->name; spec++)
		text_printf(out, "       trnav %s %-*s%s\n", spec->name, SYNOPSIS_WIDTH - 1 - (int)strlen(spec->name),
			    spec->synopsis, spec->help);
	text_string(out, "\nFILE is a trace.dat, a perf.data, a CTF folder or text; - is standard input.\n"
			 "The default is ./trace.dat, else ./perf.data. Several are merged by time.\n"
			 "KIND is wakeup, syscall, irq, work, block, function or marker.\n");
	for (const struct option_spec *spec = option_specs; spec->id; spec++) {
		if (spec->heading)
			text_printf(out, "\n%s:\n", spec->heading);
		size_t start = out->len;

		text_string(out, "  ");
		option_spell(spec, out);
		text_printf(out, " %s", spec->value ? spec->value : "");
		text_printf(out, "%*s%s\n", OPTION_WIDTH - (int)(out->len - start), "", spec->help);
	}
	text_string(out, "\nExit status: 0 done, 1 cannot read or write, 2 bad usage or filter, 3 damaged input.\n");
}
