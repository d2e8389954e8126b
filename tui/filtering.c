#include "tui/filtering.h"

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

enum pace counting_work(enum counting *counting, struct trace *trace, struct selection *selection,
			const struct position *near)
{
	if (selection && *counting == COUNTING_WANTED)
		indexer_hurry(&trace->indexer);
	struct count count = selection_count(trace, selection);

	if (*counting == COUNTING_STOPPED || count.is_current)
		return PACE_DONE;
	if ((*counting == COUNTING_WANTED || count.is_final) && trace_is_indexed(trace)) {
		selection_start_counting(selection, near);
		*counting = COUNTING_BEGUN;
	}
	return count.is_final ? PACE_RENEWING : PACE_WAITING;
}

bool counting_stop(enum counting *counting, struct trace *trace, struct selection *selection)
{
	if (!selection || *counting == COUNTING_STOPPED || selection_count(trace, selection).is_final)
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

static void drop_selection(struct filtering *filtering)
{
	filtering->listener.before_change(filtering->listener.context);
}

static void use_selection(struct filtering *filtering)
{
	filtering->listener.after_change(filtering->listener.context);
}

void filtering_start(struct filtering *filtering, struct document *document, struct filter_stack *stack,
		     struct filtering_listener listener)
{
	*filtering = (struct filtering){ .document = document, .listener = listener, .stack = stack };
	vec_each(layer, stack->layers)
		vec_push(filtering->chosen.list, (struct choice){ .text = layer->text,
								  .is_inverted = layer->is_inverted,
								  .is_off = layer->is_off });
	keep_texts(filtering);
}

void filtering_free(struct filtering *filtering)
{
	vec_each(choices, filtering->undo_stack)
		choices_free(choices);
	vec_free(filtering->undo_stack);
	choices_free(&filtering->chosen);
	arena_free(&filtering->texts);
}

static bool is_shown_as(const struct layer *layer, const struct choice *choice)
{
	return layer->is_inverted == choice->is_inverted && layer->is_off == choice->is_off &&
	       strcmp(layer->text, choice->text) == 0;
}

bool filtering_preview(struct filtering *filtering, const struct choices *wanted, struct error *err)
{
	struct filter_stack *stack = filtering->stack;
	size_t count = wanted->list.count, kept = 0, parsed;

	/* The layers that stay keep the bitmaps that they have made. */
	while (kept < MIN(count, stack->layers.count) && is_shown_as(&stack->layers.at[kept], &wanted->list.at[kept]))
		kept++;
	if (kept == count && kept == stack->layers.count)
		return true;
	struct filter **filters = NEW_ARRAY(struct filter *, count);

	for (parsed = kept; parsed < count; parsed++)
		if (!(filters[parsed] = filter_parse(stack->trace, slice_of(wanted->list.at[parsed].text), err)))
			break;
	if (parsed < count) {
		while (parsed--)
			filter_free(filters[parsed]);
		free(filters);
		return false;
	}
	drop_selection(filtering);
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
	filtering->is_peeking = false;
	filtering_resume_count(filtering);
	use_selection(filtering);
	return true;
}

bool filtering_choose(struct filtering *filtering, const struct choices *wanted, struct error *err)
{
	if (!filtering_preview(filtering, wanted, err))
		return false;
	vec_push(filtering->undo_stack, filtering->chosen);
	filtering->chosen = choices_copy(wanted);
	keep_texts(filtering);
	return true;
}

void filtering_choose_or_notify(struct filtering *filtering, const struct choices *wanted)
{
	struct error err = { 0 };

	if (!filtering_choose(filtering, wanted, &err))
		notify(filtering->document, ROLE_TROUBLE, "%s", err.text);
}

void filtering_add(struct filtering *filtering, struct choice choice)
{
	SCOPED(choices) wanted = choices_copy(&filtering->chosen);

	for (size_t i = wanted.list.count; i-- > 0;) {
		const struct choice *other = &wanted.list.at[i];

		if (!other->is_off && other->is_inverted == choice.is_inverted &&
		    strcmp(other->text, choice.text) == 0) {
			notify(filtering->document, ROLE_TEXT, "that filter is on already");
			return;
		}
		if (choice.is_from_pane && other->is_from_pane)
			choices_remove(&wanted, i);
	}
	vec_push(wanted.list, choice);
	filtering_choose_or_notify(filtering, &wanted);
}

void filtering_undo(struct filtering *filtering)
{
	struct error err = { 0 };

	if (!filtering->undo_stack.count && !filtering->chosen.list.count) {
		notify(filtering->document, ROLE_TEXT, "there is no filter to undo");
		return;
	}
	/* Filters from the command line have no steps to undo, so they are taken away one by one. */
	if (!filtering->undo_stack.count) {
		vec_push(filtering->undo_stack, choices_copy(&filtering->chosen));
		vec_last(filtering->undo_stack)->list.count--;
	}
	if (!filtering_preview(filtering, vec_last(filtering->undo_stack), &err)) {
		notify(filtering->document, ROLE_TROUBLE, "%s", err.text);
		return;
	}
	choices_free(&filtering->chosen);
	filtering->chosen = filtering->undo_stack.at[--filtering->undo_stack.count];
}

void filtering_toggle_peek(struct filtering *filtering)
{
	drop_selection(filtering);
	filtering->is_peeking = !filtering->is_peeking;
	use_selection(filtering);
}

void filtering_toggle_side_band(struct filtering *filtering)
{
	drop_selection(filtering);
	document_forget_counts(filtering->document);
	filter_stack_show_side_band(filtering->stack, !filtering->stack->trace->recording->catalog.shows_side_band);
	filtering_resume_count(filtering);
	use_selection(filtering);
}

const struct layer *filtering_emptying_layer(const struct filtering *filtering)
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

/* A stack that goes with its event is counted too, which `report --count` would not do. */
static bool may_count_stacks(const struct filtering *filtering)
{
	if (!filtering->document->event_counts)
		return false;
	vec_each(entry, filtering->document->event_counts->entries[DIMENSION_EVENT]) {
		const struct event_type *type =
			recording_type(filtering->stack->trace->recording, (uint16_t)entry->value);

		if (type_is_stack(type) && filtering_admits(filtering, type) == ADMITS_WITH_OWNER)
			return true;
	}
	return false;
}

void filtering_describe_count(const struct filtering *filtering, struct line *out)
{
	struct trace *trace = filtering->stack->trace;
	struct selection *top = filter_stack_top(filtering->stack);
	struct count all = selection_count(trace, NULL), left = selection_count(trace, top);

	if (!all.is_final || !filtering->document->knows_index)
		line_printf(out, ROLE_ACCENT, " indexing %d%%", (int)(100 * all.progress));
	else if (!left.is_final && trace_grows(trace))
		line_printf(out, ROLE_ACCENT, " %s so far of %s", grouped(left.events).text, grouped(all.events).text);
	else if (!left.is_final)
		line_printf(out, ROLE_ACCENT, " %s %d%%: %s so far",
			    filtering->counting == COUNTING_STOPPED ? "stopped at" : "filtering",
			    (int)(100 * left.progress), grouped(left.events).text);
	else
		line_printf(out, ROLE_HEADING, " %s%s%s event%s", top ? grouped(left.events).text : "",
			    top ? " of " : "", grouped(all.events).text, plural(all.events));
	if (top && left.events && may_count_stacks(filtering))
		line_string(out, ROLE_QUIET, " incl. stacks");
}
