#include "tui/commands.h"

#include <ctype.h>
#include <math.h>

#include "model/times.h"
#include "tui/browser_parts.h"
#include "tui/keeping.h"
#include "tui/views/why_view.h"

#define DIMENSION_WORDS "events tasks cpus buffers"
#define TIME_WORDS "absolute relative delta"

/* Finds the @index of the first of @words that begins with @typed. */
static bool choose_word(const char *words, const char *typed, unsigned *index, struct error *fault)
{
	struct slice rest = slice_of(words);

	for (*index = 0; rest.len; ++*index) {
		struct slice word = slice_cut(&rest, ' ');

		if (slice_eat(&word, typed))
			return true;
	}
	return error_set(fault, 0, "expected one of: %s", words);
}

static bool parse_row_number(const char *text, uint64_t *number, struct error *fault)
{
	*number = 0;
	for (size_t at = 1; text[at]; at++)
		if (text[at] != ',' &&
		    (!isdigit((unsigned char)text[at]) || __builtin_mul_overflow(*number, 10, number) ||
		     __builtin_add_overflow(*number, text[at] - '0', number)))
			return error_set(fault, at, "expected the number of an event");
	return *number || error_set(fault, 1, "events are numbered from 1");
}

static bool run_goto(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	struct navigation *navigation = &browser->list.navigation;
	struct jump jump = { .selection = navigation->viewport.selection, .direction = FORWARD };
	char *end;

	(void)is_forced;
	if (argument[0] == '#') {
		jump.kind = JUMP_NUMBER;
		parse_row_number(argument, &jump.number, fault);
	} else if (strchr(argument, '%')) {
		jump.kind = JUMP_PERCENT;
		jump.percent = strtod(argument, &end);
		if (end == argument || strcmp(end, "%") != 0 || !(jump.percent >= 0 && jump.percent <= 100))
			error_set(fault, 0, "expected 0%% to 100%%");
	} else {
		jump.kind = JUMP_EDGE;
		time_parse(browser->document.trace, slice_of(argument), &jump.from.time, fault);
	}
	if (fault->is_set)
		return false;
	/* A user who types :goto 5 may have meant #5 or +5. */
	if (jump.kind == JUMP_EDGE && navigation_cursor(navigation) &&
	    jump.from.time < document_first_time(&browser->document))
		notify(&browser->document, ROLE_TEXT,
		       "no event is that early; + counts from the start, and # in events");
	navigation_jump(navigation, jump);
	screen_reveal_events(&browser->screen);
	return true;
}

/* The state at a time is that after the last event before it, whereas :goto takes the first event after it. */
static bool run_state(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	struct navigation *navigation = &browser->list.navigation;
	int64_t time;

	(void)is_forced;
	if (!time_parse(browser->document.trace, slice_of(argument), &time, fault))
		return false;
	if (time < document_first_time(&browser->document))
		return error_set(fault, 0, "no event is that early; + counts from the start");
	if (navigation->viewport.selection && !browser->filtering.is_peeking)
		navigation_toggle_peek(navigation);
	navigation_jump_to_edge(navigation, position_after_time(time), BACKWARD);
	screen_show_events(&browser->screen);
	browser->screen.aside = browser->screen.tabs[TAB_STATE];
	return true;
}

/* Expands a leading "~/". @at is the offset of @name in the argument, for an error. */
static bool expand_path(const char *name, size_t at, struct text *path, struct error *fault)
{
	const char *home = getenv("HOME");
	struct slice rest = slice_of(name);

	if (home && slice_eat(&rest, "~/"))
		text_printf(path, "%s/", home);
	text_add(path, rest);
	return name[0] || error_set(fault, at, "expected the name of a file");
}

/* Returns the word at byte @at, and moves @at on to the next word. */
static const char *take_word(const char *argument, size_t *at, struct text *word)
{
	size_t len = strcspn(argument + *at, " ");

	text_add(word, (struct slice){ argument + *at, len });
	*at += len + strspn(argument + *at + len, " ");
	return text_terminated(word);
}

static bool take_export_option(const char *argument, size_t *at, struct export_options *options, struct error *fault)
{
	SCOPED(text) name = { 0 };
	SCOPED(text) value = { 0 };

	if (strcmp(take_word(argument, at, &name), "--tod") == 0)
		return options->uses_time_of_day = true;
	take_word(argument, at, &value);
	if (strcmp(name.at, "--compression") == 0)
		return export_choose_compression(options, value.at, fault);
	if (strcmp(name.at, "--file-version") == 0)
		return export_choose_file_version(options, value.at, fault);
	if (strcmp(name.at, "--names") == 0)
		return export_choose_names(options, value.at, fault);
	if (strcmp(name.at, "--why") == 0)
		return export_choose_explained_task(options, value.at, fault);
	return error_set(fault, 0, "expected --compression, --file-version, --names, --tod, --why or a file");
}

