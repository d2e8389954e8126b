#include "cli/arguments.h"

#include <getopt.h>
#include <strings.h>
#include <unistd.h>

#include "base/text/nearest.h"
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/refusal.h"
#include "cli/report_options.h"

enum { MOST_THREADS = 1024 };

/* getopt_long() returns this for a word that is no option, as the list of options begins with "-". */
enum { GETOPT_OPERAND = 1 };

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
	struct slice rest = slice_of(text);
	uint64_t count;

	if (!slice_eat_number(&rest, 10, &count) || rest.len || !count || count > MOST_THREADS)
		return complain("--threads: \"%s\" is not a number from 1 to %d", text, MOST_THREADS);
	*threads = (unsigned)count;
	return true;
}

static bool parse_count(const char *option, const char *text, const char *things, uint64_t *count)
{
	struct slice rest = slice_of(text);

	return (slice_eat_number(&rest, 10, count) && !rest.len && *count) ||
	       complain("%s: \"%s\" is not a number of %s, from 1 up", option, text, things);
}

/* The units are the decimal ones in which sizes are shown. */
static bool parse_size(const char *text, uint64_t *size)
{
	static const char *const units[] = { "", "k", "M", "G", "T" };
	struct slice rest = slice_of(text);
	bool has_number = slice_eat_number(&rest, 10, size) && *size;

	rest.len -= rest.len && rest.at[rest.len - 1] == 'B';
	for (size_t i = 0; has_number && i < COUNT_OF(units); i++) {
		if (rest.len == strlen(units[i]) && strncasecmp(rest.at, units[i], rest.len) == 0)
			return true;
		has_number = !__builtin_mul_overflow(*size, 1000, size);
	}
	return complain("--max-size: \"%s\" is not a size, such as 500M or 2G", text);
}

static bool parse_task(const char *text, struct task_choice *tasks)
{
	return task_choice_parse(tasks, text) || complain("--task: \"%s\" is not a thread's id or name", text);
}

static bool parse_offset(const char *text, int64_t *offset)
{
	struct slice rest = slice_of(text);
	bool is_negative = slice_eat(&rest, "-");
	uint64_t magnitude;

	slice_eat(&rest, "+");
	if (!slice_eat_number(&rest, 10, &magnitude) || rest.len || magnitude > INT64_MAX)
		return complain("--ts-offset: \"%s\" is not a whole number", text);
	*offset = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
	return true;
}

/* Returns the flag that the option sets, or NULL if it sets none. */
static bool *flag_for(struct arguments *arguments, int id)
{
	switch (id) {
	case 'h':
		return &arguments->wants_help;
	case OPTION_VERSION:
		return &arguments->wants_version;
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
	case OPTION_BRIEF:
		return &arguments->is_brief;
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
	case OPTION_STEPS:
		return &arguments->shows_steps;
	case OPTION_HEAT:
		return &arguments->shows_heat;
	case OPTION_REAL_TIME:
		return &arguments->tasks.is_real_time_only;
	case OPTION_FOLLOW:
		return &arguments->follows;
	case OPTION_ASCII:
		return &arguments->is_ascii;
	case OPTION_FORCE:
		return &arguments->export.may_replace;
	case OPTION_NO_NOTES:
		return &arguments->omits_notes;
	case OPTION_TOD:
		return &arguments->export.uses_time_of_day;
	case OPTION_ALL:
		return &arguments->shows_all;
	default:
		return NULL;
	}
}

static bool choose_for_export(bool (*chooser)(struct export_options *, const char *, struct error *),
			      struct arguments *arguments, const char *option, const char *word)
{
	struct error err = { 0 };

	return chooser(&arguments->export, word, &err) || complain("%s: %s", option, err.text);
}

static bool choose_weighing(struct arguments *arguments, enum weighing weighing)
{
	if (arguments->weighing != WEIGH_EVENTS && arguments->weighing != weighing)
		return complain("--wall includes the time of --off-cpu, so give only one of them");
	arguments->weighing = arguments->export.weighing = weighing;
	return true;
}

