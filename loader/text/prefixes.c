#include "loader/text/prefixes.h"

#include "base/text/tokens.h"

/* These keep the time that a line can take in proportion to its length. */
enum { MOST_DOUBTFUL = 16, LONGEST_STAMP = 48, MOST_STAMP_WORDS = 5, MOST_TAG_WORDS = 3 };

/* dmesg -r, /proc/kmsg and pstore have the level as "<6>". Android has "<7952>-7952" for a task with no name. */
static bool eat_level(struct slice *text)
{
	uint64_t level;

	if (!eat(text, '<') || !eat_decimal(text, &level) || !eat(text, '>'))
		return false;
	return peek(*text) != '-' || !is_digit(peek(slice_from(*text, 1)));
}

/* This is the kernel's time in any of dmesg's spellings, or the caller, as in "[  T123]" or "[    C1]". */
static bool eat_bracket(struct slice *text)
{
	eat_spaces(text);
	if (!eat(text, '['))
		return false;
	const char *end = memchr(text->at, ']', MIN(text->len, LONGEST_STAMP));

	if (!end)
		return false;
	struct slice inner = slice_trim(take(text, (size_t)(end - text->at)));
	bool is_time = memchr(inner.at, '.', inner.len) || memchr(inner.at, ':', inner.len);
	bool is_caller = (eat(&inner, 'T') || eat(&inner, 'C')) && is_digit(peek(inner));

	take(text, 1);
	return (is_time || is_caller) && (is_digit(peek_last(inner)) || peek_last(inner) == '>') &&
	       (eat(text, ' ') || peek(*text) == '[' || !text->len);
}

static bool eat_quotation(struct slice *text)
{
	eat_spaces(text);
	if (!eat(text, '>'))
		return false;
	eat(text, ' ');
	return true;
}

/* grep -n writes "12:", or "12-" for a line of context. cat -n writes "    12" and a tab. */
static bool eat_line_number(struct slice *text)
{
	uint64_t number;
	bool is_indented = eat_spaces(text);

	if (!eat_decimal(text, &number))
		return false;
	return eat(text, '\t') || (!is_indented && (eat(text, ':') || (eat(text, '-') && !is_digit(peek(*text)))));
}

/* A name with a line's number after it, or with the ending of a text file, is no task's and no buffer's. */
static bool eat_name_of_text_file(struct slice *text)
{
	struct slice name = take_word(&(struct slice){ text->at, text->len });
	uint64_t number;

	name = slice_cut(&name, ':');
	take(text, name.len);
	if (!eat(text, ':'))
		return false;
	/* trnav's own report of several files has a space after each one's name. */
	if (eat_last(&name, ".txt") || eat_last(&name, ".log"))
		return peek(*text) != ' ';
	/* A time of day is left to the rule for a log's heading. */
	return !is_digit(peek(name)) && eat_decimal(text, &number) && eat(text, ':');
}

/* grep -C writes "trace.txt-" before a line of context. */
static bool eat_name_of_text_file_for_context(struct slice *text)
{
	struct slice name = take_word(&(struct slice){ text->at, text->len });

	for (const char *dot = name.at; (dot = memchr(dot, '.', name.len - (size_t)(dot - name.at))); dot++) {
		struct slice rest = slice_from(*text, (size_t)(dot - name.at)), after;

		if (!slice_eat(&rest, ".txt-") && !slice_eat(&rest, ".log-"))
			continue;
		after = rest;
		/* A task of that name has its id next. */
		if (take_run(&after, digit_bytes).len && !eat(&after, '-'))
			return false;
		*text = after;
		return true;
	}
	return false;
}

/* /dev/kmsg has the level, a serial number, the time and flags, as in "6,1234,5678,-;". */
static bool eat_record_heading(struct slice *text)
{
	enum { NUMBERS = 3 };

	for (int i = 0; i < NUMBERS; i++)
		if (!take_run(text, digit_bytes).len || !eat(text, ','))
			return false;
	const char *end = memchr(text->at, ';', MIN(text->len, LONGEST_STAMP));

	return end && take(text, (size_t)(end + 1 - text->at)).len;
}