static bool run_export(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	struct navigation *navigation = &browser->list.navigation;
	struct export_options options = { .may_replace = is_forced };
	SCOPED(text) format = { 0 };
	SCOPED(text) path = { 0 };
	const struct position *cursor = navigation_cursor(navigation);
	struct position from = POSITION_START, to = POSITION_END;
	size_t at = 0;

	if (cursor && navigation->marks.active)
		marks_range(&navigation->marks, cursor, &from, &to);
	if (!export_choose_format(&options, take_word(argument, &at, &format), fault))
		return false;
	for (size_t start = at; strncmp(argument + at, "--", 2) == 0; start = at) {
		if (!take_export_option(argument, &at, &options, fault)) {
			fault->offset = start;
			return false;
		}
	}
	return export_check_options(&options, false, fault) && expand_path(argument + at, at, &path, fault) &&
	       saving_start_export(&browser->saving, navigation, &options, from, to, text_terminated(&path), fault);
}

static bool run_cut(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	struct trace *trace = browser->document.trace;
	struct navigation *navigation = &browser->list.navigation;
	const struct position *cursor = navigation_cursor(navigation);
	struct export_options options = { .may_replace = is_forced };
	SCOPED(text) word = { 0 };
	SCOPED(text) path = { 0 };
	int64_t length, first, last;
	size_t at = 0;

	if (!cursor || !trace_has_time(trace))
		return error_set(fault, NO_OFFSET, "there is no time under the cursor to cut round");
	if (!duration_parse(slice_of(take_word(argument, &at, &word)), trace_is_in_ticks(trace), &length, fault))
		return false;
	if (length <= 0 || __builtin_sub_overflow(cursor->time, length / 2, &first) ||
	    __builtin_add_overflow(first, length, &last))
		return error_set(fault, 0, "expected a length of time, such as 50ms");
	if (!expand_path(argument + at, at, &path, fault))
		return false;
	options.format = export_format_for_cut(trace->recording, text_terminated(&path));
	return saving_start_export(&browser->saving, navigation, &options, position_at_time(first),
				   position_after_time(last), text_terminated(&path), fault);
}

static bool run_write(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	SCOPED(text) path = { 0 };

	return expand_path(argument, 0, &path, fault) &&
	       keeping_write(browser, text_terminated(&path), is_forced, fault);
}

static bool run_write_all(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	SCOPED(text) path = { 0 };

	return expand_path(argument, 0, &path, fault) &&
	       saving_start(&browser->saving, &browser->list.graph, EXTENT_ALL, text_terminated(&path), is_forced,
			    fault);
}

static bool run_pick(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	unsigned dimension;

	(void)is_forced;
	if (choose_word(DIMENSION_WORDS, argument, &dimension, fault))
		screen_push(&browser->screen, picker_view_new(browser, dimension));
	return !fault->is_set;
}

static bool run_time(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	unsigned mode;

	(void)is_forced;
	if (choose_word(TIME_WORDS, argument, &mode, fault))
		columns_set_time_mode(&browser->list.columns, mode);
	return !fault->is_set;
}

static bool run_quit(struct browser *browser, const char *argument, bool is_forced, struct error *fault)
{
	if (argument[0])
		return error_set(fault, 0, "expected nothing more");
	browser->is_quitting = is_forced || reading_lets_quit(browser);
	return true;
}

const struct browser_command browser_commands[] = {
	{ .name = "goto",
	  .arguments = "TIME|N%|#N",
	  .help = "Go to a time (13.962; +20ms from the start), 50%, or event #7",
	  .run = run_goto },
	{ .name = "state",
	  .arguments = "TIME",
	  .help = "Show what each CPU ran at that time, and who waited",
	  .run = run_state },
	{ .name = "write",
	  .arguments = "FILE",
	  .help = "Save the view, or the row or marked range; write! replaces",
	  .run = run_write },
	{ .name = "writeall",
	  .arguments = "FILE",
	  .help = "Save all that the filters leave; writeall! replaces a file",
	  .run = run_write_all },
	{ .name = "export",
	  .arguments = "FORMAT FILE",
	  .help = "As " EXPORT_FORMAT_CHOICES ": from the mark to here, or all; export! replaces",
	  .run = run_export,
	  .words = EXPORT_FORMAT_WORDS },
	{ .name = "cut",
	  .arguments = "LENGTH FILE",
	  .help = "Save 50ms, say, round the cursor as a recording; cut! replaces",
	  .run = run_cut },
	{ .name = "pick",
	  .arguments = "LIST",
	  .help = "Pick from events, tasks, cpus or buffers",
	  .run = run_pick,
	  .words = DIMENSION_WORDS },
	{ .name = "time",
	  .arguments = "MODE",
	  .help = "Show times as absolute, relative or delta",
	  .run = run_time,
	  .words = TIME_WORDS },
	{ .name = "quit", .arguments = "", .help = "Quit", .run = run_quit },
	{ .name = NULL },
};

