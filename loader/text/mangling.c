#include "loader/text/mangling.h"

enum {
	FEWEST_CUT_LINES = 8,
	FEWEST_CUT_ENDINGS = 8,
	FEWEST_CUT_TAILS = 3,
	FEWEST_WRAPPED_LINES = 5,
	FEWEST_WRAPPED_ENDINGS = 3,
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
	return mangling->margin_kind > MARGIN_CUT && break_reach(whole, next) > mangling->margin;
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
	next = break_next_part(whole, next);
	return is_field_or_arrow(take_last_word(&whole)) && is_field_or_arrow(take_word(&next));
}

/* Programs that wrap at spaces may also do so after a hyphen, and split a word that is wider than a line. */
bool mangling_tells_joint(const struct mangling *mangling, struct slice whole, struct slice next)
{
	whole.len = line_width(whole);
	if (mangling->margin_kind == MARGIN_WRAPPED_ANYWHERE)
		return !mangling->has_blind_breaks || splits_field(whole, break_next_part(whole, next));
	if (mangling->margin_kind != MARGIN_WRAPPED_AT_SPACES)
		return false;
	if (mangling->has_blind_breaks && whole.len >= mangling->margin)
		return break_is_after_name(whole) || break_has_space(whole, next) || parts_fields(whole, next) ||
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
