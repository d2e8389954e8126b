/* Which views are on the screen, where, and which one the keys go to. */
#pragma once

#include "tui/views/view.h"

/* The numbered views, which last as long as the browser. Their keys are in the same order, from ACT_VIEW_EVENTS. */
enum tab {
	TAB_EVENTS,
	TAB_FIRST_PANE,
	TAB_TIMELINE = TAB_FIRST_PANE + PANE_COUNT,
	TAB_STATE,
	TAB_TASKS,
	TAB_LATENCY,
	TAB_STATISTICS,
	TAB_CALLS,
	TAB_COUNT
};

struct screen {
	struct view *tabs[TAB_COUNT], *events, *detail, *why;
	struct view *aside; /* beside the list or under it, as the details are; may be NULL */
	struct view *focus; /* among those round the list, while the stack is empty */
	bool shows_timeline, hides_panes;
	VEC(struct view *) stack; /* the last of these has the whole screen */

	/* From screen_lay_out(). */
	struct rect title, caption, status;
	VEC(struct view *) visible;
	bool is_too_small;
};

void screen_start(struct browser *browser);
void screen_free(struct screen *screen);

void screen_lay_out(struct browser *browser);
void screen_draw(struct browser *browser);

static inline struct view *screen_focus(const struct screen *screen)
{
	return screen->stack.count ? *vec_last(screen->stack) : screen->focus;
}

/* NULL if there is no view there. */
struct view *screen_view_at(const struct screen *screen, int y, int x);

/* It takes over a view that is not one of the tabs. */
void screen_push(struct screen *screen, struct view *view);
void screen_pop(struct screen *screen);

/* Close what covers the list; or that and what is beside it, and give the list the focus. */
void screen_reveal_events(struct screen *screen);
void screen_show_events(struct screen *screen);

/* It gets the focus, and stays its owner's. */
void screen_show_aside(struct screen *screen, struct view *view);
void screen_show_tab(struct screen *screen, enum tab tab);
void screen_move_focus(struct screen *screen, int direction);

/* Before the selection that is shown is freed. */
void screen_let_go(struct screen *screen);

/* One step back toward the bare list. False if it is there already. */
bool screen_can_close(const struct screen *screen);
bool screen_close(struct screen *screen);