static void apply_plugin_option(struct plugin_options *plugins, int id, const char *value)
{
	if (id == 'N')
		plugins->use = PLUGINS_NOWHERE;
	else if (id == OPTION_PLUGINS && plugins->use != PLUGINS_NOWHERE)
		plugins->use = PLUGINS_EVERYWHERE;
	else if (id == 'n')
		vec_push(plugins->unhandled_events, value);
	else if (id == 'O')
		vec_push(plugins->settings, value);
}

/* Returns true for an option that is no count. */
static bool apply_count(struct arguments *arguments, int id, const char *value)
{
	switch (id) {
	case OPTION_EVERY:
		return parse_count("--every", value, "events", &arguments->every);
	case OPTION_TOP:
		return parse_count("--top", value, "rows", &arguments->top);
	case OPTION_DEPTH:
		return parse_count("--depth", value, "levels", &arguments->depth);
	case OPTION_COLUMNS:
		return parse_count("--columns", value, "columns", &arguments->columns);
	case OPTION_ROWS:
		return parse_count("--rows", value, "rows", &arguments->rows);
	default:
		return true;
	}
}

static void apply_diff_option(struct arguments *arguments, int id, const char *value)
{
	if (id == OPTION_BEFORE)
		arguments->before = value;
	else if (id == OPTION_AFTER)
		arguments->after = value;
	else if (id == OPTION_FAIL_IF)
		vec_push(arguments->conditions, value);
}

static bool apply_option(struct arguments *arguments, int id, const char *value)
{
	bool *flag = flag_for(arguments, id);

	if (flag)
		*flag = true;
	apply_plugin_option(&arguments->trace.plugins, id, value);
	apply_diff_option(arguments, id, value);
	switch (id) {
	case 'i':
		vec_push(arguments->files, (struct source_request){ .path = value });
		return true;
	case 'F':
		vec_push(arguments->filters,
			 (struct filter_argument){ .text = value, .is_excluding = arguments->is_excluding });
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
		return choose_for_export(export_choose_compression, arguments, "--compression", value);
	case OPTION_FILE_VERSION:
		return choose_for_export(export_choose_file_version, arguments, "--file-version", value);
	case OPTION_NAMES:
		return choose_for_export(export_choose_names, arguments, "--names", value);
	case OPTION_WHY:
		return choose_for_export(export_choose_explained_task, arguments, "--why", value);
	case 'o':
		arguments->output = value;
		return true;
	case OPTION_FORMAT:
		if (arguments->command == COMMAND_EXPORT)
			return choose_for_export(export_choose_format, arguments, "--format", value);
		return parse_format(value, arguments->command == COMMAND_STATE, &arguments->format);
	case OPTION_AT:
		arguments->at = value;
		return true;
	case OPTION_BY:
		arguments->by = value;
		return true;
	case OPTION_OF:
		arguments->of = value;
		return true;
	case OPTION_SORT:
		arguments->sort = value;
		return true;
	case OPTION_OFF_CPU:
	case OPTION_WALL:
		return choose_weighing(arguments, id == OPTION_WALL ? WEIGH_WALL : WEIGH_OFF_CPU);
	case OPTION_LEAST:
		arguments->least = value;
		return true;
	case OPTION_TASK:
		return parse_task(value, &arguments->tasks);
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
	case OPTION_STOP_ON:
		arguments->stop_on = value;
		arguments->follows = true;
		return true;
	case OPTION_MAX_SIZE:
		return parse_size(value, &arguments->trace.open.most_kept);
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
		return apply_count(arguments, id, value) && report_options_apply(arguments, id, value);
	}
}

/* Returns the name in "--name" or "--name=value", and nothing for any other word. */
static struct slice long_name(const char *word)
{
	struct slice given = slice_of(word);

	return slice_eat(&given, "--") ? slice_cut(&given, '=') : slice_of("");
}

static bool take_option(struct arguments *arguments, int id, const char *word, bool may_report)
{
	unsigned commands = arguments->command | (may_report ? COMMAND_REPORT : 0);
	struct slice name = long_name(word);
	SCOPED(text) spelling = { 0 };

	if (id == GETOPT_OPERAND)
		return apply_option(arguments, 'i', optarg);
	if (id == '?' && strncmp(word, "--", 2) != 0)
		return complain("option -%c is not supported; see trnav --help", optopt);
	if (id == '?')
		return refuse_long_option(name, commands);
	const struct option_spec *spec = option_with_id(id == ':' ? optopt : id);

	/* getopt takes any prefix, by which --raw would quietly mean --raw-ts. */
	if (name.len && !slice_is(name, spec->name))
		return refuse_long_option(name, commands);
	if (!option_applies(spec, commands, arguments->has_stop_on))
		return refuse_foreign_option(spec, commands);
	option_spell(spec, &spelling);
	if (id == ':')
		return complain("option %s needs a value: %s", text_terminated(&spelling), spec->value);
	return apply_option(arguments, id, optarg);
}

