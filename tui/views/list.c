#include "tui/views/list.h"

#include "base/text/number.h"
#include "tui/views/host.h"
#include "tui/widgets/wrap.h"

static void keep_cursor_in_sight(struct view *view)
{
	size_t count = view->ops->row_count(view), page = (size_t)view_page(view);

	view->cursor = MIN(view->cursor, count - !!count);
	view->top = CLAMP(view->top, view->cursor - MIN(view->cursor, page - 1), view->cursor);
	view->top = MIN(view->top, count - MIN(count, page));
}

void list_step(struct view *view, int64_t steps, bool scrolls)
{
	view->cursor = (size_t)MAX((int64_t)view->cursor + steps, 0);
	if (scrolls)
		view->top = (size_t)MAX((int64_t)view->top + steps, 0);
	keep_cursor_in_sight(view);
}

static void draw_heading(const struct view *view, bool has_focus)
{
	size_t count = view->ops->row_count(view);
	SCOPED(line) line = { 0 };
	SCOPED(line) place = { 0 };

	line_string(&line, ROLE_QUIET, glyph(GLYPH_RULE));
	if (view->ops->format_heading)
		view->ops->format_heading(view, &line);
	else
		line_printf(&line, has_focus ? ROLE_ACCENT : ROLE_HEADING, " %s ", view->title);
	if (count > (size_t)view_page(view))
		line_printf(&place, ROLE_QUIET, " %s/%s %s", grouped(view->cursor + 1).text, grouped(count).text,
			    glyph(GLYPH_RULE));
	line_fill(&line, ROLE_QUIET, glyph(GLYPH_RULE), view->area.width - place.width);
	if (line.width + place.width <= view->area.width)
		line_append(&line, &place);
	canvas_line(&view->area, 0, &line, EMPHASIS_NONE);
}

void list_draw(struct view *view, enum emphasis cursor)
{
	size_t count = view->ops->row_count(view);
	SCOPED(line) line = { 0 };

	keep_cursor_in_sight(view);
	draw_heading(view, cursor == EMPHASIS_SELECTED);
	for (size_t row = view->top; row < MIN(count, view->top + (size_t)view_page(view)); row++) {
		line_clear(&line);
		view->ops->format_row(view, row, &line);
		if (view->pattern)
			mark_matches(view->pattern, text_slice(&line.text), line.roles.at);
		view_draw_row(view, (int)(row - view->top), &line, 0,
			      row == view->cursor && cursor == EMPHASIS_SELECTED ? cursor : EMPHASIS_NONE);
	}
	if (!count && view->ops->why_empty)
		draw_wrapped(&view->area, 1, 1, ROLE_QUIET, slice_of(view->ops->why_empty(view)));
}

static void find(struct view *view, int direction)
{
	size_t count = view->ops->row_count(view);
	SCOPED(line) line = { 0 };

	for (size_t passed = 1; view->pattern && passed <= count; passed++) {
		size_t row = (view->cursor + (direction == FORWARD ? passed : count - passed)) % count;

		line_clear(&line);
		view->ops->format_row(view, row, &line);
		/* The margin is trimmed, so that ^ means the start of the text. */
		if (!pattern_find(view->pattern, slice_trim(text_slice(&line.text)), 0, NULL))
			continue;
		if (direction == FORWARD ? row <= view->cursor : row >= view->cursor)
			notify_wrapped(view->document, direction);
		if (row < view->top || row >= view->top + (size_t)view_page(view))
			view->top = row - MIN(row, (size_t)view_page(view) / 3);
		view->cursor = row;
		mark_matches(view->pattern, text_slice(&line.text), line.roles.at);
		view->shift = view_shift_for_match(view, &line, 0);
		return;
	}
	notify(view->document, ROLE_TROUBLE, view->pattern ? "no match" : "nothing has been searched for here");
}

static bool accept_search(void *context, const char *text, struct error *fault)
{
	struct view *view = context;
	struct pattern *pattern = text[0] ? pattern_compile(slice_of(text), PATTERN_REGEX, fault) : NULL;

	if (pattern) {
		pattern_free(view->pattern);
		view->pattern = pattern;
	}
	if (!fault->is_set)
		(view->ops->find ?: find)(view, FORWARD);
	return !fault->is_set;
}

bool list_perform(struct view *view, enum action action)
{
	static const struct prompt_ops search_prompt = { .label = "/", .history_kind = '/', .accept = accept_search };
	bool scrolls;
	int64_t steps = view_steps(view, action, &scrolls);

	if (steps)
		list_step(view, steps, scrolls);
	else if (action == ACT_FIRST || action == ACT_LAST)
		list_step(view, action == ACT_LAST ? INT32_MAX : -INT32_MAX, false);
	else if (action == ACT_SEARCH)
		prompt_open(host_prompt(view), &search_prompt, view, "");
	else if (action == ACT_NEXT_MATCH || action == ACT_PREVIOUS_MATCH)
		(view->ops->find ?: find)(view, action == ACT_NEXT_MATCH ? FORWARD : BACKWARD);
	else
		return view_scroll_sideways(view, action);
	return true;
}
