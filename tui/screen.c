#include "tui/screen.h"

#include "tui/state.h"
#include "tui/views/timeline_view.h"
#include "tui/views/why_view.h"
#include "tui/widgets/list.h"

enum {
	LEAST_WIDTH = 30,
	LEAST_HEIGHT = 6,
	HEIGHT_FOR_STRIP = 12,
	HEIGHT_FOR_TIMELINE = 12,
	HEIGHT_FOR_TWO_STRIPS = 20,
	HEIGHT_FOR_STRIP_OVER_DETAIL = 30,
	HEIGHT_FOR_SIDE_PANES = 12,
	WIDTH_FOR_SIDE_PANES = 120,
	WIDTH_FOR_SIDE_DETAIL = 150,
	NARROWEST_PANES = 41,
	WIDEST_PANES = 50,
	WIDEST_DETAIL = 80,
};

void screen_start(struct browser *browser)
{
	struct screen *screen = &browser->screen;

	screen->focus = screen->events = screen->tabs[TAB_EVENTS] = events_view_new(browser);
	screen->detail = detail_view_new(browser);
	for (enum pane pane = 0; pane < PANE_COUNT; pane++)
		screen->tabs[TAB_FIRST_PANE + pane] = pane_view_new(browser, pane);
	screen->tabs[TAB_TIMELINE] = timeline_view_new(browser);
	screen->tabs[TAB_STATE] = state_view_new(browser);
	screen->tabs[TAB_TASKS] = tasks_view_new(browser);
	screen->tabs[TAB_LATENCY] = latency_view_new(browser);
	screen->why = why_view_new(browser);
	screen->tabs[TAB_STATISTICS] = stats_view_new(browser);
	screen->tabs[TAB_CALLS] = calls_view_new(browser);
}

void screen_free(struct screen *screen)
{
	screen_reveal_events(screen);

	view_free(screen->detail);
	view_free(screen->why);
	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		view_free(screen->tabs[tab]);
	vec_free(screen->stack);
	vec_free(screen->visible);
}

static void place(struct screen *screen, struct view *view, struct rect area)
{
	view->area = area;
	vec_push(screen->visible, view);
}

/* Take @width columns and one for a rule off the right of @area. */
static struct rect take_side(struct rect *area, int width)
{
	area->width -= width + 1;
	return (struct rect){ .y = area->y, .x = area->x + area->width + 1, .height = area->height, .width = width };
}

static void lay_out_list(struct browser *browser, struct rect area)
{
	struct screen *screen = &browser->screen;
	struct rect whole = canvas_area(), detail = { 0 }, panes = { 0 }, timeline = { 0 };
	int strip_rows = (whole.height >= HEIGHT_FOR_STRIP) + (whole.height >= HEIGHT_FOR_TWO_STRIPS);

	if (screen->shows_timeline && whole.height >= HEIGHT_FOR_TIMELINE) {
		timeline = rect_take_rows(&area, MIN(timeline_view_height(screen->tabs[TAB_TIMELINE]),
						     area.height / (screen->aside ? 3 : 2)));
		strip_rows = 0;
	}
	if (screen->aside && whole.width >= WIDTH_FOR_SIDE_DETAIL)
		detail = take_side(&area, MIN(whole.width * 2 / 5, WIDEST_DETAIL));
	else if (!screen->aside && !screen->hides_panes && whole.width >= WIDTH_FOR_SIDE_PANES &&
		 whole.height >= HEIGHT_FOR_SIDE_PANES)
		panes = take_side(&area, CLAMP(whole.width / 4, NARROWEST_PANES, WIDEST_PANES));
	if (screen->aside && !detail.height && whole.height < HEIGHT_FOR_STRIP_OVER_DETAIL)
		strip_rows = 0;
	browser->strip.area = rect_take_rows(&area, MIN(strip_height(browser), strip_rows));
	if (screen->aside && !detail.height) {
		detail = area;
		area = rect_take_rows(&detail, MAX(area.height / 3, 2));
	}
	screen->events->area = area;
	browser->viewport.height = view_page(screen->events);
	if (screen->stack.count)
		return;
	place(screen, screen->events, area);
	if (detail.height)
		place(screen, screen->aside, detail);
	if (timeline.height)
		place(screen, screen->tabs[TAB_TIMELINE], timeline);
	for (int pane = 0; panes.width && pane < PANE_COUNT; pane++)
		place(screen, screen->tabs[TAB_FIRST_PANE + pane],
		      rect_take_rows(&panes, panes.height / (PANE_COUNT - pane)));
}

