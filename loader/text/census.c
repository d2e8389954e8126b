#include "loader/text/census.h"

#include <ctype.h>

#include "base/containers/string_table.h"
#include "loader/text/known.h"

enum {
	LONGEST_HEAD = 256, /* of a line, up to its time */
	LETTERS_OF_ENDING = 6,
};

static bool ends_in_number_after(struct slice text, const char *label)
{
	size_t length = text.len;

	while (is_digit(peek_last(text)))
		text.len--;
	return text.len < length && eat_last(&text, label);
}

/* @text is in none of the usual wordings. It is incomplete if it begins as they do, but has no @last_key. */
static bool stops_before(struct slice text, const char *first_key, const char *last_key)
{
	const char *last = memmem(text.at, text.len, last_key, strlen(last_key));

	if (last) {
		text = slice_from(text, (size_t)(last - text.at) + strlen(last_key));
		/* Quoted-printable mail has "=3D" for each "=". */
		return !text.len || slice_eat(&text, "3D");
	}
	struct slice word = take_word(&text);

	return slice_eat(&word, first_key) || !memchr(word.at, '=', word.len);
}

/* The wordings end in "next_prio=120" or "==> name:12 [120]", and in "target_cpu=001" or "[120] CPU:001". */
bool scheduler_event_is_incomplete(struct slice body)
{
	if (slice_eat(&body, "switch:")) {
		if (ends_in_number_after(body, " next_prio=") ||
		    (peek_last(body) == ']' && memrchr(body.at, '>', body.len)))
			return false;
		eat_spaces(&body);
		return stops_before(body, "prev_comm=", " next_prio=");
	}
	if (!slice_eat(&body, "waking:") && !slice_eat(&body, "wakeup:") && !slice_eat(&body, "wakeup_new:"))
		return false;
	if (ends_in_number_after(body, " target_cpu=") || memrchr(body.at, ']', body.len))
		return false;
	eat_spaces(&body);
	return stops_before(body, "comm=", " prio=");
}

/* A line that stops within the event's name is read as a function's. That can be told for the commonest events. */
static bool stops_in_name(struct slice body)
{
	static const char *const names[] = { "sched_switch", "sched_waking", "sched_wakeup", "tracing_mark_write:" };

	/* Some programs mark the cut. */
	eat_last(&body, ">");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (body.len <= strlen(names[i]) && slice_equal(body, (struct slice){ names[i], body.len }))
			return true;
	return false;
}

/* Is it "13.960086:", or the "-123 [002" of a task and its CPU, or the "2)" or "us |" of a graph? */
static bool begins_like_column(struct slice text, char before)
{
	enum { FEWEST_DECIMALS = 6, CPU_DIGITS = 3 };

	take_run(&text, digit_bytes);
	if (eat(&text, '.') && take_run(&text, digit_bytes).len >= FEWEST_DECIMALS)
		return eat(&text, ':');
	if (eat(&text, ')'))
		return before <= ' ' && slice_contains(text, " |  ");
	if (slice_eat(&text, " us"))
		return eat_spaces(&text) && eat(&text, '|');
	return before == '-' && eat_spaces(&text) && eat(&text, '[') && take_run(&text, digit_bytes).len == CPU_DIGITS;
}

bool stray_looks_like_event(struct slice text)
{
	text.len = MIN(text.len, LONGEST_HEAD);
	for (size_t i = 0; i < text.len; i++) {
		char before = (char)(i ? text.at[i - 1] : ' ');

		if (is_digit(text.at[i]) && !is_digit(before) && begins_like_column(slice_from(text, i), before))
			return true;
	}
	return false;
}

/*
 * Returns a bit that stands for the kind of the line's last word: its first letters, up to any "=". Hexadecimal digits
 * do not count, and nor does a column that is aligned to the right, as both vary in a sound text.
 */
static uint32_t ending_of(struct slice whole)
{
	struct slice rest = line_trimmed(whole), word = take_last_word(&rest);
	uint64_t hash = 0;

	if (eat_last(&rest, "  "))
		return 0;
	word = slice_cut(&word, '=');
	for (size_t i = 0, letters = 0; i < word.len && letters < LETTERS_OF_ENDING; i++) {
		if (isalpha((unsigned char)word.at[i]) && !isxdigit((unsigned char)word.at[i])) {
			hash = hash_mixed(hash, (uint8_t)word.at[i]);
			letters++;
		}
	}
	return UINT32_C(1) << idmap_hash(hash) % 32;
}

/*
 * A line is among the widest because each of its values is as long as can be, so its last word is as long as theirs. A
 * cut leaves any length. In a switch or a function's line, one name may be longer by what the other is shorter.
 */
static uint32_t tail_of(struct slice whole, struct slice body)
{
	if (slice_contains(body, "sched_switch") || slice_contains(body, " <-"))
		return 0;
	whole.len = line_width(whole);
	const char *space = memrchr(whole.at, ' ', whole.len);

	if (!space || (space > whole.at && space[-1] == ' '))
		return 0;
	return UINT32_C(1) << (whole.at + whole.len - space) % 32;
}

/* A marker says whatever a program wrote, which may have shortened it itself. */
static bool ends_within_brackets(struct slice body)
{
	if (slice_eat(&body, "tracing_mark_write:") || slice_eat(&body, "print:"))
		return false;
	for (; body.len && peek_last(body) != ')' && peek_last(body) != ']'; body.len--)
		if (peek_last(body) == '(' || peek_last(body) == '[')
			return true;
	return false;
}

