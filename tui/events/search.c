#include "tui/events/search.h"

#include "tui/filter_prompt.h"
#include "tui/state.h"

static void query_free(struct query *query)
{
	filter_free(query->filter);
	*query = (struct query){ 0 };
}

void search_let_go(struct search *search)
{
	selection_free(search->selection);
	search->selection = NULL;
}

void search_free(struct search *search)
{
	search_let_go(search);
	query_free(&search->query);
	query_free(&search->typed);
	free(search->text);
}

bool search_clear(struct browser *browser)
{
	struct search *search = &browser->search;
	bool was_active = search->query.filter;

	if (browser->jump.kind == JUMP_MATCH)
		jump_cancel(&browser->jump);
	if (search->selection)
		strip_forget_matches(&browser->strip);
	search_let_go(search);
	query_free(&search->query);
	return was_active;
}

/* A bare word such as "sched" would be a filter too, but whoever types it after / means the text. */
static struct query parse(struct browser *browser, const char *text, struct error *fault)
{
	struct search *search = &browser->search;

	search->as_expression = (struct error){ 0 };
	struct filter *filter = filter_parse(browser->trace, slice_of(text), &search->as_expression);

	if (filter && filter_has_comparison(filter))
		return (struct query){ filter, true };
	filter_free(filter);
	return (struct query){ .filter = filter_for_text(browser->trace, slice_of(text),
							 browser->columns.time_mode == TIME_RECORDED, fault) };
}

void search_renew(struct browser *browser)
{
	if (!browser->search.query.is_expression && search_clear(browser))
		browser->search.query = parse(browser, browser->search.text, &(struct error){ 0 });
}

static void make_selection(struct browser *browser)
{
	struct search *search = &browser->search;

	if (search->selection || !search->query.filter)
		return;
	search->selection =
		selection_new(browser->trace, browser->viewport.selection,
			      &(struct selection_rule){ .filter = search->query.filter, .gap_rows = GAP_ROWS_DROPPED });
	search->counting = COUNTING_WANTED;
}

enum pace search_work(struct browser *browser)
{
	struct search *search = &browser->search;

	make_selection(browser);
	return search->selection ? counting_work(browser, &search->counting, search->selection) : PACE_DONE;
}

void search_next(struct browser *browser, int direction)
{
	struct search *search = &browser->search;

	if (!search->text) {
		notify(browser, ROLE_TEXT, "nothing has been searched for yet");
		return;
	}
	if (!search->query.filter)
		search->query = parse(browser, search->text, &(struct error){ 0 });
	make_selection(browser);
	if (search->counting == COUNTING_STOPPED)
		search->counting = COUNTING_WANTED;
	jump_start(browser, (struct jump){ .kind = JUMP_MATCH,
					   .selection = search->selection,
					   .from = jump_origin(browser, direction),
					   .direction = direction,
					   .wanted_row = search->text });
}

static void cancel(struct browser *browser)
{
	query_free(&browser->search.typed);
}

static void preview(struct browser *browser, const char *text, struct error *fault)
{
	cancel(browser);
	if (text[0])
		browser->search.typed = parse(browser, text, fault);
}

static bool accept(struct browser *browser, const char *text, struct error *fault)
{
	struct search *search = &browser->search;

	preview(browser, text, fault);
	if (fault->is_set)
		return false;
	if (text[0]) {
		search_clear(browser);
		free(search->text);
		search->text = memory_string(text);
		search->query = search->typed;
		search->typed = (struct query){ 0 };
	}
	search_next(browser, FORWARD);
	return true;
}

static void describe(struct browser *browser, struct line *out)
{
	const struct search *search = &browser->search;
	struct slice text = text_slice(&browser->prompt.text);
	bool resembles_filter = slice_contains(text, " == ") || slice_contains(text, "!=") ||
				slice_contains(text, " ~ ") || slice_contains(text, "=~") ||
				slice_contains(text, " < ") || slice_contains(text, " > ") || slice_contains(text, "@");

	if (!search->typed.filter)
		line_string(out, ROLE_QUIET, " a regular expression, or a filter");
	else if (search->typed.is_expression)
		line_printf(out, ROLE_QUIET, " as a filter  %s", filter_remark(search->typed.filter) ?: "");
	else if (resembles_filter && search->as_expression.is_set)
		line_printf(out, ROLE_QUIET, " as text, not a filter: %s", search->as_expression.text);
	else
		line_string(out, ROLE_QUIET, " as text");
}

void search_open_prompt(struct browser *browser)
{
	static const struct prompt_ops ops = { .label = "/",
					       .history_kind = '/',
					       .preview = preview,
					       .accept = accept,
					       .cancel = cancel,
					       .complete = filter_prompt_complete,
					       .describe = describe };

	prompt_open(browser, &ops, "");
}
