/*
 * The rows around the cursor of the event list. It holds a short run of positions and grows that at either end, a
 * little at a time, so a filter with few matches fills the screen as they are found.
 */
#pragma once

#include "model/order/merge.h"
#include "tui/pace.h"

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
	/* Where the user wants to be. The cursor is on the nearest row, so it returns when a filter is undone. */
	struct position anchor;
	int anchor_line; /* on which the cursor should stay */
	/* Rows that are selected, and yet get no line of their own. May be NULL. */
	bool (*hides)(void *context, const struct row *row);
	void *context;

	/* What is on the screen: @rows from @top on. Valid after viewport_fill(). */
	VEC(struct position) rows;
	size_t top, cursor;

	/* The viewport's own. */
	size_t split; /* the rows from here on are at or after the anchor */
	bool has_first, has_last;
	struct position insisted; /* the row that it was last sent to, which is never hidden */
	bool has_insisted;
	/* Beyond the last row, and before the first: up to here all rows are hidden. */
	struct passed_rows {
		bool is_set;
		struct position edge;
	} after, before;
	int64_t steps_owed;
	bool scrolls; /* the steps move the rows, not the cursor's line */
};

void viewport_free(struct viewport *viewport);

/* Keeps the anchor. Call it too when the index becomes whole, as the order may have been a guess till then. */
void viewport_select(struct viewport *viewport, struct selection *selection);

/* Go to a row. The rows stay where they are if it is on the screen. */
void viewport_place(struct viewport *viewport, const struct position *position);

/* Steps that cannot be taken yet are owed, and viewport_fill() takes them. */
void viewport_step(struct viewport *viewport, int64_t steps, bool scrolls);

enum pace viewport_fill(struct viewport *viewport, int64_t deadline);

/* NULL if there are no rows. */
static inline const struct position *viewport_cursor(const struct viewport *viewport)
{
	return viewport->rows.count ? &viewport->rows.at[viewport->cursor] : NULL;
}

static inline size_t viewport_bottom(const struct viewport *viewport)
{
	return MIN(viewport->rows.count, viewport->top + (size_t)viewport->height);
}

static inline bool viewport_insists_on(const struct viewport *viewport, const struct position *position)
{
	return viewport->has_insisted && position_same_row(&viewport->insisted, position);
}

/* Could the cursor still move without a key being pressed? */
bool viewport_is_unsettled(const struct viewport *viewport);
