#include "cli/arguments.h"

#include <getopt.h>
#include <unistd.h>

#include "base/text/nearest.h"
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/option_effects.h"
#include "cli/refusal.h"
#include "cli/report_options.h"

/* getopt_long() returns this for a word that is no option, as the list of options begins with "-". */
enum { GETOPT_OPERAND = 1 };

static bool take_option(struct arguments *arguments, int id, const char *word, bool may_report)
{
	unsigned commands = arguments->command | (may_report ? COMMAND_REPORT : 0);
	struct slice name = option_long_name(word);
	SCOPED(text) spelling = { 0 };

	if (id == GETOPT_OPERAND)
		return option_apply(arguments, 'i', optarg);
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
	return option_apply(arguments, id, optarg);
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
		option_apply(arguments, 'i',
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
		option_apply(arguments, 'i', argv[optind]);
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
