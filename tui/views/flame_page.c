#include "tui/views/flame_page.h"

#include "tui/views/branch_search.h"
#include "tui/widgets/branch_name.h"

enum { NARROWEST_NAME = 12 };

bool flame_page_draw_heading(const struct flame_page *page, const struct line *figures, struct rect *area)
{
	const struct flame *flame = &page->flame;
	struct rect heading = rect_take_rows(area, 1);
	SCOPED(line) line = { 0 };

	line_printf(&line, ROLE_QUIET, "%s ", glyph(GLYPH_RULE));
	bool is_whole = line_add_branch(&line, ROLE_ACCENT, &flame->outline->branches.at[flame->cursor],
					MAX(heading.width - line.width - figures->width - 1, NARROWEST_NAME));

	line_append(&line, figures);
	line_string(&line, ROLE_TEXT, " ");
	line_fill(&line, ROLE_QUIET, glyph(GLYPH_RULE), heading.width);
	canvas_line(&heading, 0, &line, EMPHASIS_NONE);
	return is_whole;
}

static void describe_zoom(const struct flame *flame, int width, struct line *out)
{
	const struct branch *zoomed = &flame->outline->branches.at[flame->zoomed];

	line_printf(out, ROLE_TEXT, " %s shows all; zoomed to %.2f%%, ", key_of(ACT_FIRST).text,
		    outline_percent(flame->outline, outline_weight(flame->outline, zoomed)));
	line_add_branch(out, ROLE_TEXT, zoomed, width - out->width);
}

void flame_page_draw_graph(struct flame_page *page, const struct view *view, const struct line *legend,
			   struct rect area)
{
	struct rect graph = rect_take_rows(&area, MAX(area.height - 1, 1));
	SCOPED(line) line = { 0 };

	/* This may zoom, so it comes before the row that tells of that. */
	flame_draw(&page->flame, view->pattern, &graph);
	if (page->matches.text[0])
		line_printf(&line, ROLE_ACCENT, " %s ", page->matches.text);
	if (page->flame.zoomed != OUTLINE_ROOT)
		describe_zoom(&page->flame, area.width, &line);
	if (legend && (!line.width || line.width + legend->width <= area.width))
		line_append(&line, legend);
	canvas_line(&area, 0, &line, EMPHASIS_NONE);
}

bool flame_page_perform(struct flame_page *page, const struct view *view, enum action action)
{
	struct flame *flame = &page->flame;
	bool scrolls;
	int64_t steps = action == ACT_LAST ? INT32_MAX : view_steps(view, action, &scrolls);

	if (!flame->outline)
		return false;
	if (action == ACT_FIRST)
		flame->cursor = flame->zoomed = OUTLINE_ROOT;
	else if (steps)
		flame_step(flame, steps);
	else
		return flame_perform(flame, action, view->area.width);
	return true;
}

void flame_page_step(struct flame_page *page, int64_t steps)
{
	if (page->flame.outline)
		flame_step(&page->flame, steps);
}

void flame_page_click(struct flame_page *page, const struct view *view, int x, int row)
{
	if (page->flame.outline && row >= 0)
		page->flame.cursor = flame_branch_at(&page->flame, row, x - view->area.x, view->area.width);
}

bool flame_page_find(struct flame_page *page, struct view *view, int direction)
{
	struct flame *flame = &page->flame;

	if (!flame->outline)
		return false;
	if (view->pattern)
		page->matches = branch_search_total(flame->outline, view->pattern);
	uint32_t found = branch_search_next(view, flame->outline, flame->cursor, direction);

	if (found)
		flame->cursor = found;
	return found;
}
