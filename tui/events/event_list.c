#include "tui/events/event_list.h"

#include "model/order/rank.h"

void event_list_start(struct event_list *list, struct filtering *filtering)
{
	struct document *document = filtering->document;

	*list = (struct event_list){
		.document = document,
		.filtering = filtering,
		.navigation = { .document = document,
				.filtering = filtering,
				.viewport = { .trace = document->trace, .anchor = POSITION_START } },
		.strip = { .document = document },
		.search = { .document = document, .navigation = &list->navigation, .strip = &list->strip },
		.columns = { .document = document,
			     .filtering = filtering,
			     .search = &list->search,
			     .graph = &list->graph },
		.durations = { .document = document,
			       .viewport = &list->navigation.viewport,
			       .graph = &list->graph.reader },
	};
	graph_rows_start(&list->graph, &list->navigation);
	event_list_use_selection(list);
}

void event_list_free(struct event_list *list)
{
	event_list_drop_selection(list);
	durations_free(&list->durations);
	graph_rows_free(&list->graph);
	search_free(&list->search);
	strip_free(&list->strip);
	navigation_free(&list->navigation);
}

void event_list_drop_selection(struct event_list *list)
{
	graph_rows_stop(&list->graph);
	jump_cancel(&list->navigation.jump);
	strip_forget_matches(&list->strip);
	search_drop_selection(&list->search);
	list->knows_rank = false;
	viewport_select(&list->navigation.viewport, NULL);
}

void event_list_use_selection(struct event_list *list)
{
	viewport_select(&list->navigation.viewport, filtering_shown(list->filtering));
	list->navigation.is_fill_stopped = false;
}

void event_list_drop_types(struct event_list *list)
{
	struct jump *jump = &list->navigation.jump;

	list->held_jump = (struct jump){ .kind = jump->kind == JUMP_RELATED ? JUMP_NONE : jump->kind,
					 .from = jump->from,
					 .direction = jump->direction,
					 .number = jump->number,
					 .percent = jump->percent,
					 .is_a_step = jump->is_a_step };
	event_list_drop_selection(list);
	renewal_stop(&list->strip.all.counting);
	durations_free(&list->durations);
}

void event_list_take_types(struct event_list *list)
{
	struct jump jump = list->held_jump;

	graph_rows_take_types(&list->graph);
	search_take_types(&list->search);
	event_list_use_selection(list);
	navigation_take_in_index(&list->navigation);
	jump.selection = list->navigation.viewport.selection;
	if (jump.kind == JUMP_MATCH)
		search_next(&list->search, jump.direction);
	else if (jump.kind != JUMP_NONE)
		navigation_jump(&list->navigation, jump);
}

void event_list_take_in_rows(struct event_list *list, int64_t earliest)
{
	if (earliest == INT64_MAX)
		return;
	viewport_take_in_rows(&list->navigation.viewport, earliest);
	list->knows_rank &= earliest > list->ranked.time;
}

struct selection *event_list_matches(const struct event_list *list)
{
	return list->search.selection ?: filter_stack_top(list->filtering->stack);
}

void event_list_draw_strip(const struct event_list *list)
{
	const char *label = list->search.selection ? "found" : "shown";

	strip_draw(&list->strip, event_list_matches(list) ? label : NULL, navigation_cursor(&list->navigation));
}

bool event_list_has_rank(const struct event_list *list)
{
	const struct position *cursor = navigation_cursor(&list->navigation);

	return cursor && list->knows_rank && position_same_row(cursor, &list->ranked);
}

enum pace event_list_find_rank(struct event_list *list, int64_t deadline)
{
	struct trace *trace = list->document->trace;
	struct selection *shown = list->navigation.viewport.selection;
	const struct position *cursor = navigation_cursor(&list->navigation);

	if (!cursor || event_list_has_rank(list) || !list->document->knows_index ||
	    !selection_count(trace, shown).is_current)
		return PACE_DONE;
	struct position after = position_after(*cursor);

	list->ranked = *cursor;
	list->knows_rank = rank_of(trace, shown, &after, deadline, &list->rank);
	return list->knows_rank ? PACE_DONE : PACE_WORKING;
}

bool event_list_is_unsettled(const struct event_list *list)
{
	const struct navigation *navigation = &list->navigation;

	return navigation->jump.kind != JUMP_NONE || list->graph.pending != ACT_NONE ||
	       (!navigation->is_fill_stopped && viewport_is_unsettled(&navigation->viewport));
}

bool event_list_stop_jump(struct event_list *list)
{
	struct jump *jump = &list->navigation.jump;

	if (graph_rows_stop(&list->graph))
		return true;
	if (jump->kind == JUMP_NONE)
		return false;
	if (jump->kind == JUMP_MATCH)
		counting_stop(&list->search.counting, list->document->trace, list->search.selection);
	jump_cancel(jump);
	notify(list->document, ROLE_TEXT, "stopped");
	return true;
}

bool event_list_stop_scans(struct event_list *list)
{
	struct trace *trace = list->document->trace;
	struct navigation *navigation = &list->navigation;
	bool was_searching = counting_stop(&list->search.counting, trace, list->search.selection);
	bool was_filtering = counting_stop(&list->filtering->counting, trace, filter_stack_top(list->filtering->stack));
	bool was_filling = !navigation->is_fill_stopped && viewport_fill(&navigation->viewport, 0) != PACE_DONE;

	if (!was_searching && !was_filtering && !was_filling)
		return false;
	navigation->is_fill_stopped |= was_filling;
	navigation->viewport.steps_owed = 0;
	notify(list->document, ROLE_TEXT, "stopped");
	return true;
}