/* Refuses a word that is no file, but is a command's name or nearly one. */
static bool check_not_command(const char *path)
{
	struct nearest nearest = { .wanted = slice_of(path) };

	for (const struct command_spec *spec = command_specs; spec->name; spec++)
		nearest_offer(&nearest, slice_of(spec->name));
	if (!nearest.best.len || access(path, F_OK) == 0)
		return true;
	if (slice_equal(nearest.best, nearest.wanted))
		return complain("the command comes first, as in: trnav %s [OPTION...] [FILE]", path);
	return complain("no file or command \"%s\"; did you mean %.*s?", path, SLICE_ARGS(nearest.best));
}

/* The first operand that names a kind of span, or for a plot a level, is taken out of the list of files. */
static bool take_span_kind(struct arguments *arguments)
{
	struct source_request *files = arguments->files.at;
	bool is_join = arguments->begin || arguments->end || arguments->keys;

	for (size_t i = 0; i < arguments->files.count; i++) {
		arguments->span_kind = span_kind_named(files[i].path);
		if (arguments->command == COMMAND_PLOT)
			arguments->level = level_named(slice_of(files[i].path));
		if (!arguments->span_kind && arguments->level == LEVEL_NONE)
			continue;
		/* A --ts-offset after the kind is for the file before that, or for all. */
		if (files[i].time_offset)
			*(i ? &files[i - 1].time_offset : &arguments->trace.open.time_offset) = files[i].time_offset;
		memmove(&files[i], &files[i + 1], (--arguments->files.count - i) * sizeof(*files));
		return !is_join || complain("%s takes either a KIND or --begin and --end",
					    arguments->command == COMMAND_PLOT ? "plot" : "spans");
	}
	if (arguments->command == COMMAND_PLOT)
		return !is_join || (arguments->begin && arguments->end) || complain("a join needs --begin and --end");
	SCOPED(text) kinds = { 0 };

	span_kinds_list(&kinds);
	return (arguments->begin && arguments->end) ||
	       complain("spans needs %s; or --begin and --end", text_terminated(&kinds));
}

