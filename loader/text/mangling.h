/*
 * A text is *mangled* if its lines were cut at a width, wrapped or pasted twice, or are mostly of a layout that is not
 * read. One line seldom shows that. So the prescan takes a census of a batch's lines, and reads the batch again if that
 * shows mangling. The line reader then joins what was wrapped, and makes damage of each line that has a *flaw*.
 */
#pragma once

#include "base/containers/vec.h"
#include "loader/text/census.h"

enum flaw {
	FLAW_NONE,
	FLAW_INCOMPLETE, /* this and the next are the only ones that a line shows by itself */
	FLAW_BRIEF,
	FLAW_CUT,
	FLAW_WRAPPED,
	FLAW_REPEATED,
	FLAW_UNREAD,
	FLAW_COUNT
};

/* This says what happened to the lines that reach the margin. */
enum margin_kind { MARGIN_NONE, MARGIN_CUT, MARGIN_WRAPPED_AT_SPACES, MARGIN_WRAPPED_ANYWHERE, MARGIN_WRAPPED_SOMEHOW };

struct offset_range {
	uint64_t first, last;
};

/* This is the verdict on a batch. */
struct mangling {
	enum margin_kind margin_kind;
	size_t margin;
	bool is_mostly_unread;
	/* Where a line fills the margin, a split word and a lost space would look the same. */
	bool has_blind_breaks;
	VEC(struct offset_range) repeats; /* in order */
};

/* Fills in all but the repeats. Returns false if there is no sign of mangling. */
bool mangling_judge(struct mangling *mangling, const struct line_census *census, uint64_t events);

/* Could a mail program have moved the start of the line @next down from the line @whole? */
bool mangling_wraps(const struct mangling *mangling, struct slice whole, struct slice next);

/* Is it certain what was between the line @whole, which was wrapped, and its @next part? */
bool mangling_tells_joint(const struct mangling *mangling, struct slice whole, struct slice next);

/* Returns the flaw of a line that is no comment. @width is that of its first part. */
enum flaw mangling_flaw(const struct mangling *mangling, const struct text_line *line, size_t width, uint64_t offset);

/* These are the words for the row of a flawed line, those that follow "3 lines are", and those that say what to do. */
const char *flaw_cause(enum flaw flaw);
const char *flaw_state(enum flaw flaw);
const char *flaw_advice(enum flaw flaw);

/* Accepts NULL. */
void mangling_free(struct mangling *mangling);