void command_usage(const struct browser_command *command, struct text *out)
{
	text_printf(out, ":%s%s%s", command->name, command->arguments[0] ? " " : "", command->arguments);
}

/* Returns the command whose name, or its start, begins @text; or NULL. Its argument is from byte @argument_at on. */
static const struct browser_command *find_command(const char *text, size_t *argument_at, bool *is_forced)
{
	size_t start = strspn(text, " "), len = strspn(text + start, "abcdefghijklmnopqrstuvwxyz");

	*is_forced = text[start + len] == '!';
	*argument_at = start + len + *is_forced;
	*argument_at += strspn(text + *argument_at, " ");
	/* An empty name matches the first command, so that ":50%" is a :goto. */
	for (const struct browser_command *command = browser_commands; command->name; command++)
		if (strncmp(command->name, text + start, len) == 0)
			return command;
	return NULL;
}

static bool accept(void *browser, const char *text, struct error *fault)
{
	SCOPED(text) argument = { 0 };
	size_t argument_at;
	bool is_forced;
	const struct browser_command *command = find_command(text, &argument_at, &is_forced);

	if (!command)
		return error_set(fault, 0, "no such command; %s lists them", key_of(ACT_COMPLETE).text);
	text_add(&argument, slice_trim(slice_of(text + argument_at)));
	if (!slice_trim(slice_of(text)).len || command->run(browser, text_terminated(&argument), is_forced, fault))
		return true;
	if (fault->offset != NO_OFFSET)
		fault->offset += argument_at;
	return false;
}

static void complete(void *browser, struct slice typed, struct completion *out)
{
	bool is_forced;
	const struct browser_command *command = find_command(typed.at, &out->start, &is_forced);

	(void)browser;
	if (!slice_contains(typed, " ")) {
		out->start = 0;
		for (command = browser_commands; command->name; command++)
			completion_offer(out, typed, slice_of(command->name));
	} else if (command && command->words && out->start <= typed.len) {
		for (struct slice rest = slice_of(command->words); rest.len;)
			completion_offer(out, typed, slice_cut(&rest, ' '));
	}
	completion_sort(out);
}

static void describe(void *browser, const char *text, struct line *out)
{
	size_t argument_at;
	bool is_forced;
	const struct browser_command *command = find_command(text, &argument_at, &is_forced);

	(void)browser;
	if (command && text[0])
		line_printf(out, ROLE_QUIET, " %s %s: %s", command->name, command->arguments, command->help);
	for (command = browser_commands; !text[0] && command->name; command++)
		line_printf(out, ROLE_QUIET, " %s", command->name);
}

void commands_open_prompt(struct browser *browser)
{
	static const struct prompt_ops ops = {
		.label = ":", .history_kind = ':', .accept = accept, .complete = complete, .describe = describe
	};

	prompt_open(&browser->prompt, &ops, browser, "");
}

/* Returns how far from the cursor the time reaches that is explained, or else the span that the cursor's row closes. */
static double reach_of_interest(const struct browser *browser, const struct position *cursor)
{
	int64_t begin, end;

	if (browser->screen.aside != browser->screen.why || !why_view_range(browser->screen.why, &begin, &end))
		return (double)durations_length(&browser->list.durations, cursor);
	return fmax((double)time_difference(cursor->time, begin), (double)time_difference(end, cursor->time));
}

void commands_begin_cut(struct browser *browser)
{
	/* The cut reaches a quarter further, to show what led up to it. */
	const double margin = 1.25, step = 50 * MILLISECOND;
	const struct position *cursor = navigation_cursor(&browser->list.navigation);
	double length = cursor ? 2 * margin * reach_of_interest(browser, cursor) : 0;
	SCOPED(text) text = { 0 };

	length = step * fmax(ceil(length / step), 1);
	if (trace_is_in_ticks(browser->document.trace))
		text_printf(&text, "cut %.0f ", length);
	else
		text_printf(&text, "cut %.0fms ", length / MILLISECOND);
	commands_open_prompt(browser);
	prompt_insert(&browser->prompt, text_terminated(&text));
}
