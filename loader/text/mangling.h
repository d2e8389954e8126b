/*
 * A text is *mangled* if its lines were cut at a width, wrapped or pasted twice, or are mostly of a layout that is not
 * read. One line seldom shows that. So the prescan takes a census of a batch's lines, and reads the batch again if that
 * shows mangling. The line reader then joins what was wrapped, and makes damage of each line that has a *flaw*.
 */
#pragma once

#include "base/containers/vec.h"
#include "loader/text/line.h"

/* Nobody cuts or wraps lines at this many columns. */
enum { WIDEST_MARGIN = 400 };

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

/* These count the lines of one width that are events, or look so. */
struct width_count {
	uint32_t lines, incomplete;
	uint32_t endings;   /* a bit for each kind of their last words; only for the widest so far */
	uint32_t tails;	    /* likewise, a bit for each length of those words */
	uint32_t unclosed;  /* likewise, those that end within brackets */
	uint32_t multibyte; /* likewise, those with a character of several bytes */
	uint32_t continued; /* those that are followed by a stray line */
	uint32_t unpadded;  /* continued lines after which no run of spaces can have been lost */
	uint32_t reaching;  /* continued lines of any width that would have had this one, with the stray's first word */
};

/* A zeroed struct is an empty census. */
struct line_census {
	struct width_count widths[WIDEST_MARGIN + 1];
	size_t widest;
	size_t widest_part; /* of the stray lines that follow an event */
	uint64_t unread, continued_incomplete;
	uint64_t continued_open;    /* those that end within brackets, or whose last number or fields seem to go on */
	uint64_t continued_at_name; /* those that end with the event's name, where the space after it is gone */
	uint64_t continued_spaced;  /* those with a space on either side of the break */
	uint64_t later_strays;	    /* those that follow another */
	uint32_t continued_endings;
};

/* Spaces at the end count, as a line that is cut or wrapped at a column may end in some. */
static inline size_t line_width(struct slice whole)
{
	while (whole.len && (uint8_t)peek_last(whole) < ' ')
		whole.len--;
	return whole.len;
}

/* Does the body of an event stop short? That is known only of the scheduler's switches and wakeups. */
bool scheduler_event_is_incomplete(struct slice body);

static inline bool event_is_incomplete(struct slice body)
{
	return slice_eat(&body, "sched_") && scheduler_event_is_incomplete(body);
}

/* Has the stray line a time, a CPU or a bar, as an event has? */
bool stray_looks_like_event(struct slice text);

void census_add_widest(struct line_census *census, struct slice whole, const struct text_line *line);

/* @whole is all of a @line that is an event, or a stray or flawed one that looks so. */
static inline void census_add(struct line_census *census, struct slice whole, const struct text_line *line)
{
	size_t width = line_width(whole);
	struct width_count *count = &census->widths[MIN(width, WIDEST_MARGIN)];

	count->lines++;
	count->incomplete += line->kind != LINE_EVENT;
	if (UNLIKELY(width >= census->widest))
		census_add_widest(census, whole, line);
}

/* @before is all of the line before the stray one, which is @whole. */
void census_add_stray(struct line_census *census, struct slice before, struct slice whole);
void census_merge(struct line_census *sum, const struct line_census *part);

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
