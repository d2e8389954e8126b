/* Which views are on the screen, where, and which one the keys go to. */
#pragma once

#include "tui/view.h"

struct screen {
	struct view *events, *detail, *panes[PANE_COUNT];
	struct view *focus; /* among those above, while the stack is empty */
	bool shows_detail, hides_panes;
	VEC(struct view *) stack; /* the last of these has the whole screen */

	/* From screen_lay_out(). */
	struct rect title, status;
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

/* It takes over a view that is not one of the panes. */
void screen_push(struct screen *screen, struct view *view);
void screen_pop(struct screen *screen);

/* Close what covers the list; or that and the details, and give the list the focus. */
void screen_reveal_events(struct screen *screen);
void screen_show_events(struct screen *screen);

void screen_show_detail(struct screen *screen);
void screen_show_pane(struct screen *screen, enum pane pane);
void screen_move_focus(struct screen *screen, int direction);

/* One step back toward the bare list. False if it is there already. */
bool screen_can_close(const struct screen *screen);
bool screen_close(struct screen *screen);
