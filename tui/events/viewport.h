/*
 * The rows around the cursor of the event list. The list has no row numbers, as a filter's matches are not known ahead.
 * Instead the viewport has an anchor, and a short run of positions on both sides of it.
 *
 * Each viewport_fill() grows the run by merging outward from its two ends, until the screen is full or the turn is
 * over. So a filter with few matches fills the screen as they are found. A step moves the anchor along the run, and
 * rows that are more than a few screens away from it are dropped.
 */
#pragma once

#include "model/order/merge.h"
#include "tui/pace.h"

/* Returns the pace of a job whose merge has answered with @status. */
static inline enum pace pace_of(enum merge_status status)
{
	if (status == MERGE_OUT_OF_TIME)
		return PACE_WORKING;
	return status == MERGE_NEEDS_INDEX ? PACE_WAITING : PACE_DONE;
}

struct viewport {
	struct trace *trace;
	struct selection *selection;
	int height;
	/*
	 * This is where the user wants to be. The cursor is on the nearest row, so it returns when a filter is undone.
	 */
	struct position anchor;
	int anchor_line; /* the screen line that the cursor should stay on */
	/* This returns true for a row that is selected and yet gets no line, such as one in a fold. It may be NULL. */
	bool (*hides)(void *context, const struct row *row);
	void *context;

	/* The screen shows @rows from @top on. These are valid after viewport_fill(). */
	VEC(struct position) rows;
	size_t top, cursor;

	/* The rest tracks the run of rows, and the steps that are still to be taken. */
	size_t split; /* the rows from here on are at or after the anchor */
	bool has_first, has_last;
	struct position destination; /* the row that it was last sent to, which is never hidden */
	bool has_destination;
	/* At each end of @rows, all the rows up to @edge are known to be hidden, so the next merge starts there. */
	struct passed_rows {
		bool is_set;
		struct position edge;
	} after, before;
	bool is_behind; /* at the end: more rows have come, and are shown once they are counted */
	int64_t steps_owed;
	bool scrolls; /* the steps move the rows, not the cursor's line */
};

void viewport_free(struct viewport *viewport);

/*
 * Drops the rows, and keeps the anchor. Call it too when the index becomes whole, as the order may have been a guess.
 */
void viewport_select(struct viewport *viewport, struct selection *selection);

/* Call it when the trace has grown by rows from @earliest on. */
void viewport_take_in_rows(struct viewport *viewport, int64_t earliest);

/* An anchor at the very end stays there, so the cursor is on the last row, whichever that is. */
static inline bool viewport_is_at_end(const struct viewport *viewport)
{
	return position_equal(&viewport->anchor, &POSITION_END);
}

/* Puts the cursor on a row. The rows stay where they are if it is already on the screen. */
void viewport_place(struct viewport *viewport, const struct position *position);

/* Steps that cannot be taken yet are owed, and viewport_fill() takes them. */
void viewport_step(struct viewport *viewport, int64_t steps, bool scrolls);

enum pace viewport_fill(struct viewport *viewport, int64_t deadline);

/* Returns NULL if there are no rows. */
static inline const struct position *viewport_cursor(const struct viewport *viewport)
{
	return viewport->rows.count ? &viewport->rows.at[viewport->cursor] : NULL;
}

static inline size_t viewport_bottom(const struct viewport *viewport)
{
	return MIN(viewport->rows.count, viewport->top + (size_t)viewport->height);
}

static inline bool viewport_is_destination(const struct viewport *viewport, const struct position *position)
{
	return viewport->has_destination && position_same_row(&viewport->destination, position);
}

/* Returns true if the cursor could still move without a key being pressed. */
bool viewport_is_unsettled(const struct viewport *viewport);
