#include "tui/events/navigation.h"

#include "base/text/number.h"
#include "model/order/rank.h"
#include <limits.h>

void navigation_free(struct navigation *navigation)
{
	jump_cancel(&navigation->jump);
	viewport_free(&navigation->viewport);
	marks_free(&navigation->marks);
	vec_free(navigation->trail);
}

static void renew_time(struct trace *trace, struct position *position)
{
	if (position->time == INT64_MIN || position_equal(position, &POSITION_END))
		return;

	SCOPED(held_row) held = trace_row(trace, position);

	*position = held.row.position;
}

void navigation_take_in_index(struct navigation *navigation)
{
	struct viewport *viewport = &navigation->viewport;
	struct trace *trace = navigation->document->trace;

	renew_time(trace, &viewport->anchor);
	if (navigation->filtering->is_peeking)
		renew_time(trace, &navigation->peek_anchor);
	vec_each(entry, navigation->trail)
		renew_time(trace, &entry->position);
	vec_each(mark, navigation->marks.all)
		renew_time(trace, &mark->position);
	marks_renew(&navigation->marks);
	viewport_select(viewport, viewport->selection);
	navigation->is_fill_stopped = false;
}

enum pace navigation_fill(struct navigation *navigation, int64_t deadline)
{
	/* A list that the user has stopped gets no time to look for rows, but must still follow the window's size. */
	enum pace pace = viewport_fill(&navigation->viewport, navigation->is_fill_stopped ? 0 : deadline);

	return navigation->is_fill_stopped ? PACE_DONE : pace;
}

void navigation_follow(struct navigation *navigation)
{
	struct viewport *viewport = &navigation->viewport;

	jump_cancel(&navigation->jump);
	navigation->is_fill_stopped = false;
	viewport->anchor = POSITION_END;
	viewport->anchor_line = INT_MAX;
	viewport_select(viewport, viewport->selection);
}

void navigation_step(struct navigation *navigation, int64_t steps, bool scrolls)
{
	if (steps > 0 && navigation_is_following(navigation))
		return;
	jump_cancel(&navigation->jump);
	navigation->is_fill_stopped = false;
	viewport_step(&navigation->viewport, steps, scrolls);
}

/* Returns the trail's new entry; or NULL, if there is no cursor or the user would see no change. */
static struct trail_entry *leave_trail(struct navigation *navigation, const struct position *destination)
{
	const struct position *cursor = navigation_cursor(navigation);

	if (!cursor || (navigation->front_tab == TAB_EVENTS && position_same_row(cursor, destination)))
		return NULL;
	vec_push(navigation->trail, (struct trail_entry){ .position = *cursor, .tab = navigation->front_tab });
	return vec_last(navigation->trail);
}

static void go_to(struct navigation *navigation, struct position position)
{
	struct viewport *viewport = &navigation->viewport;
	const struct row_bitmap *selected =
		selection_bitmap_soon(viewport->selection, trace_block(navigation->document->trace, &position));

	jump_cancel(&navigation->jump);
	navigation->is_fill_stopped = false;
	viewport_place(viewport, &position);
	if (selected && !row_bitmap_has(selected, position.row))
		notify(navigation->document, ROLE_TEXT, "a filter hides that row; this is the nearest");
}

void navigation_show_event(struct navigation *navigation, const struct position *position)
{
	/* This is a copy, as a peek stops the work on the old selection, and @position may belong to that work. */
	struct position wanted = *position;
	struct selection *shown = navigation->viewport.selection;
	struct block *block = trace_block(navigation->document->trace, &wanted);

	leave_trail(navigation, &wanted);
	if (shown && !row_bitmap_has(selection_bitmap(shown, block), wanted.row))
		navigation_toggle_peek(navigation);
	go_to(navigation, wanted);
}

static void leave_trail_to_filter(struct navigation *navigation)
{
	struct trail_entry *entry = leave_trail(navigation, &POSITION_END);

	if (entry) {
		entry->has_filtered = true;
		entry->filter_changes = navigation->filtering->undo_stack.count;
		entry->active_mark = navigation->marks.active;
	}
}

