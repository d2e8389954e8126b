/* Which views are on the screen, where, and which one the keys go to. */
#pragma once

#include "tui/events/event_list.h"
#include "tui/views/view.h"

struct screen {
	struct event_list *list;
	struct view *tabs[TAB_COUNT], *detail, *why;
	struct view *aside; /* beside the list or under it, as the details are; may be NULL */
	struct view *focus; /* among those round the list, while the stack is empty */
	bool shows_timeline, hides_panes;
	VEC(struct view *) stack; /* the last of these has the whole screen */

	/* screen_lay_out() sets these. */
	struct rect title, caption, status;
	VEC(struct view *) visible;
	bool is_too_small;
	const struct view *sized_aside;
	size_t aside_rows; /* the most that it has wanted */
};

void screen_start(struct screen *screen, struct browser *browser, struct event_list *list);
void screen_free(struct screen *screen);

void screen_lay_out(struct screen *screen);

/* Has the view under the list, or above the panes, got more rows since it was laid out? */
bool screen_aside_wants_more(const struct screen *screen);

/* Are the header, options and buffers panes beside the list, or above it? */
bool screen_shows_panes(const struct screen *screen);

/* Draws all between the title row and the status row. Returns false, having said so, if the window is too small. */
bool screen_draw(struct screen *screen);

static inline struct view *screen_focus(const struct screen *screen)
{
	return screen->stack.count ? *vec_last(screen->stack) : screen->focus;
}

/* Returns NULL if there is no view there. */
struct view *screen_view_at(const struct screen *screen, int y, int x);

/* Covers the screen with @view. The screen takes it over, and frees it when it is popped, unless it is a tab. */
void screen_push(struct screen *screen, struct view *view);
void screen_pop(struct screen *screen);

/* The first closes what covers the list. The second also closes what is beside it, and gives it the focus. */
void screen_reveal_events(struct screen *screen);
void screen_show_events(struct screen *screen);

/* The view gets the focus. The screen does not take it over. */
void screen_show_aside(struct screen *screen, struct view *view);
void screen_show_tab(struct screen *screen, enum tab tab);
void screen_move_focus(struct screen *screen, int direction);

/* Call it before the selection that is shown is freed. */
void screen_drop_selection(struct screen *screen);

/* These call each view's operation of that name. */
void screen_drop_types(struct screen *screen);
void screen_take_types(struct screen *screen);

/* To close is to take one step back toward the bare list. Both return false if the screen is there already. */
bool screen_can_close(const struct screen *screen);
bool screen_close(struct screen *screen);
