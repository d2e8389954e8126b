#include "tui/events/marks.h"

#include <ctype.h>

#include "tui/state.h"

void marks_free(struct marks *marks)
{
	vec_free(marks->all);
	vec_free(marks->trail);
}

static struct user_mark *find(const struct marks *marks, char letter)
{
	vec_each(mark, marks->all)
		if (mark->letter == letter)
			return mark;
	return NULL;
}

void marks_set(struct browser *browser, char letter)
{
	struct marks *marks = &browser->marks;
	const struct position *cursor = viewport_cursor(&browser->viewport);

	if (!isascii(letter) || !isalnum(letter) || !cursor) {
		notify(browser, ROLE_TROUBLE,
		       cursor ? "a mark is named by a letter or a digit" : "there is no row to mark");
		return;
	}
	SCOPED(held_row) held = trace_row(browser->trace, cursor);
	struct user_mark mark = { letter, *cursor, held.row.event->time }, *earlier = find(marks, letter);

	if (earlier)
		*earlier = mark;
	else
		vec_push(marks->all, mark);
	marks->active = letter;
}

static void return_to(struct browser *browser, struct position position)
{
	const struct row_bitmap *selected =
		selection_bitmap_soon(browser->viewport.selection, trace_block(browser->trace, &position));

	jump_cancel(&browser->jump);
	browser->is_fill_stopped = false;
	viewport_place(&browser->viewport, &position);
	if (selected && !row_bitmap_has(selected, position.row))
		notify(browser, ROLE_TEXT, "a filter hides that row; this is the nearest");
}

void marks_go(struct browser *browser, char letter)
{
	const struct user_mark *mark = find(&browser->marks, letter);

	if (!mark) {
		notify(browser, ROLE_TROUBLE, "there is no mark %c", letter);
		return;
	}
	marks_leave_trail(browser, &mark->position);
	return_to(browser, mark->position);
}

void marks_show_event(struct browser *browser, const struct position *position)
{
	struct selection *shown = browser->viewport.selection;

	marks_leave_trail(browser, position);
	if (shown && !row_bitmap_has(selection_bitmap(shown, trace_block(browser->trace, position)), position->row))
		filtering_toggle_peek(browser);
	return_to(browser, *position);
	screen_reveal_events(&browser->screen);
	browser->screen.focus = browser->screen.events;
}

void marks_leave_trail(struct browser *browser, const struct position *destination)
{
	const struct position *cursor = viewport_cursor(&browser->viewport);
	const struct screen *screen = &browser->screen;
	unsigned tab = TAB_COUNT - 1;

	while (tab != TAB_EVENTS && !(screen->stack.count && screen->stack.at[0] == screen->tabs[tab]))
		tab--;
	if (cursor && (tab != TAB_EVENTS || !position_same_row(cursor, destination)))
		vec_push(browser->marks.trail, (struct footprint){ .position = *cursor, .tab = tab });
}

void marks_show_filtered(struct browser *browser, struct choice choice)
{
	struct marks *marks = &browser->marks;
	size_t steps = marks->trail.count;

	marks_leave_trail(browser, &POSITION_END);
	if (marks->trail.count > steps) {
		vec_last(marks->trail)->has_filtered = true;
		vec_last(marks->trail)->filter_changes = browser->filtering.earlier.count;
		vec_last(marks->trail)->active_mark = marks->active;
	}
	filtering_add(browser, choice);
	screen_show_events(&browser->screen);
}

void marks_go_back(struct browser *browser)
{
	struct marks *marks = &browser->marks;

	if (!marks->trail.count) {
		notify(browser, ROLE_TEXT, "there is no earlier place to go back to");
		return;
	}
	struct footprint last = marks->trail.at[--marks->trail.count];

	while (last.has_filtered && browser->filtering.earlier.count > last.filter_changes)
		filtering_undo(browser);
	if (last.has_filtered)
		marks->active = last.active_mark;
	return_to(browser, last.position);
	if (last.tab != TAB_EVENTS)
		screen_show_tab(&browser->screen, last.tab);
}

const struct user_mark *marks_active(const struct marks *marks)
{
	return find(marks, marks->active);
}

char marks_letter_at(const struct marks *marks, const struct position *position)
{
	char letter = '\0';

	vec_each(mark, marks->all)
		if (position_same_row(&mark->position, position) && (!letter || mark->letter == marks->active))
			letter = mark->letter;
	return letter;
}

void marks_range(const struct marks *marks, const struct position *cursor, struct position *from, struct position *to)
{
	const struct position *other = marks->active ? &marks_active(marks)->position : cursor;
	bool is_mark_first = position_before(other, cursor);

	*from = is_mark_first ? *other : *cursor;
	*to = position_after(is_mark_first ? *cursor : *other);
}