/* A graph's mark for a slow call is followed by a space. */
static bool eat_diff_mark_before_word(struct slice *text)
{
	return (eat(text, '+') || eat(text, '-')) && is_word_letter(peek(*text));
}

/* The journal writes this after the time. */
static bool eat_host_and_kernel(struct slice *text)
{
	return take_word(text).len && slice_eat(text, " kernel:") && (eat(text, ' ') || !text->len);
}

static bool eat_sure_prefix(struct slice *text)
{
	static bool (*const eaters[])(struct slice *) = {
		eat_bracket,
		eat_quotation,
		eat_level,
		eat_line_number,
		eat_diff_mark_before_word,
		eat_name_of_text_file,
		eat_host_and_kernel,
		eat_record_heading,
		eat_name_of_text_file_for_context,
	};

#pragma GCC unroll 9
	for (size_t i = 0; i < COUNT_OF(eaters); i++) {
		struct slice rest = *text;

		if (eaters[i](&rest)) {
			*text = rest;
			return true;
		}
	}
	return false;
}

struct slice without_sure_prefixes(struct slice line)
{
	while (eat_sure_prefix(&line))
		continue;
	return line;
}

static bool has_time_of_day(struct slice word)
{
	for (size_t i = 2; i + strlen(":00:00") <= word.len; i++)
		if (word.at[i] == ':' && word.at[i + 3] == ':' && is_digit(word.at[i - 1]) &&
		    is_digit(word.at[i + 1]) && is_digit(word.at[i + 2]) && is_digit(word.at[i + 4]))
			return true;
	return false;
}

static bool is_log_tag(struct slice word)
{
	return slice_is(word, "kernel:") || slice_is(word, "unknown:") || eat_last(&word, "]:");
}

/* Consumes up to @most words, and the space after the last, if that one @is_last. */
static bool eat_words_until(struct slice *text, bool (*is_last)(struct slice word), int most)
{
	struct slice rest = *text;

	for (int i = 0; i < most; i++) {
		eat_spaces(&rest);
		if (is_last(take_word(&rest))) {
			eat(&rest, ' ');
			*text = rest;
			return true;
		}
	}
	return false;
}

/* syslog and the journal write "Jan  4 01:00:00 host kernel: ", with the time in many spellings or in none. */
static bool eat_log_heading(struct slice *text)
{
	bool has_time = eat_words_until(text, has_time_of_day, MOST_STAMP_WORDS);

	return eat_words_until(text, is_log_tag, MOST_TAG_WORDS) || has_time;
}

/* dmesg -x writes "kern  :warn  : ". */
static bool eat_facility(struct slice *text)
{
	enum { LEVEL_COLUMNS = 6 };

	if (text->len < strlen("kern  :warn  :") || !slice_eat(text, "kern  :"))
		return false;
	take(text, LEVEL_COLUMNS);
	return eat(text, ':') && (eat(text, ' ') || !text->len);
}

/* grep ends a file's name or a line's number with ":", or with "-" for a line of context. */
static bool eat_label(struct slice *text)
{
	for (size_t i = 0; i < text->len && !is_space(text->at[i]); i++) {
		if (text->at[i] == ':' || text->at[i] == '-') {
			take(text, i + 1);
			return true;
		}
	}
	return false;
}

static bool eat_diff_mark(struct slice *text)
{
	return eat(text, '+') || eat(text, '-') || slice_eat(text, "< ") || slice_eat(text, "! ");
}

bool eat_doubtful_prefixes(struct slice *line, bool (*makes_sense)(struct slice rest, void *context), void *context)
{
	struct slice rest = *line;

	for (int i = 0; i < MOST_DOUBTFUL; i++) {
		size_t before = rest.len;

		/* The line may be indented, so that a sure prefix has not been looked for yet. */
		if (!eat_sure_prefix(&rest) && !eat_diff_mark(&rest) && !eat_facility(&rest) && !eat_log_heading(&rest))
			eat_label(&rest);
		rest = without_sure_prefixes(rest);
		if (rest.len == before)
			break;
		if (makes_sense(rest, context)) {
			*line = rest;
			return true;
		}
	}
	return false;
}
