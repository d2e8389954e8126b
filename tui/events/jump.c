#include "tui/events/jump.h"

#include "base/text/number.h"
#include "model/order/rank.h"
#include "tui/state.h"

void jump_cancel(struct jump *jump)
{
	merge_free(&jump->merge);
	if (jump->owns_selection)
		selection_free(jump->selection);
	filter_free(jump->own_filter);
	*jump = (struct jump){ 0 };
}

static bool needs_count(const struct jump *jump)
{
	return jump->kind == JUMP_NUMBER || jump->kind == JUMP_PERCENT;
}

static void start_merge(struct browser *browser, struct position from, int direction)
{
	struct jump *jump = &browser->jump;

	struct recording *recording = browser->trace->recording;
	struct position end_so_far = POSITION_END;

	/* A pipe may never end, so its end is as far as it has come. */
	if (!recording_is_scanned(recording) && !recording_size_is_known(recording))
		end_so_far.time = recording_scanned_until(recording);
	if (direction == BACKWARD && position_before(&end_so_far, &from))
		from = end_so_far;
	merge_free(&jump->merge);
	jump->merge = merge_start(browser->trace, jump->selection, from, direction, 0);
}

void jump_start(struct browser *browser, struct jump jump)
{
	jump_cancel(&browser->jump);
	browser->jump = jump;
	browser->is_fill_stopped = false;
	if (needs_count(&jump))
		filtering_resume_count(&browser->filtering);
	else
		start_merge(browser, jump.from, jump.direction);
}

void jump_to_edge(struct browser *browser, struct position from, int direction)
{
	jump_start(browser, (struct jump){ .kind = JUMP_EDGE,
					   .selection = browser->viewport.selection,
					   .from = from,
					   .direction = direction });
}

struct position jump_origin(const struct browser *browser, int direction)
{
	const struct position *cursor = viewport_cursor(&browser->viewport);

	if (!cursor)
		return browser->viewport.anchor;
	return direction == FORWARD ? position_after(*cursor) : *cursor;
}

void jump_to_related(struct browser *browser, struct filter *filter, enum gap_row_policy gap_rows, int direction,
		     const char *wanted_row)
{
	struct selection *related = selection_new(browser->trace, browser->viewport.selection,
						  &(struct selection_rule){ .filter = filter, .gap_rows = gap_rows });

	jump_start(browser, (struct jump){ .kind = JUMP_RELATED,
					   .selection = related,
					   .from = jump_origin(browser, direction),
					   .direction = direction,
					   .wanted_row = wanted_row,
					   .own_filter = filter,
					   .owns_selection = true });
}

void notify_wrapped(struct browser *browser, int direction)
{
	notify(browser, ROLE_ACCENT, "search wrapped to the %s", direction == FORWARD ? "start" : "end");
}

static enum merge_status find_by_rank(struct browser *browser, int64_t deadline, struct position *found)
{
	const struct jump *jump = &browser->jump;
	struct count count = selection_count(browser->trace, jump->selection);
	uint64_t number = jump->number;

	if (!count.is_final)
		return MERGE_NEEDS_INDEX;
	if (jump->kind == JUMP_PERCENT) {
		double exact = jump->percent * (double)count.events / 100;

		number = (uint64_t)exact + ((double)(uint64_t)exact < exact);
	}
	if (!count.events)
		return MERGE_END;
	if (number > count.events)
		notify(browser, ROLE_TEXT, "the last is number %s", grouped(count.events).text);
	return rank_find(browser->trace, jump->selection, CLAMP(number, 1, count.events) - 1, deadline, found);
}

static enum merge_status find_by_merge(struct browser *browser, int64_t deadline, struct position *found)
{
	struct jump *jump = &browser->jump;
	struct row row;

	jump->merge.deadline = deadline;
	enum merge_status status = merge_next(&jump->merge, &row);

	if (status == MERGE_ROW)
		*found = row.position;
	if (status != MERGE_END || jump->has_turned || jump->kind == JUMP_RELATED)
		return status;
	jump->has_turned = true;
	if (jump->kind == JUMP_MATCH)
		start_merge(browser, jump->direction == FORWARD ? POSITION_START : POSITION_END, jump->direction);
	else
		start_merge(browser, jump->from, -jump->direction);
	return find_by_merge(browser, deadline, found);
}

enum pace jump_work(struct browser *browser, int64_t deadline)
{
	struct jump *jump = &browser->jump;
	struct position found;

	if (jump->kind == JUMP_NONE)
		return PACE_DONE;
	/* Rows that a scan has yet to find would be passed over. A pipe may never end, so there a guess must do. */
	if (!recording_is_scanned(browser->trace->recording) && recording_size_is_known(browser->trace->recording))
		return PACE_WAITING;
	enum merge_status status = (needs_count(jump) ? find_by_rank : find_by_merge)(browser, deadline, &found);

	if (pace_of(status) != PACE_DONE)
		return pace_of(status);
	if (status == MERGE_ROW && !jump->is_a_step)
		marks_leave_trail(browser, &found);
	if (status == MERGE_ROW)
		viewport_place(&browser->viewport, &found);
	if (status == MERGE_ROW && jump->has_turned && jump->kind == JUMP_MATCH)
		notify_wrapped(browser, jump->direction);
	else if (status == MERGE_ROW && jump->has_turned && !jump->is_a_step)
		notify(browser, ROLE_TEXT, "no event is that late; this is the last");
	else if (status == MERGE_END && jump->kind == JUMP_MATCH)
		notify(browser, ROLE_TROUBLE, "no match for %s", jump->wanted_row);
	else if (status == MERGE_END && jump->kind == JUMP_RELATED)
		notify(browser, ROLE_TEXT, "no %s %s", jump->direction == FORWARD ? "later" : "earlier",
		       jump->wanted_row);
	jump_cancel(jump);
	return PACE_DONE;
}
