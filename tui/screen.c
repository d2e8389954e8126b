#include "tui/screen.h"

#include "tui/views/list.h"
#include "tui/views/why_view.h"

enum {
	LEAST_WIDTH = 30,
	LEAST_HEIGHT = 6,
	HEIGHT_FOR_STRIP = 12,
	HEIGHT_FOR_TIMELINE = 12,
	HEIGHT_FOR_TWO_STRIPS = 20,
	HEIGHT_FOR_STRIP_OVER_DETAIL = 30,
	HEIGHT_FOR_SIDE_PANES = 12,
	HEIGHT_FOR_BAND = 30,
	PANES_UNDER_WHY = 15,
	WIDTH_FOR_BAND = 80,
	LIST_BESIDE_PANES = 125,
	LOWEST_ASIDE = 6,
	HEADING_AND_ROW = 2,
	WIDTH_FOR_SIDE_DETAIL = 150,
	NARROWEST_PANES = 34,
	WIDEST_PANES = 50,
	WIDEST_DETAIL = 80,
};

static const enum tab side_panes[] = { TAB_HEADER, TAB_OPTIONS, TAB_BUFFERS };

void screen_start(struct screen *screen, struct browser *browser, struct event_list *list)
{
#define MAKE_TAB(X, id, make, ...) screen->tabs[TAB_##id] = make(browser);
	TABS(MAKE_TAB, )
	screen->list = list;
	screen->focus = screen->tabs[TAB_EVENTS];
	screen->detail = detail_view_new(browser);
	screen->why = why_view_new(browser);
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
	view->covers_list = screen->stack.count;
	vec_push(screen->visible, view);
}

/* Takes @width columns and one for a rule off the right of @area. */
static struct rect take_side(struct rect *area, int width)
{
	area->width -= width + 1;
	return (struct rect){ .y = area->y, .x = area->x + area->width + 1, .height = area->height, .width = width };
}

static int wanted_height(const struct view *view)
{
	return view->ops->wanted_height(view);
}

/* Each pane gets the rows that it wants, or else a fair share of what the shorter ones leave. */
static void place_panes_beside(struct screen *screen, struct rect area)
{
	int heights[COUNT_OF(side_panes)] = { 0 }, wanted[COUNT_OF(side_panes)], left = area.height;

	for (size_t i = 0; i < COUNT_OF(side_panes); i++)
		wanted[i] = wanted_height(screen->tabs[side_panes[i]]);
	for (int round = 0; round < area.height; round++) {
		for (size_t i = 0; i < COUNT_OF(side_panes) && left; i++) {
			left -= heights[i] < wanted[i];
			heights[i] += heights[i] < wanted[i];
		}
	}
	heights[COUNT_OF(side_panes) - 1] += left;
	for (size_t i = 0; i < COUNT_OF(side_panes); i++)
		place(screen, screen->tabs[side_panes[i]], rect_take_rows(&area, heights[i]));
}

static void place_panes_in_band(struct screen *screen, struct rect area)
{
	struct rect buffers = take_side(&area, area.width / 4);
	struct rect options = take_side(&area, area.width / 2);

	place(screen, screen->tabs[TAB_HEADER], area);
	place(screen, screen->tabs[TAB_OPTIONS], options);
	place(screen, screen->tabs[TAB_BUFFERS], buffers);
}

static int height_of_band(const struct screen *screen, int whole_height)
{
	int wanted = 0;

	for (size_t i = 0; i < COUNT_OF(side_panes); i++)
		wanted = MAX(wanted, wanted_height(screen->tabs[side_panes[i]]));
	return MIN(wanted, whole_height / 5);
}

/*
 * The panes stand beside the list only once that has its full width. The list keeps to that width until then too, so
 * that it loses nothing when they come. Returns their area, which is beside the list, above it or empty.
 */
static struct rect take_panes(const struct screen *screen, struct rect *area)
{
	struct rect whole = canvas_area();
	int spare = whole.width - LIST_BESIDE_PANES - 1;

	if (screen->aside || screen->hides_panes || whole.height < HEIGHT_FOR_SIDE_PANES)
		return (struct rect){ 0 };
	if (spare >= NARROWEST_PANES)
		return take_side(area, MIN(spare, WIDEST_PANES));
	bool has_band = whole.height >= HEIGHT_FOR_BAND && whole.width >= WIDTH_FOR_BAND && !screen->shows_timeline;
	struct rect band = rect_take_rows(area, has_band ? height_of_band(screen, whole.height) : 0);

	area->width = MIN(area->width, LIST_BESIDE_PANES);
	return band;
}