static bool has_multibyte_character(struct slice text)
{
	uint8_t bits = 0;

	for (size_t i = 0; i < text.len; i++)
		bits |= (uint8_t)text.at[i];
	return !isascii(bits);
}

void census_add_widest(struct line_census *census, struct slice whole, const struct text_line *line)
{
	census->widest = line_width(whole);
	if (census->widest >= WIDEST_MARGIN)
		return;
	census->widths[census->widest].endings |= ending_of(whole);
	census->widths[census->widest].multibyte += has_multibyte_character(whole);
	if (line->kind != LINE_EVENT)
		return;
	census->widths[census->widest].tails |= tail_of(whole, line->body);
	census->widths[census->widest].unclosed += ends_within_brackets(line->body);
	census->widths[census->widest].incomplete += stops_in_name(line->body);
}

static bool is_all_digits(struct slice text)
{
	return take_run(&text, digit_bytes).len && !text.len;
}

/* The events of the kernel's own systems have no second line, as a message or a driver's event may. */
static bool takes_one_line(struct slice body)
{
	SCOPED(text) name = { 0 };

	text_add(&name, slice_cut(&body, ':'));
	text_char(&name, 0);
	const char *system = known_system(name.at, slice_of(""));

	return *system && strcmp(system, "ftrace") != 0;
}

static bool is_sentence(struct slice text)
{
	return text.len > 2 && isupper((unsigned char)text.at[0]) && !isupper((unsigned char)text.at[1]) &&
	       !slice_contains(text, "=") && strchr(",.:?!", peek_last(text));
}

/* Is it what often stands right after a pasted trace: a fence or tag, a mark of omission, a prompt or a sentence? */
static bool is_surrounding_text(struct slice text)
{
	static const char *const starts[] = { "```", "~~~", "</", "\\n", "...", "[...", "<snip", "[snip", "^C" };
	struct slice rest = text, word = take_word(&rest);

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (slice_eat(&word, starts[i]))
			return true;
	/* A prompt such as "[root@box ~]#" has a space in it. */
	if (peek(word) == '[' && slice_contains(word, "@") && eat_spaces(&rest))
		word = take_word(&rest);
	return peek_last(word) == '#' || peek_last(word) == '$' || is_sentence(text);
}

/* After the last number of a switch or a wakeup, only more digits or a vendor's fields can come. */
static bool may_be_rest_of(struct slice body, struct slice text)
{
	if (ends_in_number_after(body, " next_prio=") || ends_in_number_after(body, " target_cpu="))
		return is_all_digits(take_word(&(struct slice){ text.at, text.len })) ||
		       (slice_contains(text, "=") && !is_surrounding_text(text));
	return !is_surrounding_text(text);
}

void census_add_stray(struct line_census *census, struct slice before, struct slice whole)
{
	struct text_line line;

	if (stray_looks_like_event(whole)) {
		census->unread++;
		census_add(census, whole, &(struct text_line){ .kind = LINE_STRAY });
		return;
	}
	line_parse(line_trimmed(before), &line);
	bool is_incomplete = line.kind == LINE_STRAY && stray_looks_like_event(before);

	if (line.kind == LINE_EVENT)
		is_incomplete = event_is_incomplete(line.body) || stops_in_name(line.body);
	if (line.kind != LINE_EVENT && line.kind != LINE_GRAPH && !is_incomplete) {
		census->later_strays += line.kind == LINE_STRAY;
		return;
	}
	if (!is_incomplete && !may_be_rest_of(line.body, slice_trim(line_trimmed(break_next_part(before, whole)))))
		return;
	census->continued_open += ends_within_brackets(line.body) ||
				  (is_digit(peek_last(line.body)) && is_all_digits(line_trimmed(whole))) ||
				  takes_one_line(line.body);
	census->widths[MIN(line_width(before), WIDEST_MARGIN)].unpadded +=
		!strchr(":|", peek_last(line_trimmed(before)));
	census->widths[MIN(line_width(before), WIDEST_MARGIN)].continued++;
	census->widths[MIN(break_reach(before, whole), WIDEST_MARGIN)].reaching++;
	census->continued_at_name += break_is_after_name(before) && !break_has_space(before, whole);
	census->continued_spaced += break_has_space(before, whole);
	census->widest_part = MAX(census->widest_part, line_width(whole));
	census->continued_incomplete += is_incomplete;
	census->continued_endings |= ending_of(before);
}

void census_merge(struct line_census *sum, const struct line_census *part)
{
	for (size_t width = 0; width <= WIDEST_MARGIN; width++) {
		sum->widths[width].lines += part->widths[width].lines;
		sum->widths[width].incomplete += part->widths[width].incomplete;
		sum->widths[width].endings |= part->widths[width].endings;
		sum->widths[width].tails |= part->widths[width].tails;
		sum->widths[width].unclosed += part->widths[width].unclosed;
		sum->widths[width].multibyte += part->widths[width].multibyte;
		sum->widths[width].continued += part->widths[width].continued;
		sum->widths[width].unpadded += part->widths[width].unpadded;
		sum->widths[width].reaching += part->widths[width].reaching;
	}
	sum->widest = MAX(sum->widest, part->widest);
	sum->widest_part = MAX(sum->widest_part, part->widest_part);
	sum->unread += part->unread;
	sum->continued_incomplete += part->continued_incomplete;
	sum->continued_open += part->continued_open;
	sum->continued_at_name += part->continued_at_name;
	sum->continued_spaced += part->continued_spaced;
	sum->later_strays += part->later_strays;
	sum->continued_endings |= part->continued_endings;
}
