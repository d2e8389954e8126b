/* The command line, parsed but not yet applied to a recording. */
#pragma once

#include "cli/options.h"
#include "export/export.h"
#include "model/plot/levels.h"
#include "model/spans/latencies.h"
#include "model/task_choice.h"
#include "report/rows.h"

struct filter_argument {
	const char *text;
	bool is_excluding;
};

/* What `report` prints in place of the events. Of several the last here is taken, as trace-cmd does. */
enum listing_kind {
	LIST_NOTHING,
	LIST_FILTERS,
	LIST_STATISTICS,
	LIST_UNAME,
	LIST_CPUS,
	LIST_EVENT_NAMES,
	LIST_PRINTK_FORMATS,
	LIST_SYMBOLS,
	LIST_FAULTY_FORMATS,
	LIST_FORMATS,
	LIST_BYTE_ORDER,
};

struct arguments {
	enum command command;
	VEC(struct source_request) files;
	struct trace_options trace;

	VEC(struct filter_argument) filters;
	bool is_excluding; /* -v has been seen, so the next -F excludes */
	VEC(const char *) cpu_lists;
	VEC(const char *) pid_lists, comm_lists;
	const char *since, *until;
	bool hides_hard_interrupts, hides_soft_interrupts;

	enum row_format format;
	const char *fields;
	VEC(const char *) raw_events;
	bool is_brief;
	bool counts, has_nanoseconds, is_latency_layout, is_all_raw, shows_time_difference, aligns_times;
	bool shows_wakeups, shows_page_starts, checks_times, shows_graph, is_quiet;
	int64_t least_duration; /* @least, as --graph reads it */
	enum listing_kind listing;
	int listing_option;	    /* the id of the option that asked for it */
	const char *format_pattern; /* NULL for all formats */
	bool lists_first_times, lists_last_times;
	const char *at;
	uint64_t every; /* 0 if it was not given */
	const char *by, *of, *sort, *least;
	uint64_t top, depth; /* 0 if they were not given */
	bool is_reversed, is_bottom_up, shows_tasks;
	enum weighing weighing;
	const struct span_kind *span_kind; /* NULL for a join */
	const char *begin, *end, *keys, *name;
	struct task_choice tasks; /* from --task and --real-time */
	bool shows_histogram;
	enum level level;
	bool shows_steps, shows_heat;
	uint64_t columns, rows; /* 0 if they were not given */
	const char *before, *after;
	VEC(const char *) conditions;
	struct export_options export;
	const char *output;
	bool omits_notes;
	bool follows;
	bool has_stop_on; /* known from the start, as --task may come before it */
	const char *stop_on;
	bool is_ascii, shows_all;
	struct text kallsyms;
	bool wants_help, wants_version;
};

/* Returns false after printing a message. */
bool arguments_parse(struct arguments *arguments, int argc, char **argv);
void arguments_free(struct arguments *arguments);
