#include "tui/events/viewport.h"

#include "model/times.h"

/* The row above the screen gives the top row its delta time, and a loss may lie between them. */
enum { ROWS_ABOVE = 2, SCREENS_KEPT = 3 };

void viewport_free(struct viewport *viewport)
{
	vec_free(viewport->rows);
}

static void forget_rows(struct viewport *viewport)
{
	viewport->rows.count = viewport->split = viewport->top = viewport->cursor = 0;
	viewport->has_first = viewport->anchor.time == INT64_MIN;
	viewport->has_last = viewport->after.is_set = viewport->before.is_set = false;
}

void viewport_select(struct viewport *viewport, struct selection *selection)
{
	if (selection != viewport->selection)
		viewport->steps_owed = 0;
	viewport->selection = selection;
	forget_rows(viewport);
}

void viewport_take_in_rows(struct viewport *viewport, int64_t earliest)
{
	if (viewport_is_at_end(viewport))
		viewport->is_behind = true;
	else if (viewport->rows.count && earliest > vec_last(viewport->rows)->time &&
		 earliest > viewport->anchor.time && !viewport->after.is_set)
		viewport->has_last = false;
	else
		forget_rows(viewport);
}

void viewport_place(struct viewport *viewport, const struct position *position)
{
	viewport->anchor = *position;
	viewport->anchor_line = viewport->height / 3;
	viewport->steps_owed = 0;
	for (size_t i = viewport->top; i < viewport_bottom(viewport); i++) {
		if (position_same_row(&viewport->rows.at[i], &viewport->anchor)) {
			viewport->anchor_line = (int)(i - viewport->top);
			viewport->split = viewport->cursor = i;
			return;
		}
	}
	viewport->destination = *position;
	viewport->has_destination = true;
	forget_rows(viewport);
}

static size_t rows_on_side(const struct viewport *viewport, int direction)
{
	return direction == FORWARD ? viewport->rows.count - viewport->split : viewport->split;
}

static void add_row(struct viewport *viewport, int direction, const struct position *position)
{
	vec_push(viewport->rows, *position);
	if (direction == FORWARD)
		return;
	memmove(viewport->rows.at + 1, viewport->rows.at, (viewport->rows.count - 1) * sizeof(*position));
	viewport->rows.at[0] = *position;
	viewport->split++;
}

static struct position edge_of_rows(const struct viewport *viewport, int direction)
{
	if (!rows_on_side(viewport, direction))
		return viewport->anchor;
	return direction == FORWARD ? position_after(*vec_last(viewport->rows)) : viewport->rows.at[0];
}

/* Merges outward until there are @wanted rows on that side of the anchor, or all that there are. */
static enum pace gather(struct viewport *viewport, int direction, size_t wanted, int64_t deadline)
{
	bool *has_end = direction == FORWARD ? &viewport->has_last : &viewport->has_first;
	struct passed_rows *passed = direction == FORWARD ? &viewport->after : &viewport->before;
	enum merge_status status = MERGE_ROW;
	struct row row;

	if (*has_end || rows_on_side(viewport, direction) >= wanted)
		return PACE_DONE;
	struct position edge = passed->is_set ? passed->edge : edge_of_rows(viewport, direction);
	SCOPED(merge) merge = merge_start(viewport->trace, viewport->selection, edge, direction, deadline);

	while (rows_on_side(viewport, direction) < wanted && (status = merge_next(&merge, &row)) == MERGE_ROW) {
		passed->is_set = viewport->hides && !viewport_is_destination(viewport, &row.position) &&
				 viewport->hides(viewport->context, &row);
		if (passed->is_set)
			passed->edge = direction == FORWARD ? position_after(row.position) : row.position;
		else
			add_row(viewport, direction, &row.position);
	}
	*has_end = status == MERGE_END;
	return pace_of(status);
}

static size_t nearest_to_anchor(const struct viewport *viewport)
{
	const struct position *rows = viewport->rows.at;
	size_t split = viewport->split;

	if (!split || split == viewport->rows.count)
		return split - !!split;
	return split - ((uint64_t)time_difference(viewport->anchor.time, rows[split - 1].time) <
			(uint64_t)time_difference(rows[split].time, viewport->anchor.time));
}