void navigation_add_filter(struct navigation *navigation, struct choice choice)
{
	leave_trail_to_filter(navigation);
	filtering_add(navigation->filtering, choice);
}

bool navigation_restore(struct navigation *navigation, const struct choices *filters, const struct position *position,
			struct error *err)
{
	size_t trail_length = navigation->trail.count;
	bool has_filters = filters->list.count || navigation->filtering->chosen.list.count;

	leave_trail_to_filter(navigation);
	if (has_filters && !filtering_choose(navigation->filtering, filters, err)) {
		navigation->trail.count = trail_length;
		return false;
	}
	if (position->stream == NOT_IN_RECORDING) {
		navigation_jump_to_edge(navigation, position_at_time(position->time), FORWARD);
		navigation->jump.is_a_step = true;
	} else {
		go_to(navigation, *position);
	}
	return true;
}

enum tab navigation_go_back(struct navigation *navigation)
{
	if (!navigation->trail.count) {
		notify(navigation->document, ROLE_TEXT, "there is no earlier place to go back to");
		return TAB_EVENTS;
	}
	struct trail_entry last = navigation->trail.at[--navigation->trail.count];

	while (last.has_filtered && navigation->filtering->undo_stack.count > last.filter_changes)
		filtering_undo(navigation->filtering);
	/* That mark may have been deleted since. */
	if (last.has_filtered && (!last.active_mark || marks_find(&navigation->marks, last.active_mark)))
		navigation->marks.active = last.active_mark;
	go_to(navigation, last.position);
	return last.tab;
}

void navigation_toggle_peek(struct navigation *navigation)
{
	struct viewport *viewport = &navigation->viewport;

	if (!filter_stack_top(navigation->filtering->stack)) {
		notify(navigation->document, ROLE_TEXT, "no filter is on, so these are all the events");
		return;
	}
	if (navigation->filtering->is_peeking) {
		viewport->anchor = navigation->peek_anchor;
		viewport->anchor_line = navigation->peek_line;
	} else {
		viewport_step(viewport, 0, false);
		navigation->peek_anchor = viewport->anchor;
		navigation->peek_line = viewport->anchor_line;
		viewport->anchor_line = viewport->height / 2;
	}
	filtering_toggle_peek(navigation->filtering);
}

void navigation_set_mark(struct navigation *navigation, char letter)
{
	const struct position *cursor = navigation_cursor(navigation);

	if (!letter_names_mark(letter) || !cursor) {
		notify(navigation->document, ROLE_TROUBLE,
		       cursor ? "a mark is named by a letter or a digit" : "there is no row to mark");
		return;
	}
	char displaced = marks_set(&navigation->marks, navigation->document->trace, cursor, letter);

	if (displaced)
		notify(navigation->document, ROLE_TEXT, "the note of mark %c stays where it was, as mark %c", letter,
		       displaced);
}

void navigation_go_to_mark(struct navigation *navigation, char letter)
{
	const struct user_mark *mark = marks_find(&navigation->marks, letter);

	if (!mark) {
		notify(navigation->document, ROLE_TROUBLE, "there is no mark %c%s", letter,
		       navigation->marks.are_restored ? "" : " until the index is ready");
		return;
	}
	leave_trail(navigation, &mark->position);
	go_to(navigation, mark->position);
}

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

static void start_merge(struct navigation *navigation, struct position from, int direction)
{
	struct jump *jump = &navigation->jump;

	merge_free(&jump->merge);
	jump->merge = merge_start(navigation->document->trace, jump->selection, from, direction, 0);
}

void navigation_jump(struct navigation *navigation, struct jump jump)
{
	jump_cancel(&navigation->jump);
	navigation->jump = jump;
	navigation->is_fill_stopped = false;
	if (needs_count(&jump)) {
		indexer_hurry(&navigation->document->trace->indexer);
		filtering_resume_count(navigation->filtering);
	} else {
		start_merge(navigation, jump.from, jump.direction);
	}
}

void navigation_jump_to_edge(struct navigation *navigation, struct position from, int direction)
{
	navigation_jump(navigation, (struct jump){ .kind = JUMP_EDGE,
						   .selection = navigation->viewport.selection,
						   .from = from,
						   .direction = direction });
}

