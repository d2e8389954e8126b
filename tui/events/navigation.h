/*
 * The cursor of the event list, and the ways of taking it somewhere: straight to a known row, or by a jump, which has
 * to look for its row and may take many turns. One jump is under way at most, and a new one replaces it.
 */
#pragma once

#include "tui/events/marks.h"
#include "tui/events/viewport.h"
#include "tui/filtering.h"
#include "tui/keys.h"

enum jump_kind {
	JUMP_NONE,
	JUMP_EDGE,    /* the first row from @from in @direction; failing that, the first the other way */
	JUMP_RELATED, /* the nearest row that @selection has */
	JUMP_MATCH,   /* the same, but wrapping round at the end */
	JUMP_NUMBER,  /* the event with this @number, from 1 */
	JUMP_PERCENT, /* this @percent of the way through the events */
};

struct jump {
	enum jump_kind kind;
	struct selection *selection;
	struct position from;
	int direction;
	uint64_t number;
	double percent;
	const char *wanted_row; /* for a message, as "event of this task" */
	bool is_a_step;		/* it leaves no trail, and stops quietly at the ends */

	/* Only navigation.c uses these. */
	struct filter *own_filter;
	struct merge merge;
	bool owns_selection, has_turned;
};

/* The trail has an entry for each place that the cursor has left, to go back to. */
struct trail_entry {
	struct position position;
	enum tab tab;	       /* the tab that was in front */
	bool has_filtered;     /* that tab added a filter, which going back undoes */
	size_t filter_changes; /* the depth of the undo stack before that filter */
	char active_mark;      /* the active mark before that filter */
};

struct navigation {
	struct document *document;
	struct filtering *filtering;
	struct viewport viewport;
	bool is_fill_stopped; /* the user has stopped the search for rows that fill the screen */
	struct jump jump;
	struct marks marks;
	VEC(struct trail_entry) trail;
	enum tab front_tab; /* the screen keeps it up to date, for the trail */

	/* The cursor returns here after a peek past the filters. */
	struct position peek_anchor;
	int peek_line;
};

void navigation_free(struct navigation *navigation);

/* Returns NULL if there are no rows. */
static inline const struct position *navigation_cursor(const struct navigation *navigation)
{
	return viewport_cursor(&navigation->viewport);
}

/* Call it when the index becomes whole. Times may have been guesses until then, so the kept positions are renewed. */
void navigation_take_in_index(struct navigation *navigation);

/* Keeps the cursor on the last row of a trace that grows, until it is moved. */
void navigation_follow(struct navigation *navigation);

static inline bool navigation_is_following(const struct navigation *navigation)
{
	return viewport_is_at_end(&navigation->viewport) && trace_grows(navigation->document->trace);
}

void navigation_step(struct navigation *navigation, int64_t steps, bool scrolls);

/* Puts the cursor on this event, and peeks past the filters if they hide it. */
void navigation_show_event(struct navigation *navigation, const struct position *position);

/* Adds a filter on behalf of the tab in front, in a way that going back undoes. */
void navigation_add_filter(struct navigation *navigation, struct choice choice);

/* Replaces the filters and goes to @position, which may be that of an absent event. Going back undoes both. */
bool navigation_restore(struct navigation *navigation, const struct choices *filters, const struct position *position,
			struct error *err);

/* Returns the tab that was in front at the earlier place, for the caller to show. */
enum tab navigation_go_back(struct navigation *navigation);

void navigation_toggle_peek(struct navigation *navigation);
void navigation_set_mark(struct navigation *navigation, char letter);
void navigation_go_to_mark(struct navigation *navigation, char letter);

void navigation_jump(struct navigation *navigation, struct jump jump);
void navigation_jump_to_edge(struct navigation *navigation, struct position from, int direction);

/* Jumps to the nearest other row that is shown and that @filter selects. It takes over @filter, which may be NULL. */
void navigation_jump_to_related(struct navigation *navigation, struct filter *filter, enum gap_row_policy gap_rows,
				int direction, const char *wanted_row);

/* Returns where a search from the cursor begins. */
struct position navigation_search_origin(const struct navigation *navigation, int direction);

void jump_cancel(struct jump *jump);

/* These two give a turn to the jump, and to the search for rows that fill the screen. */
enum pace navigation_advance_jump(struct navigation *navigation, int64_t deadline);
enum pace navigation_fill(struct navigation *navigation, int64_t deadline);