static bool resolve_paths(struct arguments *arguments)
{
	size_t standard_inputs = 0;

	if (arguments->command & (COMMAND_SPANS | COMMAND_PLOT) && !take_span_kind(arguments))
		return false;
	vec_each(file, arguments->files) {
		if (arguments->command == COMMAND_BROWSE && !check_not_command(file->path))
			return false;
		standard_inputs += strcmp(file->path, "-") == 0;
	}
	if (!arguments->files.count)
		apply_option(arguments, 'i',
			     access("trace.dat", F_OK) != 0 && access("perf.data", F_OK) == 0 ? "perf.data"
											      : "trace.dat");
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

static bool check_following(const struct arguments *arguments, bool is_report)
{
	if (arguments->follows && arguments->files.count > 1)
		return complain("--follow takes one recording");
	if (arguments->follows && (arguments->counts || arguments->aligns_times))
		return complain(
			"--follow and --stop-on print events as they come, so they take no --count or --align-ts");
	if (is_report && !arguments->follows && arguments->trace.open.most_kept)
		return complain("--max-size goes with --follow");

	return true;
}

static bool check_plugins(const struct plugin_options *options)
{
	struct error err = { 0 };

	if (options->use == PLUGINS_EVERYWHERE && !plugins_are_available())
		return complain("--plugins: this is the static program, which cannot load any; use a package of trnav");
	if (options->settings.count && options->use == PLUGINS_WHERE_NEEDED)
		return complain("-O sets an option of a plugin, so it goes with --plugins");
	vec_each(pattern, options->unhandled_events)
		if (!plugin_pattern_check(*pattern, &err))
			return complain("-n: %s", err.text);
	return true;
}

static bool check_combination(const struct arguments *arguments)
{
	bool is_plain = arguments->format == FORMAT_TEXT && !arguments->fields;

	if (arguments->command == COMMAND_STATE && !arguments->at == !arguments->every)
		return complain("state takes either --at TIME or --every N");
	if (arguments->command == COMMAND_WHY && !arguments->tasks.id && !arguments->tasks.name)
		return complain("why takes --task, with a name or an id from 1 up");
	if (arguments->command == COMMAND_WHY && arguments->at && (arguments->since || arguments->until))
		return complain("why takes either --at TIME, or a range with --since and --until");
	if (arguments->command == COMMAND_EXPORT && !check_export(arguments))
		return false;
	if (!check_plugins(&arguments->trace.plugins))
		return false;
	if (arguments->shows_time_difference && !is_plain)
		return complain("--ts-diff applies only to the usual text lines");
	if (arguments->is_brief && arguments->fields)
		return complain("--fields chooses the columns itself; name brief among them, in place of --brief");
	if (arguments->is_brief && arguments->is_all_raw && is_plain)
		return complain("a line has room for either --brief or -R");
	/* This is only a warning, as trace-cmd accepts it. */
	if (arguments->is_excluding && !(arguments->filters.count && vec_last(arguments->filters)->is_excluding))
		warn_user("-v has no effect, as no -F comes after it");
	return true;
}

static bool take_options(struct arguments *arguments, int argc, char **argv, bool may_report)
{
	VEC(struct option) long_options = { 0 };
	SCOPED(text) short_options = { 0 };
	bool is_good = true;

	/* "-" keeps files in their place among the options, and ":" leaves the messages to us. */
	text_string(&short_options, "-:");
	for (const struct option_spec *spec = option_specs; spec->id; spec++) {
		if (spec->name)
			vec_push(long_options,
				 (struct option){ .name = spec->name,
						  .has_arg = spec->value ? required_argument : no_argument,
						  .flag = NULL,
						  .val = spec->id });
		if (spec->id < OPTION_CPU)
			text_printf(&short_options, "%c%s", spec->id, spec->value ? ":" : "");
	}
	vec_push(long_options, (struct option){ 0 });
	optind = arguments->command == COMMAND_BROWSE ? 1 : 2;
	for (int id, at = optind;
	     is_good && (id = getopt_long(argc, argv, text_terminated(&short_options), long_options.at, NULL)) != -1;
	     at = optind)
		is_good = take_option(arguments, id, argv[at], may_report);
	vec_free(long_options);
	return is_good;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv)
{
	*arguments = (struct arguments){ .command = command_named(argc > 1 ? argv[1] : ""), .level = LEVEL_NONE };
	/* Without a subcommand and without a terminal, trnav prints a report, and takes that command's options. */
	bool is_piped = arguments->command == COMMAND_BROWSE && !isatty(STDOUT_FILENO);

	arguments->has_stop_on = options_have_stop_on(argv + 1, argc - 1);
	if (!take_options(arguments, argc, argv, is_piped))
		return false;
	for (; optind < argc; optind++)
		apply_option(arguments, 'i', argv[optind]);
	if (arguments->is_quiet)
		silence_warnings();
	if (!arguments->wants_help && !arguments->wants_version &&
	    !(resolve_paths(arguments) && check_combination(arguments)))
		return false;
	if (is_piped)
		arguments->command = COMMAND_REPORT;
	if (arguments->command == COMMAND_REPORT && !report_options_finish(arguments))
		return false;
	if (arguments->command & (COMMAND_BROWSE | COMMAND_REPORT) &&
	    !check_following(arguments, arguments->command == COMMAND_REPORT))
		return false;
	if (arguments->follows)
		arguments->trace.open.follows = FOLLOWS_ALL;
	else if (arguments->command == COMMAND_BROWSE)
		arguments->trace.open.follows = FOLLOWS_PIPES;
	/* A check is of what the file holds now, so it does not trust a saved index. */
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
	vec_free(arguments->conditions);
	vec_free(arguments->cpu_lists);
	vec_free(arguments->pid_lists);
	vec_free(arguments->comm_lists);
	vec_free(arguments->raw_events);
	vec_free(arguments->trace.plugins.unhandled_events);
	vec_free(arguments->trace.plugins.settings);
}
