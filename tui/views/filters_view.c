/* The stack of filters, with what each one leaves. */
#include "base/text/number.h"
#include "tui/filter_prompt.h"
#include "tui/views/host.h"

static size_t row_count(const struct view *view)
{
	return host_filtering(view)->stack->layers.count;
}

static void format_heading(const struct view *view, struct line *out)
{
	line_printf(out, ROLE_ACCENT, " %s ", view->title);
	line_string(out, ROLE_QUIET, "and the events left after each ");
}

static enum role role_of_count(bool is_final, uint64_t events)
{
	if (!is_final)
		return ROLE_QUIET;
	return events ? ROLE_TEXT : ROLE_TROUBLE;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct layer *layer = &host_filtering(view)->stack->layers.at[row];
	struct count count = selection_count(view->document->trace, layer->selection);

	line_printf(out, ROLE_TEXT, " %2zu [%c] %-4s ", row + 1, layer->is_off ? ' ' : 'x',
		    layer->is_inverted ? "hide" : "only");
	if (layer->is_off)
		line_printf(out, ROLE_QUIET, "%13s ", "off");
	else
		line_printf(out, role_of_count(count.is_final, count.events), "%13s%c", grouped(count.events).text,
			    count.is_final ? ' ' : '+');
	line_printf(out, layer->is_off ? ROLE_QUIET : ROLE_TEXT, " %s", layer->text);
}

static const char *why_empty(const struct view *view)
{
	(void)view;
	return "There are no filters.";
}

static bool perform(struct view *view, enum action action)
{
	if (key_bindings[action].scope != SCOPE_FILTER_PANEL || view->cursor >= row_count(view))
		return false;
	if (action == ACT_EDIT_FILTER) {
		filter_prompt_open(host_prompt(view), host_filtering(view), view->cursor);
		return true;
	}
	SCOPED(choices) wanted = choices_copy(&host_filtering(view)->chosen);
	struct choice *choice = &wanted.list.at[view->cursor];

	choice->is_off ^= action == ACT_TOGGLE_FILTER;
	choice->is_inverted ^= action == ACT_INVERT_FILTER;
	if (action == ACT_DELETE_FILTER)
		choices_remove(&wanted, view->cursor);
	filtering_choose_or_notify(host_filtering(view), &wanted);
	return true;
}

struct view *filters_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(FILTER_PANEL) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.row_count = row_count,
		.format_row = format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
	};
	struct view *view = NEW(struct view);

	*view = view_for(browser, &ops, "Filters");
	return view;
}
