#include "tui/events/search.h"

static void query_free(struct query *query)
{
	filter_free(query->filter);
	*query = (struct query){ 0 };
}

void search_drop_selection(struct search *search)
{
	selection_free(search->selection);
	search->selection = NULL;
}

void search_free(struct search *search)
{
	search_drop_selection(search);
	query_free(&search->query);
	query_free(&search->typed);
	free(search->text);
}

bool search_clear(struct search *search)
{
	struct jump *jump = &search->navigation->jump;
	bool was_active = search->query.filter;

	if (jump->kind == JUMP_MATCH)
		jump_cancel(jump);
	if (search->selection)
		strip_forget_matches(search->strip);
	search_drop_selection(search);
	query_free(&search->query);
	return was_active;
}

/* A bare word such as "sched" would be a filter too, but whoever types it after / means the text. */
static struct query parse(struct search *search, const char *text, struct error *fault)
{
	search->as_expression = (struct error){ 0 };
	struct filter *filter = filter_parse(search->document->trace, slice_of(text), &search->as_expression);

	if (filter && filter_has_comparison(filter))
		return (struct query){ .filter = filter, .is_expression = true };
	filter_free(filter);
	return (struct query){ .filter = filter_for_text(search->document->trace, slice_of(text), !search->skips_times,
							 fault) };
}

void search_skip_times(struct search *search, bool skips_times)
{
	if (search->skips_times == skips_times)
		return;
	search->skips_times = skips_times;
	if (!search->query.is_expression && search_clear(search))
		search->query = parse(search, search->text, &(struct error){ 0 });
}

void search_take_types(struct search *search)
{
	query_free(&search->typed);
	if (!search->query.filter)
		return;
	query_free(&search->query);
	search->query = parse(search, search->text, &(struct error){ 0 });
}

static void make_selection(struct search *search)
{
	if (search->selection || !search->query.filter)
		return;
	search->selection =
		selection_new(search->document->trace, search->navigation->viewport.selection,
			      &(struct selection_rule){ .filter = search->query.filter, .gap_rows = GAP_ROWS_DROPPED });
	search->counting = COUNTING_WANTED;
}

enum pace search_work(struct search *search)
{
	make_selection(search);
	if (!search->selection)
		return PACE_DONE;
	return counting_work(&search->counting, search->document->trace, search->selection,
			     &search->navigation->viewport.anchor);
}

void search_next(struct search *search, int direction)
{
	if (!search->text) {
		notify(search->document, ROLE_TEXT, "nothing has been searched for yet");
		return;
	}
	if (!search->query.filter)
		search->query = parse(search, search->text, &(struct error){ 0 });
	make_selection(search);
	if (search->counting == COUNTING_STOPPED)
		search->counting = COUNTING_WANTED;
	navigation_jump(search->navigation,
			(struct jump){ .kind = JUMP_MATCH,
				       .selection = search->selection,
				       .from = navigation_search_origin(search->navigation, direction),
				       .direction = direction,
				       .wanted_row = search->text });
}

static void cancel(void *context)
{
	struct search *search = context;

	query_free(&search->typed);
}

static void preview(void *context, const char *text, struct error *fault)
{
	struct search *search = context;

	cancel(search);
	if (text[0])
		search->typed = parse(search, text, fault);
}

static bool accept(void *context, const char *text, struct error *fault)
{
	struct search *search = context;

	preview(search, text, fault);
	if (fault->is_set)
		return false;
	if (text[0]) {
		search_clear(search);
		free(search->text);
		search->text = memory_string(text);
		search->query = search->typed;
		search->typed = (struct query){ 0 };
	}
	search_next(search, FORWARD);
	return true;
}

static void complete(void *context, struct slice typed, struct completion *out)
{
	const struct document *document = ((const struct search *)context)->document;

	filter_complete(document->trace, document->event_counts, typed, out);
}

static void describe(void *context, const char *typed, struct line *out)
{
	const struct search *search = context;
	struct slice text = slice_of(typed);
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

void search_open_prompt(struct search *search, struct prompt *prompt)
{
	static const struct prompt_ops ops = { .label = "/",
					       .history_kind = '/',
					       .preview = preview,
					       .accept = accept,
					       .cancel = cancel,
					       .complete = complete,
					       .describe = describe };

	prompt_open(prompt, &ops, search, "");
}
