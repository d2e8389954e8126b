#include "cli/options.h"

#include "cli/commands/commands.h"
#include "model/spans/span_kinds.h"

enum { SYNOPSIS_WIDTH = 30, OPTION_WIDTH = 19 };

enum {
	ANALYSING = COMMAND_STATS | COMMAND_CALLS | COMMAND_SPANS | COMMAND_DIAGNOSE | COMMAND_TASKS,
	SELECTING = COMMAND_BROWSE | COMMAND_REPORT | COMMAND_EXPORT | ANALYSING,
	EVERY_COMMAND = SELECTING | COMMAND_DUMP | COMMAND_CHECK | COMMAND_STATE | COMMAND_INDEX | COMMAND_WHY
};

const struct option_spec option_specs[] = {
	{ .id = 'i',
	  .value = "FILE",
	  .commands = EVERY_COMMAND,
	  .help = "a recording, as an option",
	  .heading = "Everywhere" },
	{ .id = OPTION_THREADS,
	  .name = "threads",
	  .value = "N",
	  .commands = EVERY_COMMAND,
	  .help = "work on N threads; the default is one for each CPU" },
	{ .id = OPTION_TS_OFFSET,
	  .name = "ts-offset",
	  .value = "NS",
	  .commands = EVERY_COMMAND,
	  .help = "add this to the times of the FILE before it, or else of all" },
	{ .id = OPTION_RAW_TS, .name = "raw-ts", .commands = EVERY_COMMAND, .help = "apply no correction to times" },
	{ .id = OPTION_NODATE,
	  .name = "nodate",
	  .commands = EVERY_COMMAND,
	  .help = "ignore the date of `trace-cmd record --date`" },
	{ .id = OPTION_KALLSYMS,
	  .name = "kallsyms",
	  .value = "FILE",
	  .commands = EVERY_COMMAND,
	  .help = "the kernel's symbols, for a perf.data or CTF" },
	{ .id = OPTION_SYMFS,
	  .name = "symfs",
	  .value = "DIR",
	  .commands = EVERY_COMMAND,
	  .help = "where its programs and libraries are, instead of /" },
	{ .id = 'h', .name = "help", .value = NULL, .commands = EVERY_COMMAND, .help = "show this text" },
	{ .id = OPTION_VERSION, .name = "version", .commands = EVERY_COMMAND, .help = "show the version" },
	{ .id = 'F',
	  .value = "FILTER",
	  .commands = SELECTING,
	  .help = "only events that match; with several, any may",
	  .heading = "Selecting events" },
	{ .id = 'v', .commands = SELECTING, .help = "the -F filters after this one exclude events" },
	{ .id = OPTION_CPU,
	  .name = "cpu",
	  .value = "LIST",
	  .commands = SELECTING,
	  .help = "only these CPUs, as in 0,2-4" },
	{ .id = OPTION_SINCE,
	  .name = "since",
	  .value = "TIME",
	  .commands = SELECTING | COMMAND_WHY,
	  .help = "from this time on: 13.962144443, or +20ms from the start" },
	{ .id = OPTION_UNTIL,
	  .name = "until",
	  .value = "TIME",
	  .commands = SELECTING | COMMAND_WHY,
	  .help = "up to and including this time" },
	{ .id = 'I', .commands = SELECTING, .help = "leave out events in hard interrupts" },
	{ .id = 'S', .commands = SELECTING, .help = "leave out events in soft interrupts" },
	{ .id = OPTION_ALL,
	  .name = "all",
	  .commands = SELECTING | COMMAND_DUMP,
	  .help = "add perf's side band; to a dump, the formats and symbols" },
	{ .id = OPTION_ASCII,
	  .name = "ascii",
	  .commands = COMMAND_BROWSE,
	  .help = "draw with ASCII only",
	  .heading = "Browsing" },
	{ .id = OPTION_FORMAT,
	  .name = "format",
	  .value = "NAME",
	  .commands = COMMAND_REPORT | COMMAND_DUMP | COMMAND_CHECK | COMMAND_STATE | COMMAND_EXPORT | ANALYSING |
		      COMMAND_WHY,
	  .help = "text, jsonl or csv, for other commands too; or xml, for state",
	  .heading = "Reporting" },
	{ .id = OPTION_FIELDS,
	  .name = "fields",
	  .value = "LIST",
	  .commands = COMMAND_REPORT,
	  .help = "only these columns and fields, as in ts,comm,next_pid" },
	{ .id = OPTION_BRIEF,
	  .name = "brief",
	  .commands = COMMAND_REPORT,
	  .help = "each event's short text, as the browser lists it" },
	{ .id = OPTION_COUNT, .name = "count", .commands = COMMAND_REPORT, .help = "print only the number of events" },
	{ .id = 't', .name = NULL, .value = NULL, .commands = COMMAND_REPORT, .help = "times to the nanosecond" },
	{ .id = 'l', .commands = COMMAND_REPORT, .help = "the narrower layout of the latency tracers" },
	{ .id = 'R', .commands = COMMAND_REPORT, .help = "fields instead of each event's own text" },
	{ .id = 'r', .value = "EVENTS", .commands = COMMAND_REPORT, .help = "the same, for these events only" },
	{ .id = 'N', .commands = COMMAND_REPORT, .help = "no plugins, which is always so" },
	{ .id = 'E', .commands = COMMAND_REPORT, .help = "list the events that the file has formats for" },
	{ .id = OPTION_TS_DIFF,
	  .name = "ts-diff",
	  .commands = COMMAND_REPORT,
	  .help = "show the time since the event before" },
	{ .id = OPTION_ALIGN_TS,
	  .name = "align-ts",
	  .commands = COMMAND_REPORT,
	  .help = "count time from the first event" },
	{ .id = 'o',
	  .value = "OUT",
	  .commands = COMMAND_EXPORT,
	  .help = "the file or directory to make; - prints a text format",
	  .heading = "Exporting, with --format " EXPORT_FORMAT_CHOICES },
	{ .id = OPTION_FORCE, .name = "force", .commands = COMMAND_EXPORT, .help = "replace OUT if it exists" },
	{ .id = OPTION_COMPRESSION,
	  .name = "compression",
	  .value = "A",
	  .commands = COMMAND_EXPORT,
	  .help = "dat: none, zlib, zstd, or any, which is the default" },
	{ .id = OPTION_FILE_VERSION,
	  .name = "file-version",
	  .value = "N",
	  .commands = COMMAND_EXPORT,
	  .help = "dat: 6, or 7, which is the default" },
	{ .id = OPTION_NAMES,
	  .name = "names",
	  .value = "lttng",
	  .commands = COMMAND_EXPORT,
	  .help = "ctf: LTTng's names for events and fields" },
	{ .id = OPTION_TOD,
	  .name = "tod",
	  .commands = COMMAND_EXPORT,
	  .help = "ctf: the time of day, from a perf.data that tells it" },
	{ .id = OPTION_NO_NOTES,
	  .name = "no-notes",
	  .commands = COMMAND_EXPORT,
	  .help = "leave out the notes on its events" },
	{ .id = OPTION_AT,
	  .name = "at",
	  .value = "TIME",
	  .commands = COMMAND_STATE | COMMAND_WHY,
	  .help = "just after the events of this time, for why too",
	  .heading = "The state" },
	{ .id = OPTION_EVERY,
	  .name = "every",
	  .value = "N",
	  .commands = COMMAND_STATE,
	  .help = "after every N events" },
	{ .id = OPTION_BY,
	  .name = "by",
	  .value = "KEYS",
	  .commands = COMMAND_STATS | COMMAND_SPANS,
	  .help = "group by columns, fields or expressions, as in comm,call_site",
	  .heading = "Statistics" },
	{ .id = OPTION_OF,
	  .name = "of",
	  .value = "EXPR",
	  .commands = COMMAND_STATS,
	  .help = "add this number's sum, extremes, mean and percentiles" },
	{ .id = OPTION_SORT,
	  .name = "sort",
	  .value = "COLUMN",
	  .commands = COMMAND_STATS | COMMAND_TASKS,
	  .help = "a key, count, sum, min, mean, p50, p90, p99 or max; for tasks, any column" },
	{ .id = OPTION_REVERSE,
	  .name = "reverse",
	  .commands = COMMAND_STATS | COMMAND_TASKS,
	  .help = "turn the order round" },
	{ .id = OPTION_TOP,
	  .name = "top",
	  .value = "N",
	  .commands = COMMAND_STATS | COMMAND_SPANS | COMMAND_DIAGNOSE | COMMAND_TASKS,
	  .help = "only the first N" },
	{ .id = OPTION_HISTOGRAM,
	  .name = "histogram",
	  .commands = COMMAND_SPANS,
	  .help = "how many spans are of each length",
	  .heading = "Spans, with --top N for the longest, or --by name, task, cpu or a field" },
	{ .id = OPTION_NAME,
	  .name = "name",
	  .value = "NAME",
	  .commands = COMMAND_SPANS,
	  .help = "only the spans of this name" },
	{ .id = OPTION_TASK,
	  .name = "task",
	  .value = "TASK",
	  .commands = COMMAND_SPANS | COMMAND_WHY | COMMAND_DIAGNOSE | COMMAND_TASKS,
	  .help = "only this id's or name's; for why, diagnose and tasks too" },
	{ .id = OPTION_REAL_TIME,
	  .name = "real-time",
	  .commands = COMMAND_SPANS | COMMAND_DIAGNOSE | COMMAND_TASKS,
	  .help = "only real-time tasks'; for diagnose and tasks too" },
	{ .id = OPTION_BEGIN,
	  .name = "begin",
	  .value = "FILTER",
	  .commands = COMMAND_SPANS,
	  .help = "instead of a KIND: the events that begin a span" },
	{ .id = OPTION_END,
	  .name = "end",
	  .value = "FILTER",
	  .commands = COMMAND_SPANS,
	  .help = "the events that end one" },
	{ .id = OPTION_KEY,
	  .name = "key",
	  .value = "FIELDS",
	  .commands = COMMAND_SPANS,
	  .help = "what the two must share, as in dev,sector or pid=next_pid" },
	{ .id = OPTION_BOTTOM_UP,
	  .name = "bottom-up",
	  .commands = COMMAND_CALLS,
	  .help = "each function by its own weight, and under it its callers",
	  .heading = "Calls" },
	{ .id = OPTION_TASKS,
	  .name = "tasks",
	  .commands = COMMAND_CALLS,
	  .help = "keep tasks of different names apart" },
	{ .id = OPTION_DEPTH, .name = "depth", .value = "N", .commands = COMMAND_CALLS, .help = "only N levels" },
	{ .id = OPTION_LEAST,
	  .name = "least",
	  .value = "PERCENT",
	  .commands = COMMAND_CALLS,
	  .help = "leave out lighter branches; for text, 0.5 by default" },
	{ 0 },
};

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
			 "KIND is ");
	span_kinds_list(out);
	text_string(out, ".\n");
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