/* It grows with its rows, up to two thirds, and does not shrink while it is open, so that the list is steady. */
static int height_of_aside(struct screen *screen, int room)
{
	if (screen->sized_aside != screen->aside)
		screen->aside_rows = LOWEST_ASIDE;
	screen->sized_aside = screen->aside;
	screen->aside_rows = MAX(screen->aside_rows, screen->aside->ops->row_count(screen->aside) + 1);
	return (int)MIN(screen->aside_rows, (size_t)MAX(room - MAX(room / 3, HEADING_AND_ROW), HEADING_AND_ROW));
}

/* An explanation beside the list seldom fills a tall window, so the panes get the rows that it leaves. */
static struct rect take_panes_under_why(const struct screen *screen, struct rect *side)
{
	size_t needed = MAX(screen->why->ops->row_count(screen->why) + 2, (size_t)side->height / 2);
	struct rect panes = *side;

	if (screen->hides_panes || needed + PANES_UNDER_WHY > (size_t)side->height)
		return (struct rect){ 0 };
	*side = rect_take_rows(&panes, (int)needed);
	return panes;
}

static void lay_out_list(struct screen *screen, struct rect area)
{
	struct rect whole = canvas_area(), detail = { 0 }, timeline = { 0 };
	int strip_rows = (whole.height >= HEIGHT_FOR_STRIP) + (whole.height >= HEIGHT_FOR_TWO_STRIPS);

	if (screen->shows_timeline && whole.height >= HEIGHT_FOR_TIMELINE) {
		timeline = rect_take_rows(
			&area, MIN(wanted_height(screen->tabs[TAB_TIMELINE]), area.height / (screen->aside ? 3 : 2)));
		strip_rows = 0;
	}
	struct rect panes = take_panes(screen, &area);

	if (screen->aside && whole.width >= WIDTH_FOR_SIDE_DETAIL)
		detail = take_side(&area, MIN(whole.width * 2 / 5, WIDEST_DETAIL));
	if (screen->aside == screen->why && detail.height)
		panes = take_panes_under_why(screen, &detail);
	if (screen->aside && !detail.height && whole.height < HEIGHT_FOR_STRIP_OVER_DETAIL)
		strip_rows = 0;
	screen->list->strip.area = rect_take_rows(&area, MIN(event_list_matches(screen->list) ? 2 : 1, strip_rows));
	if (screen->aside && !detail.height) {
		detail = area;
		area = rect_take_rows(&detail, area.height - height_of_aside(screen, area.height));
	}
	screen->sized_aside = detail.x ? NULL : screen->aside;
	screen->tabs[TAB_EVENTS]->area = area;
	screen->list->navigation.viewport.height = view_page(screen->tabs[TAB_EVENTS]);
	if (screen->stack.count)
		return;
	place(screen, screen->tabs[TAB_EVENTS], area);
	if (detail.height)
		place(screen, screen->aside, detail);
	if (timeline.height)
		place(screen, screen->tabs[TAB_TIMELINE], timeline);
	if (panes.height && panes.x)
		place_panes_beside(screen, panes);
	else if (panes.height)
		place_panes_in_band(screen, panes);
}

bool screen_aside_wants_more(const struct screen *screen)
{
	if (!screen->aside || screen->stack.count)
		return false;
	size_t rows = screen->aside->ops->row_count(screen->aside);

	if (screen->aside->area.x)
		return screen_shows_panes(screen) && rows >= (size_t)screen->aside->area.height;
	return rows >= screen->aside_rows;
}

bool screen_shows_panes(const struct screen *screen)
{
	vec_each(view, screen->visible)
		if (*view == screen->tabs[TAB_HEADER] && !(*view)->covers_list)
			return true;
	return false;
}

/* A smaller window may have no room for the view that had the focus. */
static void settle_focus(struct screen *screen)
{
	bool is_focus_visible = false;

	vec_each(view, screen->visible)
		is_focus_visible |= *view == screen_focus(screen);
	if (!is_focus_visible)
		screen->focus = screen->tabs[TAB_EVENTS];
	vec_each(view, screen->visible)
		(*view)->has_focus = *view == screen_focus(screen);
}

void screen_lay_out(struct screen *screen)
{
	struct rect area = canvas_area();

	screen->is_too_small = area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT;
	area.width = MAX(area.width, LEAST_WIDTH);
	area.height = MAX(area.height, LEAST_HEIGHT);
	screen->visible.count = 0;
	screen->title = rect_take_rows(&area, 1);
	screen->status = area;
	area = rect_take_rows(&screen->status, area.height - 2);
	/* The list keeps its size while it is covered, so that it comes back as it was. */
	lay_out_list(screen, area);
	screen->caption = rect_take_rows(&area, MIN(screen_focus(screen)->ops->caption_rows, area.height / 3));
	if (screen->stack.count)
		place(screen, screen_focus(screen), area);
	settle_focus(screen);
}

