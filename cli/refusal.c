#include "cli/refusal.h"

#include "base/text/list_separator.h"
#include "base/text/nearest.h"
#include "cli/commands/commands.h"
#include "cli/messages.h"

/* These are other tools' names for our options. The first counterpart that the command takes is offered. */
static const struct counterpart {
	const char *names;
	int option;
	const char *value; /* NULL for the option's usual one */
	unsigned not_for;  /* the commands that take the option, but not this value */
} counterparts[] = {
	{ .names = "pid tid", .option = OPTION_TASK },
	{ .names = "tid", .option = OPTION_PID },
	{ .names = "pid tid", .option = 'F', .value = "'PID == N'" },
	{ .names = "task", .option = 'F', .value = "'TASK == N'" },
	{ .names = "comm comms", .option = 'F', .value = "'COMM == NAME'" },
	{ .names = "event events", .option = 'F', .value = "EVENT" },
	{ .names = "filter", .option = 'F' },
	{ .names = "input", .option = 'i' },
	{ .names = "output out", .option = 'o' },
	{ .names = "from start begin time", .option = OPTION_SINCE },
	{ .names = "to stop end", .option = OPTION_UNTIL },
	{ .names = "time", .option = OPTION_AT },
	{ .names = "limit", .option = OPTION_TOP },
	{ .names = "ns", .option = 't' },
	{ .names = "raw", .option = 'R' },
	{ .names = "json jsonl", .option = OPTION_FORMAT, .value = "jsonl", .not_for = COMMAND_EXPORT },
	{ .names = "csv", .option = OPTION_FORMAT, .value = "csv", .not_for = COMMAND_EXPORT },
};

static bool has_word(const char *list, struct slice word)
{
	for (struct slice rest = slice_of(list); rest.len;)
		if (slice_equal(slice_cut(&rest, ' '), word))
			return true;
	return false;
}

/* Returns false if @name has no counterpart. */
static bool offer_counterpart(struct slice name, unsigned commands, struct text *out)
{
	for (const struct counterpart *entry = counterparts; entry < counterparts + COUNT_OF(counterparts); entry++) {
		const struct option_spec *spec = option_with_id(entry->option);

		if (!has_word(entry->names, name) || !(spec->commands & commands & ~entry->not_for))
			continue;
		text_string(out, "; use ");
		option_spell(spec, out);
		if (spec->value)
			text_printf(out, " %s", entry->value ? entry->value : spec->value);
		return true;
	}
	return false;
}

static void list_commands(unsigned commands, struct text *out)
{
	size_t count = (size_t)__builtin_popcount(commands), listed = 0;

	for (const struct command_spec *spec = command_specs; spec->name; spec++) {
		if (!(commands & spec->command))
			continue;
		text_list_separator(out, listed++, count, "and");
		text_string(out, spec->name);
	}
	if (commands & COMMAND_BROWSE) {
		text_list_separator(out, listed, count, "and");
		text_string(out, "browsing");
	}
}

/* Returns the option of @commands whose spelling is nearest to @name, or NULL if none is near. */
static const struct option_spec *nearest_option(struct slice name, unsigned commands)
{
	const struct option_spec *best = NULL;
	struct nearest nearest = { .wanted = name, .is_strict = true };

	for (const struct option_spec *spec = option_specs; spec->id; spec++) {
		if (!spec->name || !(spec->commands & commands))
			continue;
		nearest_offer(&nearest, slice_of(spec->name));
		if (nearest.best.at == spec->name)
			best = spec;
	}
	return best;
}

static void offer_spelling(struct slice name, unsigned commands, struct text *out)
{
	const struct option_spec *own = nearest_option(name, commands), *foreign = nearest_option(name, ~commands);

	if (own) {
		text_printf(out, "; did you mean --%s?", own->name);
	} else if (foreign) {
		text_printf(out, "; --%s is only for ", foreign->name);
		list_commands(foreign->commands, out);
	} else {
		text_string(out, "; see trnav --help");
	}
}

bool refuse_long_option(struct slice name, unsigned commands)
{
	SCOPED(text) advice = { 0 };

	for (const struct option_spec *spec = option_specs; spec->id; spec++) {
		if (!spec->name || !slice_is(name, spec->name))
			continue;
		if (spec->commands & commands)
			return complain("option --%s takes no value", spec->name);
		return refuse_foreign_option(spec, commands);
	}
	if (slice_is(name, "profile"))
		text_string(&advice, "; use trnav tasks, and trnav spans sleep --by stack");
	else if (!offer_counterpart(name, commands, &advice))
		offer_spelling(name, commands, &advice);
	return complain("option --%.*s is not supported%s", SLICE_ARGS(name), text_terminated(&advice));
}

bool refuse_foreign_option(const struct option_spec *spec, unsigned commands)
{
	SCOPED(text) message = { 0 };

	option_spell(spec, &message);
	text_string(&message, " does not apply to ");
	/* Browsing into a pipe is a report. */
	list_commands(commands == COMMAND_BROWSE ? commands : commands & ~(unsigned)COMMAND_BROWSE, &message);
	text_string(&message, ", only to ");
	list_commands(spec->commands, &message);
	if (commands == COMMAND_BROWSE && spec->commands & COMMAND_REPORT)
		text_string(&message, "; try trnav report");
	else if (spec->name)
		offer_counterpart(slice_of(spec->name), commands, &message);
	return complain("option %s", text_terminated(&message));
}
