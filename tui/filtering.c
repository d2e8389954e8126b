#include "tui/filtering.h"

#include "tui/state.h"

struct choices choices_copy(const struct choices *choices)
{
	struct choices copy = { 0 };

	vec_each(choice, choices->list)
		vec_push(copy.list, *choice);
	return copy;
}

void choices_remove(struct choices *choices, size_t index)
{
	struct choice *choice = &choices->list.at[index];

	memmove(choice, choice + 1, (--choices->list.count - index) * sizeof(*choice));
}

void choices_free(struct choices *choices)
{
	vec_free(choices->list);
}

enum pace counting_work(struct browser *browser, enum counting *counting, struct selection *selection)
{
	if (*counting == COUNTING_WANTED && trace_is_indexed(browser->trace)) {
		selection_start_counting(selection, &browser->viewport.anchor);
		*counting = COUNTING_BEGUN;
	}
	return *counting == COUNTING_STOPPED || selection_count(browser->trace, selection).is_final ? PACE_DONE
												    : PACE_WAITING;
}

bool counting_stop(struct browser *browser, enum counting *counting, struct selection *selection)
{
	if (!selection || *counting == COUNTING_STOPPED || selection_count(browser->trace, selection).is_final)
		return false;
	selection_pause_counting(selection);
	*counting = COUNTING_STOPPED;
	return true;
}

void filtering_resume_count(struct filtering *filtering)
{
	filtering->counting = COUNTING_WANTED;
}

static void keep_texts(struct filtering *filtering)
{
	vec_each(choice, filtering->chosen.list)
		choice->text = arena_string(&filtering->texts, slice_of(choice->text));
}

/* All that is built on the selection that is shown must go before that does. */
static void let_go(struct browser *browser)
{
	screen_let_go(&browser->screen);
	graph_rows_stop(&browser->graph);
	jump_cancel(&browser->jump);
	strip_forget_matches(&browser->strip);
	search_let_go(&browser->search);
	status_forget_rank(&browser->status);
	viewport_select(&browser->viewport, NULL);
}

static void take_up(struct browser *browser)
{
	struct filtering *filtering = &browser->filtering;

	viewport_select(&browser->viewport, filtering->is_peeking ? NULL : filter_stack_top(filtering->stack));
	browser->is_fill_stopped = false;
}

void filtering_start(struct browser *browser, struct filter_stack *stack)
{
	struct filtering *filtering = &browser->filtering;

	filtering->stack = stack;
	vec_each(layer, stack->layers)
		vec_push(filtering->chosen.list, (struct choice){ .text = layer->text,
								  .is_inverted = layer->is_inverted,
								  .is_off = layer->is_off });
	keep_texts(filtering);
	take_up(browser);
}

void filtering_free(struct filtering *filtering)
{
	vec_each(choices, filtering->earlier)
		choices_free(choices);
	vec_free(filtering->earlier);
	choices_free(&filtering->chosen);
	arena_free(&filtering->texts);
}

static bool is_shown_as(const struct layer *layer, const struct choice *choice)
{
	return layer->is_inverted == choice->is_inverted && layer->is_off == choice->is_off &&
	       strcmp(layer->text, choice->text) == 0;
}

bool filtering_preview(struct browser *browser, const struct choices *wanted, struct error *err)
{
	struct filter_stack *stack = browser->filtering.stack;
	size_t count = wanted->list.count, kept = 0, parsed;

	/* The layers that stay keep what they have judged. */
	while (kept < MIN(count, stack->layers.count) && is_shown_as(&stack->layers.at[kept], &wanted->list.at[kept]))
		kept++;
	if (kept == count && kept == stack->layers.count)
		return true;
	struct filter **filters = NEW_ARRAY(struct filter *, count);

	for (parsed = kept; parsed < count; parsed++)
		if (!(filters[parsed] = filter_parse(browser->trace, slice_of(wanted->list.at[parsed].text), err)))
			break;
	if (parsed < count) {
		while (parsed--)
			filter_free(filters[parsed]);
		free(filters);
		return false;
	}
	let_go(browser);
	selection_pause_counting(filter_stack_top(stack));
	while (stack->layers.count > kept)
		filter_stack_remove(stack, stack->layers.count - 1);
	for (size_t i = kept; i < count; i++) {
		const struct choice *choice = &wanted->list.at[i];

		filter_stack_push(stack, choice->text, filters[i], choice->is_inverted);
		if (choice->is_off)
			filter_stack_set(stack, i, true, choice->is_inverted);
	}
	free(filters);
	browser->filtering.is_peeking = false;
	filtering_resume_count(&browser->filtering);
	take_up(browser);
	return true;
}

bool filtering_choose(struct browser *browser, const struct choices *wanted, struct error *err)
{
	struct filtering *filtering = &browser->filtering;

	if (!filtering_preview(browser, wanted, err))
		return false;
	vec_push(filtering->earlier, filtering->chosen);
	filtering->chosen = choices_copy(wanted);
	keep_texts(filtering);
	return true;
}

