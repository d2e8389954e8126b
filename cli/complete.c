/* trnav --complete: what the shells' completion scripts offer. */
#include "cli/commands/commands.h"

/* These are the values that an option can have. The first row that fits the option and the command is taken. */
static const struct {
	int option;
	unsigned commands; /* 0 for all */
	const char *words;
} choices[] = {
	{ .option = OPTION_FORMAT, .commands = COMMAND_EXPORT, .words = EXPORT_FORMAT_WORDS },
	{ .option = OPTION_FORMAT, .commands = COMMAND_STATE, .words = "text jsonl csv xml" },
	{ .option = OPTION_FORMAT, .words = "text jsonl csv" },
	{ .option = OPTION_COMPRESSION, .words = "none zlib zstd any" },
	{ .option = OPTION_FILE_VERSION, .words = "6 7" },
	{ .option = OPTION_NAMES, .words = "recorded lttng" },
	{ .option = OPTION_SORT,
	  .commands = COMMAND_TASKS,
	  .words = "task prio run wait max_wait switches migrations lifetime" },
	{ .option = OPTION_SORT, .words = "count sum min mean p50 p90 p99 max" },
	{ .option = OPTION_BY, .commands = COMMAND_SPANS, .words = "name task cpu" },
};

static void offer_values(const struct option_spec *spec, enum command command, struct text *out)
{
	for (size_t i = 0; i < COUNT_OF(choices); i++) {
		if (choices[i].option != spec->id || (choices[i].commands && !(choices[i].commands & command)))
			continue;
		for (struct slice words = slice_of(choices[i].words); words.len;) {
			text_add(out, slice_cut(&words, ' '));
			text_string(out, "\t\n");
		}
		return;
	}
	if (strcmp(spec->value, "FILE") == 0 || strcmp(spec->value, "OUT") == 0)
		text_string(out, "FILE\n");
	else if (strcmp(spec->value, "DIR") == 0)
		text_string(out, "DIR\n");
}

static const struct option_spec *option_wanting_value(const char *word)
{
	SCOPED(text) spelling = { 0 };

	for (const struct option_spec *spec = option_specs; spec->id; spec++, spelling.len = 0) {
		option_spell(spec, &spelling);
		if (spec->value && slice_is(text_slice(&spelling), word))
			return spec;
	}
	return NULL;
}

static void offer_options(enum command command, char **words, int count, struct text *out)
{
	bool has_stop_on = options_have_stop_on(words, count);

	for (const struct option_spec *spec = option_specs; spec->id; spec++) {
		if (option_applies(spec, command, has_stop_on)) {
			option_spell(spec, out);
			text_printf(out, "\t%s\n", spec->help);
		}
	}
}

static bool lacks_span_kind(char **words, int count)
{
	for (int i = 0; i < count; i++)
		if (span_kind_named(words[i]) || level_named(slice_of(words[i])) != LEVEL_NONE ||
		    strcmp(words[i], "--begin") == 0 || strcmp(words[i], "--of") == 0 ||
		    (strcmp(words[0], "plot") == 0 && strcmp(words[i], "-F") == 0))
			return false;
	return true;
}

static void offer_operands(enum command command, char **words, int count, struct text *out)
{
	for (const struct command_spec *spec = command_specs; !count && spec->name; spec++)
		text_printf(out, "%s\t%s\n", spec->name, spec->help);
	if (!(command & (COMMAND_SPANS | COMMAND_PLOT)) || !lacks_span_kind(words, count)) {
		text_string(out, "FILE\n");
		return;
	}
	for (enum level level = 0; command == COMMAND_PLOT && level < LEVEL_NONE; level++)
		text_printf(out, "%s\t\n", level_names[level]);
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		text_printf(out, "%s\t\n", kind->name);
}

enum exit_status command_complete(char **words, int count)
{
	SCOPED(text) out = { 0 };
	int before = MAX(count - 1, 0);
	enum command command = command_named(before ? words[0] : "");
	const struct option_spec *option = option_wanting_value(before ? words[before - 1] : "");

	if (option)
		offer_values(option, command, &out);
	else if (count && words[before][0] == '-')
		offer_options(command, words, before, &out);
	else
		offer_operands(command, words, before, &out);
	return output(text_slice(&out)) ? EXIT_DONE : output_failure();
}