struct position navigation_search_origin(const struct navigation *navigation, int direction)
{
	const struct position *cursor = navigation_cursor(navigation);

	if (!cursor)
		return navigation->viewport.anchor;
	return direction == FORWARD ? position_after(*cursor) : *cursor;
}

void navigation_jump_to_related(struct navigation *navigation, struct filter *filter, enum gap_row_policy gap_rows,
				int direction, const char *wanted_row)
{
	struct selection *related = selection_new(navigation->document->trace, navigation->viewport.selection,
						  &(struct selection_rule){ .filter = filter, .gap_rows = gap_rows });

	navigation_jump(navigation, (struct jump){ .kind = JUMP_RELATED,
						   .selection = related,
						   .from = navigation_search_origin(navigation, direction),
						   .direction = direction,
						   .wanted_row = wanted_row,
						   .own_filter = filter,
						   .owns_selection = true });
}

static enum merge_status find_by_rank(struct navigation *navigation, int64_t deadline, struct position *found)
{
	struct trace *trace = navigation->document->trace;
	const struct jump *jump = &navigation->jump;
	struct count count = selection_count(trace, jump->selection);
	uint64_t number = jump->number;

	if (!count.is_current)
		return MERGE_NEEDS_INDEX;
	if (jump->kind == JUMP_PERCENT) {
		double exact = jump->percent * (double)count.events / 100;

		number = (uint64_t)exact + ((double)(uint64_t)exact < exact);
	}
	if (!count.events)
		return MERGE_END;
	if (number > count.events)
		notify(navigation->document, ROLE_TEXT, "the last is number %s", grouped(count.events).text);
	return rank_find(trace, jump->selection, CLAMP(number, 1, count.events) - 1, deadline, found);
}

static enum merge_status find_by_merge(struct navigation *navigation, int64_t deadline, struct position *found)
{
	struct jump *jump = &navigation->jump;
	struct row row;

	jump->merge.deadline = deadline;
	enum merge_status status = merge_next(&jump->merge, &row);

	if (status == MERGE_ROW)
		*found = row.position;
	if (status != MERGE_END || jump->has_turned || jump->kind == JUMP_RELATED)
		return status;
	jump->has_turned = true;
	if (jump->kind == JUMP_MATCH)
		start_merge(navigation, jump->direction == FORWARD ? POSITION_START : POSITION_END, jump->direction);
	else
		start_merge(navigation, jump->from, -jump->direction);
	return find_by_merge(navigation, deadline, found);
}

enum pace navigation_advance_jump(struct navigation *navigation, int64_t deadline)
{
	struct document *document = navigation->document;
	struct jump *jump = &navigation->jump;
	struct position found;

	if (jump->kind == JUMP_NONE)
		return PACE_DONE;
	/* Rows that a scan has yet to find would be passed over. */
	if (!recording_is_scanned(document->trace->recording))
		return PACE_WAITING;
	if (trace_is_in_parts(document->trace))
		return PACE_WAITING;
	enum merge_status status = (needs_count(jump) ? find_by_rank : find_by_merge)(navigation, deadline, &found);

	if (pace_of(status) != PACE_DONE)
		return pace_of(status);
	if (status == MERGE_ROW && !jump->is_a_step)
		leave_trail(navigation, &found);
	if (status == MERGE_ROW)
		viewport_place(&navigation->viewport, &found);
	if (status == MERGE_ROW && jump->has_turned && jump->kind == JUMP_MATCH)
		notify_wrapped(document, jump->direction);
	else if (status == MERGE_ROW && jump->has_turned && !jump->is_a_step)
		notify(document, ROLE_TEXT, "no event is that late; this is the last");
	else if (status == MERGE_END && jump->kind == JUMP_MATCH)
		notify(document, ROLE_TROUBLE, "no match for %s", jump->wanted_row);
	else if (status == MERGE_END && jump->kind == JUMP_RELATED)
		notify(document, ROLE_TEXT, "no %s %s", jump->direction == FORWARD ? "later" : "earlier",
		       jump->wanted_row);
	jump_cancel(jump);
	return PACE_DONE;
}