void screen_lay_out(struct browser *browser)
{
	struct screen *screen = &browser->screen;
	struct rect area = canvas_area();
	bool is_focus_visible = false;

	screen->is_too_small = area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT;
	area.width = MAX(area.width, LEAST_WIDTH);
	area.height = MAX(area.height, LEAST_HEIGHT);
	screen->visible.count = 0;
	screen->title = rect_take_rows(&area, 1);
	screen->status = area;
	area = rect_take_rows(&screen->status, area.height - 2);
	/* The list keeps its size while it is covered, so that it comes back as it was. */
	lay_out_list(browser, area);
	screen->caption = rect_take_rows(&area, MIN(screen_focus(screen)->ops->caption_rows, area.height / 3));
	if (screen->stack.count) {
		place(screen, screen_focus(screen), area);
		return;
	}
	vec_each(view, screen->visible)
		is_focus_visible |= *view == screen->focus;
	if (!is_focus_visible)
		screen->focus = screen->events;
}

static void draw_view(struct view *view, bool has_focus)
{
	struct rect rule = { .y = view->area.y, .x = view->area.x - 1, .height = view->area.height, .width = 1 };
	SCOPED(line) bar = { 0 };

	line_string(&bar, ROLE_QUIET, glyph(GLYPH_BAR));
	for (int row = 0; view->area.x && row < rule.height; row++)
		canvas_line(&rule, row, &bar, EMPHASIS_NONE);
	view->overflow = 0;
	(view->ops->draw ?: list_draw)(view, has_focus ? EMPHASIS_SELECTED : EMPHASIS_PARKED);
}

void screen_draw(struct browser *browser)
{
	struct screen *screen = &browser->screen;
	struct rect whole = canvas_area();
	SCOPED(line) line = { 0 };

	canvas_begin();
	if (screen->is_too_small) {
		line_printf(&line, ROLE_TEXT, "too small: needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT);
		canvas_line(&whole, 0, &line, EMPHASIS_NONE);
	} else {
		status_draw_title(browser, &screen->title);
		if (!screen->stack.count)
			strip_draw(browser);
		for (int row = 0; row < screen->caption.height; row++, line_clear(&line)) {
			screen_focus(screen)->ops->format_caption(screen_focus(screen), row, &line);
			canvas_line(&screen->caption, row, &line, EMPHASIS_NONE);
		}
		vec_each(view, screen->visible)
			draw_view(*view, *view == screen_focus(screen));
		(browser->prompt.ops ? prompt_draw : status_draw)(browser, &screen->status);
	}
	canvas_finish();
}

struct view *screen_view_at(const struct screen *screen, int y, int x)
{
	vec_each(view, screen->visible)
		if (rect_has(&(*view)->area, y, x))
			return *view;
	return NULL;
}

void screen_push(struct screen *screen, struct view *view)
{
	vec_push(screen->stack, view);
}

void screen_pop(struct screen *screen)
{
	struct view *view = screen->stack.at[--screen->stack.count];

	screen->visible.count = 0;
	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		if (view == screen->tabs[tab])
			return;
	view_free(view);
}

void screen_reveal_events(struct screen *screen)
{
	while (screen->stack.count)
		screen_pop(screen);
}

void screen_show_events(struct screen *screen)
{
	screen_reveal_events(screen);
	screen->aside = NULL;
	screen->focus = screen->events;
}

void screen_show_aside(struct screen *screen, struct view *view)
{
	screen_reveal_events(screen);
	screen->focus = screen->aside = view;
}

void screen_show_tab(struct screen *screen, enum tab tab)
{
	screen_reveal_events(screen);
	if (tab == TAB_EVENTS)
		screen_show_events(screen);
	else
		screen_push(screen, screen->tabs[tab]);
}

void screen_move_focus(struct screen *screen, int direction)
{
	size_t count = screen->visible.count;

	for (size_t i = 0; !screen->stack.count && i < count; i++) {
		if (screen->visible.at[i] == screen->focus) {
			screen->focus = screen->visible.at[(i + count + (size_t)direction) % count];
			return;
		}
	}
}

void screen_let_go(struct screen *screen)
{
	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		if (screen->tabs[tab]->ops->let_go)
			screen->tabs[tab]->ops->let_go(screen->tabs[tab]);
}

bool screen_can_close(const struct screen *screen)
{
	return screen->stack.count || screen->aside || screen->focus != screen->events;
}

bool screen_close(struct screen *screen)
{
	bool can_close = screen_can_close(screen);

	if (screen->stack.count)
		screen_pop(screen);
	else
		screen_show_events(screen);
	return can_close;
}