void filtering_choose_or_notify(struct browser *browser, const struct choices *wanted)
{
	struct error err = { 0 };

	if (!filtering_choose(browser, wanted, &err))
		notify(browser, ROLE_TROUBLE, "%s", err.text);
}

void filtering_add(struct browser *browser, struct choice choice)
{
	SCOPED(choices) wanted = choices_copy(&browser->filtering.chosen);

	for (size_t i = wanted.list.count; i-- > 0;) {
		const struct choice *other = &wanted.list.at[i];

		if (!other->is_off && other->is_inverted == choice.is_inverted &&
		    strcmp(other->text, choice.text) == 0) {
			notify(browser, ROLE_TEXT, "that filter is on already");
			return;
		}
		if (choice.is_from_pane && other->is_from_pane)
			choices_remove(&wanted, i);
	}
	vec_push(wanted.list, choice);
	filtering_choose_or_notify(browser, &wanted);
}

void filtering_undo(struct browser *browser)
{
	struct filtering *filtering = &browser->filtering;
	struct error err = { 0 };

	if (!filtering->earlier.count && !filtering->chosen.list.count) {
		notify(browser, ROLE_TEXT, "there is no filter to undo");
		return;
	}
	/* Those from the command line go one by one. */
	if (!filtering->earlier.count) {
		vec_push(filtering->earlier, choices_copy(&filtering->chosen));
		vec_last(filtering->earlier)->list.count--;
	}
	if (!filtering_preview(browser, vec_last(filtering->earlier), &err)) {
		notify(browser, ROLE_TROUBLE, "%s", err.text);
		return;
	}
	choices_free(&filtering->chosen);
	filtering->chosen = filtering->earlier.at[--filtering->earlier.count];
}

void filtering_toggle_peek(struct browser *browser)
{
	struct filtering *filtering = &browser->filtering;
	struct viewport *viewport = &browser->viewport;

	if (!filter_stack_top(filtering->stack)) {
		notify(browser, ROLE_TEXT, "no filter is on, so these are all the events");
		return;
	}
	if (filtering->is_peeking) {
		viewport->anchor = filtering->peek_anchor;
		viewport->anchor_line = filtering->peek_line;
	} else {
		viewport_step(viewport, 0, false);
		filtering->peek_anchor = viewport->anchor;
		filtering->peek_line = viewport->anchor_line;
		viewport->anchor_line = viewport->height / 2;
	}
	let_go(browser);
	filtering->is_peeking = !filtering->is_peeking;
	take_up(browser);
}

static bool has_side_band(const struct catalog *catalog)
{
	vec_each(type, catalog->types)
		if ((*type)->is_side_band)
			return true;
	return false;
}

void filtering_toggle_side_band(struct browser *browser)
{
	struct catalog *catalog = &browser->trace->recording->catalog;

	if (!has_side_band(catalog) || browser->saving) {
		notify(browser, ROLE_TEXT,
		       browser->saving ? "not while saving" : "only perf's recordings have a side band");
		return;
	}
	/* Every count and picture is of the rows that are shown. */
	screen_reveal_events(&browser->screen);
	let_go(browser);
	strip_free(&browser->strip);
	event_counts_free(browser->event_counts);
	filter_stack_show_side_band(browser->filtering.stack, !catalog->shows_side_band);
	browser->event_counts = event_counts_new(browser->trace, NULL);
	filtering_resume_count(&browser->filtering);
	take_up(browser);
	notify(browser, ROLE_TEXT, "the side band is %s", catalog->shows_side_band ? "shown" : "hidden");
}

const struct layer *filtering_emptier(const struct filtering *filtering)
{
	struct trace *trace = filtering->stack->trace;

	vec_each(layer, filtering->stack->layers) {
		struct count count = selection_count(trace, layer->selection);

		if (layer->selection && count.is_final && !count.events && selection_count(trace, NULL).events)
			return layer;
	}
	return NULL;
}

enum admission filtering_admits(const struct filtering *filtering, const struct event_type *type)
{
	enum admission admission = ADMITS_SOME;

	vec_each(layer, filtering->stack->layers) {
		if (layer->is_off ||
		    filter_evaluate_type(layer->filter, type->number) != (layer->is_inverted ? MATCH_YES : MATCH_NO))
			continue;
		if (!type_is_stack(type) || !filtering->stack->stacks_follow_owners ||
		    filter_names_stacks(layer->filter))
			return ADMITS_NONE;
		admission = ADMITS_WITH_OWNER;
	}
	return admission;
}

void layer_describe(const struct layer *layer, struct text *out)
{
	text_printf(out, layer->is_inverted ? "!(%s)" : "%s", layer->text);
}
