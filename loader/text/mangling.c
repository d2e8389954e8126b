#include "loader/text/mangling.h"

#include <ctype.h>

#include "base/containers/string_table.h"
#include "loader/text/known.h"
#include "loader/text/prefixes.h"

enum {
	LONGEST_HEAD = 256,	  /* of a line, up to its time */
	WIDEST_NAME_PADDING = 24, /* trace-cmd's, after an event's name */
	FEWEST_CUT_LINES = 8,
	FEWEST_CUT_ENDINGS = 8,
	FEWEST_CUT_TAILS = 3,
	FEWEST_WRAPPED_LINES = 5,
	FEWEST_WRAPPED_ENDINGS = 3,
	LETTERS_OF_ENDING = 6,
	NEARBY_WIDTHS = 4,
};

static const struct {
	const char *cause, *state, *advice;
} flaws[FLAW_COUNT] = {
	[FLAW_INCOMPLETE] = { "a line is incomplete", "incomplete, as if cut, wrapped or encoded for mail",
			      "get the original text" },
	[FLAW_BRIEF] = { "a line is brief", "in trnav's brief form, which leaves values out",
			 "print the report without --brief" },
	[FLAW_CUT] = { "a line is cut", "cut", "save the text to a file, and do not copy it from a screen" },
	[FLAW_WRAPPED] = { "a line is wrapped", "wrapped",
			   "the parts cannot be joined for certain, so get the original text" },
	[FLAW_REPEATED] = { "lines are repeated", "repeated, as if pasted twice", "only the first copy is read" },
	[FLAW_UNREAD] = { "a line is not understood", "in a layout that is not understood",
			  "print the trace with its default columns, and keep its lines whole" },
};

const char *flaw_cause(enum flaw flaw)
{
	return flaws[flaw].cause;
}

const char *flaw_state(enum flaw flaw)
{
	return flaws[flaw].state;
}

const char *flaw_advice(enum flaw flaw)
{
	return flaws[flaw].advice;
}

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

/* The rest of a split number, "68: ", looks like a prefix. So the @next line has one only if the line before has. */
static struct slice part_after(struct slice whole, struct slice next)
{
	return without_sure_prefixes(whole).len < whole.len ? without_sure_prefixes(next) : next;
}

/* Returns how wide the line would be with the first word of the @next, and a space on either side of that. */
static size_t reach_of(struct slice whole, struct slice next)
{
	struct slice rest = part_after(whole, next);
	char last = peek_last(line_trimmed(whole));
	size_t padding = last == ':' ? WIDEST_NAME_PADDING : 0;

	/* The indentation that follows a graph's bar can be of any width, and is lost at a line's end. */
	if (last == '|')
		return WIDEST_MARGIN;
	padding += eat_spaces(&rest);
	return line_width(whole) + padding + take_word(&rest).len + 2;
}

static bool is_all_digits(struct slice text)
{
	return take_run(&text, digit_bytes).len && !text.len;
}

