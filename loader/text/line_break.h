/* What the break between a line, @whole, and the @next one shows of whether they were once one line. */
#pragma once

#include "loader/text/line.h"

/* Nobody cuts or wraps lines at this many columns. */
enum { WIDEST_MARGIN = 400 };

/* Spaces at the end count, as a line that is cut or wrapped at a column may end in some. */
static inline size_t line_width(struct slice whole)
{
	while (whole.len && (uint8_t)peek_last(whole) < ' ')
		whole.len--;
	return whole.len;
}

/* Returns the @next line without the prefixes that a mail or a log has put before both. */
struct slice break_next_part(struct slice whole, struct slice next);

/* Returns how wide the line would be with the first word of the @next, and a space on either side of that. */
size_t break_reach(struct slice whole, struct slice next);

/* Does the line end with its event's name? */
bool break_is_after_name(struct slice whole);
bool break_has_space(struct slice whole, struct slice next);
