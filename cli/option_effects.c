#include "cli/option_effects.h"

#include <strings.h>

#include "cli/messages.h"
#include "cli/report_options.h"

enum { MOST_THREADS = 1024 };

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

static bool parse_count(const struct option_spec *spec, const char *text, uint64_t *count)
{
	struct slice rest = slice_of(text);

	return (slice_eat_number(&rest, 10, count) && !rest.len && *count) ||
	       complain("--%s: \"%s\" is not a number of %s, from 1 up", spec->name, text, spec->counted);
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

static bool apply_other_effect(struct arguments *arguments, int id, const char *value)
{
	struct plugin_options *plugins = &arguments->trace.plugins;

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
	case OPTION_COMPRESSION:
		return choose_for_export(export_choose_compression, arguments, "--compression", value);
	case OPTION_FILE_VERSION:
		return choose_for_export(export_choose_file_version, arguments, "--file-version", value);
	case OPTION_NAMES:
		return choose_for_export(export_choose_names, arguments, "--names", value);
	case OPTION_WHY:
		return choose_for_export(export_choose_explained_task, arguments, "--why", value);
	case OPTION_FORMAT:
		if (arguments->command == COMMAND_EXPORT)
			return choose_for_export(export_choose_format, arguments, "--format", value);
		return parse_format(value, arguments->command == COMMAND_STATE, &arguments->format);
	case OPTION_OFF_CPU:
	case OPTION_WALL:
		return choose_weighing(arguments, id == OPTION_WALL ? WEIGH_WALL : WEIGH_OFF_CPU);
	case OPTION_TASK:
		return parse_task(value, &arguments->tasks);
	case OPTION_STOP_ON:
		arguments->follows = true;
		return true;
	case OPTION_MAX_SIZE:
		return parse_size(value, &arguments->trace.open.most_kept);
	case OPTION_THREADS:
		return parse_threads(value, &arguments->trace.threads);
	case OPTION_TS_OFFSET:
		return parse_offset(value, arguments->files.count ? &vec_last(arguments->files)->time_offset
								  : &arguments->trace.open.time_offset);
	case OPTION_FAIL_IF:
		vec_push(arguments->conditions, value);
		return true;
	case 'N':
		plugins->use = PLUGINS_NOWHERE;
		return true;
	case OPTION_PLUGINS:
		if (plugins->use != PLUGINS_NOWHERE)
			plugins->use = PLUGINS_EVERYWHERE;
		return true;
	case 'n':
		vec_push(plugins->unhandled_events, value);
		return true;
	case 'O':
		vec_push(plugins->settings, value);
		return true;
	default:
		return report_options_apply(arguments, id, value);
	}
}

bool option_apply(struct arguments *arguments, int id, const char *value)
{
	const struct option_spec *spec = option_with_id(id);
	void *member = (char *)arguments + spec->member;

	if (spec->effect == EFFECT_COUNTS)
		return parse_count(spec, value, member);
	if (spec->effect == EFFECT_SETS)
		*(bool *)member = true;
	else if (spec->effect == EFFECT_KEEPS)
		*(const char **)member = value;
	return apply_other_effect(arguments, id, value);
}