static void draw_view(struct view *view)
{
	struct rect rule = { .y = view->area.y, .x = view->area.x - 1, .height = view->area.height, .width = 1 };
	SCOPED(line) bar = { 0 };

	line_string(&bar, ROLE_QUIET, glyph(GLYPH_BAR));
	for (int row = 0; view->area.x && row < rule.height; row++)
		canvas_line(&rule, row, &bar, EMPHASIS_NONE);
	view->overflow = 0;
	if (view->ops->draw_footer)
		view->ops->draw_footer(view);
	(view->ops->draw ?: list_draw)(view, view->has_focus ? EMPHASIS_SELECTED : EMPHASIS_PARKED);
}

bool screen_draw(struct screen *screen)
{
	const struct view *focus = screen_focus(screen);
	struct rect whole = canvas_area();
	SCOPED(line) line = { 0 };

	if (screen->is_too_small) {
		line_printf(&line, ROLE_TEXT, "too small: needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT);
		canvas_line(&whole, 0, &line, EMPHASIS_NONE);
		return false;
	}
	if (!screen->stack.count)
		event_list_draw_strip(screen->list);
	for (int row = 0; row < screen->caption.height; row++, line_clear(&line)) {
		focus->ops->format_caption(focus, row, &line);
		canvas_line(&screen->caption, row, &line, EMPHASIS_NONE);
	}
	vec_each(view, screen->visible)
		draw_view(*view);
	return true;
}

struct view *screen_view_at(const struct screen *screen, int y, int x)
{
	vec_each(view, screen->visible)
		if (rect_has(&(*view)->area, y, x))
			return *view;
	return NULL;
}

/* Returns TAB_COUNT for a view that is no tab. */
static enum tab tab_of(const struct screen *screen, const struct view *view)
{
	enum tab tab = 0;

	while (tab < TAB_COUNT && screen->tabs[tab] != view)
		tab++;
	return tab;
}

static void note_front_tab(struct screen *screen)
{
	enum tab tab = screen->stack.count ? tab_of(screen, screen->stack.at[0]) : TAB_EVENTS;

	screen->list->navigation.front_tab = tab == TAB_COUNT ? TAB_EVENTS : tab;
}

void screen_push(struct screen *screen, struct view *view)
{
	vec_push(screen->stack, view);
	note_front_tab(screen);
}

void screen_pop(struct screen *screen)
{
	struct view *view = screen->stack.at[--screen->stack.count];

	screen->visible.count = 0;
	note_front_tab(screen);
	if (tab_of(screen, view) == TAB_COUNT)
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
	screen->focus = screen->tabs[TAB_EVENTS];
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

	/* Tab goes back and forth between an explanation and its events, past the panes, which are placed last. */
	if (screen->aside && screen_shows_panes(screen))
		count -= COUNT_OF(side_panes);
	for (size_t i = 0; !screen->stack.count && i < count; i++) {
		if (screen->visible.at[i] == screen->focus) {
			screen->focus = screen->visible.at[(i + count + (size_t)direction) % count];
			return;
		}
	}
	if (!screen->stack.count)
		screen->focus = screen->tabs[TAB_EVENTS];
}

void screen_drop_selection(struct screen *screen)
{
	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		if (screen->tabs[tab]->ops->drop_selection)
			screen->tabs[tab]->ops->drop_selection(screen->tabs[tab]);
}

/* A tab may be on the stack too, and is then visited twice. */
static void visit_views(struct screen *screen, void (*visit)(struct view *view))
{
	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		visit(screen->tabs[tab]);
	vec_each(view, screen->stack)
		visit(*view);
	visit(screen->detail);
	visit(screen->why);
}

static void drop_types(struct view *view)
{
	if (view->ops->drop_types)
		view->ops->drop_types(view);
}

static void take_types(struct view *view)
{
	if (view->ops->take_types)
		view->ops->take_types(view);
}

void screen_drop_types(struct screen *screen)
{
	visit_views(screen, drop_types);
}

void screen_take_types(struct screen *screen)
{
	visit_views(screen, take_types);
}

bool screen_can_close(const struct screen *screen)
{
	return screen->stack.count || screen->aside || screen->focus != screen->tabs[TAB_EVENTS];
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