static void anchor_at(struct viewport *viewport, size_t index)
{
	viewport->anchor = viewport->rows.at[index];
	viewport->split = viewport->cursor = index;
}

void viewport_step(struct viewport *viewport, int64_t steps, bool scrolls)
{
	if (!viewport->rows.count)
		return;
	anchor_at(viewport, viewport->cursor);
	viewport->anchor_line = (int)(viewport->cursor - viewport->top);
	viewport->steps_owed = steps;
	viewport->scrolls = scrolls;
}

static enum pace take_steps(struct viewport *viewport, int64_t deadline)
{
	int direction = viewport->steps_owed > 0 ? FORWARD : BACKWARD;
	size_t owed = (size_t)(viewport->steps_owed * direction), own_row = direction == FORWARD;
	enum pace pace = gather(viewport, direction, owed + own_row, deadline);

	if (rows_on_side(viewport, direction) > own_row) {
		int64_t taken = (int64_t)MIN(owed, rows_on_side(viewport, direction) - own_row) * direction;

		anchor_at(viewport, viewport->split + (size_t)taken);
		viewport->anchor_line += viewport->scrolls ? 0 : (int)taken;
		viewport->steps_owed -= taken;
	}
	if (pace == PACE_DONE)
		viewport->steps_owed = 0;
	return pace;
}

static void trim(struct viewport *viewport)
{
	size_t kept = (size_t)viewport->height * SCREENS_KEPT + ROWS_ABOVE;

	if (rows_on_side(viewport, FORWARD) > kept) {
		viewport->rows.count = viewport->split + kept;
		viewport->has_last = viewport->after.is_set = false;
	}
	if (viewport->split > kept) {
		viewport->rows.count -= viewport->split - kept;
		memmove(viewport->rows.at, viewport->rows.at + viewport->split - kept,
			viewport->rows.count * sizeof(struct position));
		viewport->split = kept;
		viewport->has_first = viewport->before.is_set = false;
	}
}

enum pace viewport_fill(struct viewport *viewport, int64_t deadline)
{
	/* With a filter, the screen would otherwise go blank while the new blocks are searched. */
	if (viewport->is_behind && selection_count(viewport->trace, viewport->selection).is_current) {
		viewport->is_behind = false;
		forget_rows(viewport);
	}
	enum pace stepping = viewport->steps_owed ? take_steps(viewport, deadline) : PACE_DONE;
	size_t height = (size_t)viewport->height;
	int64_t now = clock_now();

	viewport->anchor_line = CLAMP(viewport->anchor_line, 0, viewport->height - 1);
	size_t above = (size_t)viewport->anchor_line;
	/*
	 * The rows below the anchor get half of the time, and those above the rest. A short side is made up for by the
	 * other.
	 */
	size_t had_above = MIN(viewport->split, above);
	enum pace after = gather(viewport, FORWARD, height - had_above, now + (deadline - now) / 2);

	above = MAX(above, height - MIN(rows_on_side(viewport, FORWARD), height));
	enum pace before = gather(viewport, BACKWARD, above + 1 + ROWS_ABOVE, deadline);

	trim(viewport);
	viewport->cursor = nearest_to_anchor(viewport);
	/* Near the end of the rows the cursor moves down the screen, so that the screen stays full. */
	size_t line = MAX((size_t)viewport->anchor_line, height - MIN(viewport->rows.count - viewport->cursor, height));

	viewport->top = viewport->cursor - MIN(viewport->cursor, MIN(line, height - 1));
	return MAX(stepping, MAX(before, after));
}

bool viewport_is_unsettled(const struct viewport *viewport)
{
	if (viewport->steps_owed || (!rows_on_side(viewport, FORWARD) && !viewport->has_last))
		return true;
	if (rows_on_side(viewport, FORWARD) &&
	    position_same_row(&viewport->rows.at[viewport->split], &viewport->anchor))
		return false;
	return !viewport->split && !viewport->has_first;
}
