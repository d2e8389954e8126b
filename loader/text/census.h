/* A census counts a text's lines by their widths and by how they end. mangling.h draws the conclusions. */
#pragma once

#include "loader/text/line_break.h"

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
