#include "tui/views/view.h"

enum { SIDEWAYS_STEP = 16, NARROWEST_BAR_IN_MAIL = 10 };

int64_t view_steps(const struct view *view, enum action action, bool *scrolls)
{
	int page = view_page(view);

	*scrolls = action != ACT_DOWN && action != ACT_UP;
	switch (action) {
	case ACT_DOWN:
		return 1;
	case ACT_UP:
		return -1;
	case ACT_PAGE_DOWN:
		return page;
	case ACT_PAGE_UP:
		return -page;
	case ACT_HALF_DOWN:
		return (page + 1) / 2;
	case ACT_HALF_UP:
		return -(page + 1) / 2;
	default:
		return 0;
	}
}

bool view_scroll_sideways(struct view *view, enum action action)
{
	int step = MIN(SIDEWAYS_STEP, view->area.width / 2);

	if (action == ACT_LEFT)
		view->shift = MAX(view->shift - step, 0);
	if (action == ACT_RIGHT && view->overflow > 0) {
		view->shift += step;
		view->overflow -= step;
	}
	return action == ACT_LEFT || action == ACT_RIGHT;
}

int view_shift_for_match(const struct view *view, const struct line *line, int frozen)
{
	int width = view->area.width, from, to;

	if (!line_find_match(line, &from, &to) || to + (to < line->width) <= width)
		return 0;
	/* The match goes in the middle if it fits. Otherwise it starts just clear of the mark of the cut. */
	int margin = MAX((width - frozen - (to - from)) / 2, 1);

	return CLAMP(from - frozen - margin, 0, line->width - width);
}

int view_room_for_bar(const struct view *view, const struct line *line, int widest)
{
	if (view->is_for_mail)
		return CLAMP(MAIL_WIDTH - line->width, NARROWEST_BAR_IN_MAIL, widest);
	return MIN(view->area.width - line->width, widest);
}

void view_draw_row(struct view *view, int row, struct line *line, int frozen, enum emphasis emphasis)
{
	line_shift(line, frozen, view->shift);
	view->overflow = MAX(view->overflow, line->width - view->area.width);
	canvas_line(&view->area, row + 1, line, emphasis);
}

void view_free(struct view *view)
{
	if (view->ops->release)
		view->ops->release(view);
	pattern_free(view->pattern);
	free(view);
}