static bool ends_with_name(struct slice whole)
{
	struct text_line line;

	line_parse(line_trimmed(whole), &line);
	return line.kind == LINE_EVENT && peek_last(line.body) == ':' && !slice_contains(line.body, " ");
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

static bool has_space_at_break(struct slice whole, struct slice next)
{
	whole.len = line_width(whole);
	return peek_last(whole) == ' ' || is_space(peek(part_after(whole, next)));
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
	if (!is_incomplete && !may_be_rest_of(line.body, slice_trim(line_trimmed(part_after(before, whole)))))
		return;
	census->continued_open += ends_within_brackets(line.body) ||
				  (is_digit(peek_last(line.body)) && is_all_digits(line_trimmed(whole))) ||
				  takes_one_line(line.body);
	census->widths[MIN(line_width(before), WIDEST_MARGIN)].unpadded +=
		!strchr(":|", peek_last(line_trimmed(before)));
	census->widths[MIN(line_width(before), WIDEST_MARGIN)].continued++;
	census->widths[MIN(reach_of(before, whole), WIDEST_MARGIN)].reaching++;
	census->continued_at_name += ends_with_name(before) && !has_space_at_break(before, whole);
	census->continued_spaced += has_space_at_break(before, whole);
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

/* Returns the narrowest of the usual margins that has room for the width, or WIDEST_MARGIN. */
static size_t usual_margin_for(size_t width)
{
	static const size_t margins[] = { 72, 76, 78, 79, 80, 100, 120, 132, 160, 200 };

	for (size_t i = 0; i < COUNT_OF(margins); i++)
		if (width <= margins[i])
			return margins[i];
	return WIDEST_MARGIN;
}

static bool is_usual_margin(size_t width)
{
	return usual_margin_for(width) == width;
}

/* Does every line fit within one of the usual margins, and none that goes on have room there for its next word? */
static bool fits_usual_margin(const struct line_census *census)
{
	size_t margin = usual_margin_for(census->widest);

	for (size_t width = 0; width <= margin; width++)
		if (census->widths[width].reaching)
			return false;
	return true;
}

/*
 * A message may have a second line too. But in a wrapped text, nearly all the lines that go on have no room for the
 * next word, and they are incomplete or end in many ways or places.
 */
static enum margin_kind how_wrapped(const struct line_census *census)
{
	const struct width_count *widest = &census->widths[census->widest];
	uint64_t continued = 0, full = 0, continued_widths = 0;

	for (const struct width_count *count = census->widths; count <= census->widths + WIDEST_MARGIN; count++) {
		continued += count->continued;
		continued_widths += count->continued > 0;
		full += count > widest ? count->reaching : 0;
	}
	if (!full || full < continued - continued / 4) {
		/* Second lines of messages, or characters of several bytes, can hide the margin of a wrapped text. */
		bool is_suspect = census->continued_incomplete > MAX(continued / 2, 1) ||
				  (widest->continued && is_usual_margin(census->widest));

		return is_suspect ? MARGIN_WRAPPED_SOMEHOW : MARGIN_NONE;
	}
	bool are_all_widest = widest->continued == continued;
	bool ends_in_many_places =
		are_all_widest ? __builtin_popcount(widest->tails) >= FEWEST_WRAPPED_ENDINGS
			       : continued_widths >= FEWEST_WRAPPED_ENDINGS && census->later_strays < full / 2;
	bool ends_in_many_ways = __builtin_popcount(census->continued_endings) >= FEWEST_WRAPPED_ENDINGS;

	if (!census->continued_incomplete &&
	    (full < FEWEST_WRAPPED_LINES || !(ends_in_many_ways || ends_in_many_places))) {
		/* These signs are too weak for a join, but enough to doubt a line's last value. */
		return census->continued_open || fits_usual_margin(census) ? MARGIN_WRAPPED_SOMEHOW : MARGIN_NONE;
	}
	/* A few lines may all be as wide by chance, and a wrong join of theirs will show. */
	if (widest->continued == full)
		return full > 2 || !census->continued_incomplete ? MARGIN_WRAPPED_ANYWHERE : MARGIN_WRAPPED_AT_SPACES;
	/* If characters were counted and not bytes, the margin is less, and it is not known which lines fill it. */
	if (widest->multibyte == widest->lines)
		return MARGIN_WRAPPED_SOMEHOW;
	/* The spaces at the lines' ends may have been lost, and then nothing tells where words were split. */
	if (full > FEWEST_CUT_LINES && widest->continued + widest[-1].continued > full - full / 8)
		return MARGIN_WRAPPED_SOMEHOW;
	return MARGIN_WRAPPED_AT_SPACES;
}

/* Cut lines pile up at the greatest width. A sound text's widest lines may too, but they are whole and end alike. */
static bool is_cut(const struct line_census *census)
{
	const struct width_count *widest = &census->widths[census->widest];

	if (widest->lines > 1 && widest->incomplete + widest[-1].incomplete > 1)
		return true;
	/* A task's name can hold one bracket, so some line must end otherwise, or the width be a usual one. */
	if (widest->unclosed > 1 && !widest->continued &&
	    (__builtin_popcount(widest->tails) > 1 || is_usual_margin(census->widest)))
		return true;
	for (int less = 2; less < 2 + NEARBY_WIDTHS; less++)
		if (widest[-less].lines > widest->lines / 2)
			return false;
	int fewest_endings = is_usual_margin(census->widest) ? FEWEST_CUT_ENDINGS / 2 : FEWEST_CUT_ENDINGS;

	return widest->lines >= FEWEST_CUT_LINES && (__builtin_popcount(widest->endings) >= fewest_endings ||
						     __builtin_popcount(widest->tails) >= FEWEST_CUT_TAILS);
}

/*
 * The breaks must prove how they were made. Wrapping at a column shows in the spaces that it leaves beside some breaks,
 * and wrapping at spaces in most lines ending well before the margin. A stripped run of spaces leaves a few such too.
 */
static bool has_blind_breaks(const struct line_census *census, enum margin_kind kind)
{
	enum { FEWEST_SHORT_LINES = 2 };
	uint64_t short_lines = 0;

	/* If a part is one column wider than every event, each of those has lost a space. */
	if (kind == MARGIN_WRAPPED_ANYWHERE)
		return !census->continued_spaced || census->widest_part == census->widest + 1;
	for (size_t width = 0; width + 1 < census->widest; width++)
		short_lines += census->widths[width].unpadded;
	return short_lines < MAX(census->widths[census->widest].continued, FEWEST_SHORT_LINES);
}

bool mangling_judge(struct mangling *mangling, const struct line_census *census, uint64_t events)
{
	mangling->is_mostly_unread = census->unread > events;
	mangling->margin = census->widest;
	if (census->widest > 2 + NEARBY_WIDTHS && census->widest < WIDEST_MARGIN) {
		mangling->margin_kind = how_wrapped(census);
		/* Aligned columns make such lines equally wide, though they were wrapped at a space. */
		if (mangling->margin_kind > MARGIN_WRAPPED_AT_SPACES && census->continued_incomplete &&
		    census->continued_at_name > census->widths[census->widest].continued / 2)
			mangling->margin_kind = MARGIN_WRAPPED_AT_SPACES;
		mangling->has_blind_breaks = has_blind_breaks(census, mangling->margin_kind);
		/* Where the layout is not understood, that each line is incomplete tells nothing. */
		bool is_layout_known = events && (!mangling->is_mostly_unread ||
						  census->widths[census->widest].lines > census->unread / 2);

		if (!mangling->margin_kind && is_layout_known && is_cut(census))
			mangling->margin_kind = MARGIN_CUT;
	}
	return mangling->margin_kind || mangling->is_mostly_unread;
}

bool mangling_wraps(const struct mangling *mangling, struct slice whole, struct slice next)
{
	if (mangling->margin_kind == MARGIN_WRAPPED_ANYWHERE)
		return line_width(whole) == mangling->margin;
	return mangling->margin_kind > MARGIN_CUT && reach_of(whole, next) > mangling->margin;
}

/* Do the words on the two sides of a break make one "name=value"? */
static bool splits_field(struct slice whole, struct slice next)
{
	struct slice start = take_last_word(&whole), rest = take_word(&next);
	bool is_in_value = slice_contains(start, "=");

	/* A switch's arrow and a unit in brackets are words by themselves. */
	if (slice_is(start, "==>") || slice_is(rest, "==>") || peek(rest) == '[')
		return false;
	return is_in_value ? !slice_contains(rest, "=") : slice_contains(rest, "=") && is_word_letter(peek_last(start));
}

static bool is_field_or_arrow(struct slice word)
{
	return slice_is(word, "==>") || (take_run(&word, word_bytes).len && eat(&word, '=') && word.len);
}

/* Two fields are never one word, so a space was between them. */
static bool parts_fields(struct slice whole, struct slice next)
{
	next = part_after(whole, next);
	return is_field_or_arrow(take_last_word(&whole)) && is_field_or_arrow(take_word(&next));
}

/* Programs that wrap at spaces may also do so after a hyphen, and split a word that is wider than a line. */
bool mangling_tells_joint(const struct mangling *mangling, struct slice whole, struct slice next)
{
	whole.len = line_width(whole);
	if (mangling->margin_kind == MARGIN_WRAPPED_ANYWHERE)
		return !mangling->has_blind_breaks || splits_field(whole, part_after(whole, next));
	if (mangling->margin_kind != MARGIN_WRAPPED_AT_SPACES)
		return false;
	if (mangling->has_blind_breaks && whole.len >= mangling->margin)
		return ends_with_name(whole) || has_space_at_break(whole, next) || parts_fields(whole, next) ||
		       (peek_last(whole) == '=' && is_digit(peek(next)));
	if (whole.len == mangling->margin && !is_space(peek_last(whole)) &&
	    take_last_word(&(struct slice){ whole.at, whole.len }).len + take_word(&next).len > mangling->margin)
		return false;
	/* A graph's indentation follows its bar. */
	if (peek_last(whole) == '|')
		return false;
	return !eat_last(&whole, "-") || !is_word_letter(peek_last(whole));
}

static bool is_repeated(const struct mangling *mangling, uint64_t offset)
{
	size_t before = vec_count_leading(range, mangling->repeats, range->last < offset);

	return before < mangling->repeats.count && mangling->repeats.at[before].first <= offset;
}

enum flaw mangling_flaw(const struct mangling *mangling, const struct text_line *line, size_t width, uint64_t offset)
{
	if (is_repeated(mangling, offset))
		return FLAW_REPEATED;
	if (line->kind == LINE_STRAY && !stray_looks_like_event(line->text))
		return FLAW_NONE;
	/* A line that was cut after a space may have lost that too. */
	if (mangling->margin_kind == MARGIN_CUT && width + 1 >= mangling->margin)
		return FLAW_CUT;
	if (line->kind != LINE_STRAY)
		return FLAW_NONE;
	if (mangling->margin_kind > MARGIN_CUT)
		return FLAW_WRAPPED;
	return mangling->is_mostly_unread ? FLAW_UNREAD : FLAW_NONE;
}

void mangling_free(struct mangling *mangling)
{
	if (mangling)
		vec_free(mangling->repeats);
	free(mangling);
}
