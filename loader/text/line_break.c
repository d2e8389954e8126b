#include "loader/text/line_break.h"

#include "loader/text/prefixes.h"

/* trace-cmd pads an event's name with up to this many spaces. */
enum { WIDEST_NAME_PADDING = 24 };

/* The rest of a split number, "68: ", looks like a prefix. So the @next line has one only if the line before has. */
struct slice break_next_part(struct slice whole, struct slice next)
{
	return without_sure_prefixes(whole).len < whole.len ? without_sure_prefixes(next) : next;
}

size_t break_reach(struct slice whole, struct slice next)
{
	struct slice rest = break_next_part(whole, next);
	char last = peek_last(line_trimmed(whole));
	size_t padding = last == ':' ? WIDEST_NAME_PADDING : 0;

	/* The indentation that follows a graph's bar can be of any width, and is lost at a line's end. */
	if (last == '|')
		return WIDEST_MARGIN;
	padding += eat_spaces(&rest);
	return line_width(whole) + padding + take_word(&rest).len + 2;
}

bool break_is_after_name(struct slice whole)
{
	struct text_line line;

	line_parse(line_trimmed(whole), &line);
	return line.kind == LINE_EVENT && peek_last(line.body) == ':' && !slice_contains(line.body, " ");
}

bool break_has_space(struct slice whole, struct slice next)
{
	whole.len = line_width(whole);
	return peek_last(whole) == ' ' || is_space(peek(break_next_part(whole, next)));
}
