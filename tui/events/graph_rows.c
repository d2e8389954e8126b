#include "tui/events/graph_rows.h"

#include "model/times.h"

enum { ROOM_FOR_WIDE_INDENT = 60, ROOM_FOR_NAME = 28, MARGIN_STEP = 4 };

/* A row counts as listed only once it is known to be selected. Until then, both ends of a call stay in sight. */
static bool is_listed(struct graph_rows *graph, const struct row *row)
{
	const struct row_bitmap *selected = selection_bitmap_soon(graph->navigation->viewport.selection,
								  trace_block(graph->document->trace, &row->position));

	return selected && row_bitmap_has(selected, row->position.row);
}

/* A leaf is a call whose exit directly follows its entry. Given either end, this finds the other. */
static bool is_leaf(struct graph_rows *graph, const struct row *row, const struct call_event *call,
		    struct call_event *other)
{
	bool is_entry = call->edge == EDGE_ENTRY;
	SCOPED(held_row) held = { 0 };

	if (!trace_neighbour(graph->document->trace, row->position, is_entry ? FORWARD : BACKWARD, &held) ||
	    !graph_read(&graph->reader, &held.row, other))
		return false;
	if (is_entry && other->lacks_depth)
		other->duration = time_difference(held.row.event->time, row->event->time);
	return (is_entry ? call_is_ended_by(call, other) : call_is_ended_by(other, call)) &&
	       is_listed(graph, &held.row) &&
	       !(is_entry && viewport_is_destination(&graph->navigation->viewport, &held.row.position));
}

static struct fold *fold_at(struct graph_rows *graph, const struct position *entry)
{
	vec_each(fold, graph->folds)
		if (position_same_row(&fold->entry, entry))
			return fold;
	return NULL;
}

static bool is_in_fold(const struct fold *fold, uint64_t thread, const struct position *position)
{
	return fold->thread == thread && position_before(&fold->entry, position) &&
	       !position_before(&fold->exit, position);
}

static bool hides(void *context, const struct row *row)
{
	struct graph_rows *graph = context;
	struct call_event call, entry;

	if (!graph_rows_draws(graph, row->type) || !graph_read(&graph->reader, row, &call))
		return false;
	vec_each(fold, graph->folds)
		if (is_in_fold(fold, call.thread, &row->position))
			return true;
	return call.edge == EDGE_EXIT && is_leaf(graph, row, &call, &entry);
}

void graph_rows_start(struct graph_rows *graph, struct navigation *navigation)
{
	*graph = (struct graph_rows){ .document = navigation->document,
				      .navigation = navigation,
				      .reader = graph_reader_for(&navigation->document->trace->recording->catalog),
				      .pending = ACT_NONE };
	navigation->viewport.hides = hides;
	navigation->viewport.context = graph;
}

void graph_rows_take_types(struct graph_rows *graph)
{
	graph_reader_free(&graph->reader);
	graph->reader = graph_reader_for(&graph->document->trace->recording->catalog);
}

void graph_rows_free(struct graph_rows *graph)
{
	call_finder_free(&graph->finder);
	graph_reader_free(&graph->reader);
	vec_free(graph->folds);
}

void graph_rows_fit(struct graph_rows *graph, int room)
{
	const struct viewport *viewport = &graph->navigation->viewport;
	int shallowest = DEEPEST_CALL, deepest = 0;
	struct call_event call;

	for (size_t i = viewport->top; i < viewport_bottom(viewport); i++) {
		SCOPED(held_row) held = trace_row(graph->document->trace, &viewport->rows.at[i]);

		if (graph_read(&graph->reader, &held.row, &call)) {
			shallowest = MIN(shallowest, (int)call.depth);
			deepest = MAX(deepest, (int)call.depth);
		}
	}
	graph->indent = room < ROOM_FOR_WIDE_INDENT ? 1 : 2;
	graph->margin = deepest * graph->indent > room - ROOM_FOR_NAME ? shallowest / MARGIN_STEP * MARGIN_STEP : 0;
}

static void put_result(struct formatter *formatter, const struct row *exit, const char *before, const char *after,
		       struct text *text)
{
	struct call call = formatter_call(formatter, exit);
	size_t start = text->len;

	text_string(text, before);
	if (call_print_result(&call, text))
		text_string(text, after);
	else
		text->len = start;
}

/* A leaf's exit has no row of its own, so its result goes on that of the entry. */
static void put_leaf_result(struct document *document, const struct row *entry, struct text *text)
{
	SCOPED(held_row) exit = { 0 };

	if (entry->type->target->load_btf && trace_neighbour(document->trace, entry->position, FORWARD, &exit))
		put_result(document->formatter, &exit.row, " /* ret=", " */", text);
}

bool graph_rows_format(struct graph_rows *graph, const struct row *row, struct text *duration, struct text *text)
{
	struct call_event call, exit;

	if (!graph_rows_draws(graph, row->type) || !graph_read(&graph->reader, row, &call))
		return false;
	const struct fold *fold = fold_at(graph, &row->position);
	bool is_whole = call.edge == EDGE_ENTRY && is_leaf(graph, row, &call, &exit);
	int64_t taken = is_whole ? exit.duration : call.duration;

	if (fold)
		taken = fold->duration;
	text_printf(duration, "%*s", CALL_DURATION_WIDTH, taken == NO_DURATION ? "" : duration_text(taken, false).text);
	text_string(text, graph->margin ? "<" : "");
	text_repeat(text, ' ', ((ptrdiff_t)call.depth - graph->margin) * graph->indent);
	if (call.edge == EDGE_EXIT)
		text_string(text, "} /* ");
	graph_print_function(graph->document->formatter, row, call.function, text);
	if (call.edge == EDGE_EXIT) {
		put_result(graph->document->formatter, row, " ret=", "", text);
		text_string(text, " */");
		return true;
	}
	struct call arguments = formatter_call(graph->document->formatter, row);

	text_char(text, '(');
	call_print_arguments(&arguments, ARGUMENTS_POINTERS_LAST, text);
	if (is_whole) {
		text_string(text, ");");
		put_leaf_result(graph->document, row, text);
	} else {
		text_string(text, fold ? ") { ... }" : ") {");
	}
	return true;
}

static struct position after_next_on_cpu(struct trace *trace, const struct position *position)
{
	SCOPED(held_row) next = { 0 };

	return position_after(trace_neighbour(trace, *position, FORWARD, &next) ? next.row.position : *position);
}

struct position graph_rows_hidden_end(struct graph_rows *graph, const struct event_range *range)
{
	struct position end = range->to;

	if (event_range_has_all_times(range))
		return end;
	struct position last = range->to;

	last.row--;
	end = position_max(end, after_next_on_cpu(range->trace, &last));
	vec_each(fold, graph->folds)
		if (event_range_encloses(range, &fold->entry))
			end = position_max(end, position_after(fold->exit));
	return end;
}

/* Gathers the rows again, after a change in which ones are hidden. The cursor keeps its row and its line. */
static void renew_rows(struct graph_rows *graph)
{
	struct viewport *viewport = &graph->navigation->viewport;

	viewport_step(viewport, 0, false);
	viewport_select(viewport, viewport->selection);
}

/* Opens the folds that hide a row. Returns false if there were none. */
static bool unfold_around(struct graph_rows *graph, uint64_t thread, const struct position *position)
{
	size_t kept = 0, count = graph->folds.count;

	vec_each(fold, graph->folds)
		if (!is_in_fold(fold, thread, position))
			graph->folds.at[kept++] = *fold;
	graph->folds.count = kept;
	return kept < count;
}

static void go_to(struct graph_rows *graph, const struct position *position)
{
	if (unfold_around(graph, graph->finder.call.thread, position))
		renew_rows(graph);
	navigation_show_event(graph->navigation, position);
}

static bool ends_at_once(struct trace *trace, const struct call_finder *finder)
{
	struct position next = finder->entry;

	return trace_step_on_cpu(trace, &next, FORWARD) && position_same_row(&next, &finder->exit);
}

static void act_on_call(struct graph_rows *graph, enum action action, const struct call_finder *finder)
{
	struct viewport *viewport = &graph->navigation->viewport;
	bool has_exit = finder->wanted == CALL_WHOLE_OF_OWN;

	if (has_exit && (action == ACT_LONGEST_CALLEE ? finder->longest_duration == NO_DURATION
						      : ends_at_once(graph->document->trace, finder))) {
		notify(graph->document, ROLE_TEXT, "this call makes no others");
	} else if (action == ACT_FOLD) {
		vec_push(graph->folds, (struct fold){ .thread = finder->call.thread,
						      .entry = finder->entry,
						      .exit = finder->exit,
						      .duration = finder->duration });
		go_to(graph, &finder->entry);
		viewport->has_destination = false;
		viewport_select(viewport, viewport->selection);
	} else {
		if (action == ACT_LONGEST_CALLEE)
			go_to(graph, &finder->longest_callee);
		else
			go_to(graph, has_exit ? &finder->exit : &finder->entry);
	}
}

bool graph_rows_stop(struct graph_rows *graph)
{
	bool was_looking = graph->pending != ACT_NONE;

	graph->pending = ACT_NONE;
	call_finder_free(&graph->finder);
	return was_looking;
}

enum pace graph_rows_work(struct graph_rows *graph, int64_t deadline)
{
	static const char *const failures[] = {
		[CALL_NO_ENTRY] = "no call round this was entered during the recording",
		[CALL_NO_EXIT] = "the exit of this call was not recorded",
		[CALL_ACROSS_LOSS] = "events are missing on the way, so the call cannot be followed",
	};

	if (graph->pending == ACT_NONE)
		return PACE_DONE;
	/* A fold keeps positions, whose times may be guesses until the index is whole. */
	if (graph->pending == ACT_FOLD && !graph->document->knows_index)
		return PACE_WAITING;
	enum pace pace = pace_of(call_finder_work(&graph->finder, deadline));

	if (pace != PACE_DONE)
		return pace;
	if (graph->finder.outcome == CALL_FOUND)
		act_on_call(graph, graph->pending, &graph->finder);
	else
		notify(graph->document, ROLE_TEXT, "%s", failures[graph->finder.outcome]);
	graph_rows_stop(graph);
	return PACE_DONE;
}

static enum call_wanted wanted_by(enum action action, bool is_entry)
{
	if (action == ACT_CALLER)
		return CALL_ENTRY_OF_CALLER;
	return action == ACT_OTHER_END && !is_entry ? CALL_ENTRY_OF_OWN : CALL_WHOLE_OF_OWN;
}

static void look_for_call(struct graph_rows *graph, enum action action, const struct row *row)
{
	bool is_entry = graph->reader.types[row->type->number].edge == EDGE_ENTRY;
	enum call_wanted wanted = wanted_by(action, is_entry);
	const struct state_history *history = document_history(graph->document);
	const struct coverage *coverage = history && state_history_is_whole(history)
						  ? state_history_coverage(history, row->stream->source->number)
						  : NULL;

	jump_cancel(&graph->navigation->jump);
	call_finder_start(&graph->finder, graph->document->trace, &graph->reader, coverage, row, wanted);
	graph->pending = action;
}

bool graph_rows_may_occur(const struct graph_rows *graph)
{
	if (!graph->document->event_counts)
		return true;
	vec_each(entry, graph->document->event_counts->entries[DIMENSION_EVENT])
		if (graph->reader.members[entry->value])
			return true;
	return false;
}

static void act_on_cursor(struct graph_rows *graph, enum action action)
{
	SCOPED(held_row) held = trace_row(graph->document->trace, navigation_cursor(graph->navigation));
	struct fold *fold = fold_at(graph, &held.row.position);

	if (held.row.gap_row) {
		notify(graph->document, ROLE_TEXT, "move to an event first");
	} else if (action == ACT_FOLD && fold) {
		*fold = graph->folds.at[--graph->folds.count];
		renew_rows(graph);
	} else {
		graph->is_raw &= action != ACT_FOLD;
		look_for_call(graph, action, &held.row);
	}
}

static void unfold_all(struct graph_rows *graph)
{
	graph->folds.count = 0;
	renew_rows(graph);
}

void graph_rows_toggle_raw(struct graph_rows *graph)
{
	graph->is_raw = !graph->is_raw;
	if (graph_rows_may_occur(graph))
		unfold_all(graph);
}

bool graph_rows_perform(struct graph_rows *graph, enum action action)
{
	graph_rows_stop(graph);
	if (key_bindings[action].scope != SCOPE_GRAPH)
		return false;
	if (!graph_rows_may_occur(graph)) {
		notify(graph->document, ROLE_TEXT,
		       "that key is for function_graph, which this recording does not have");
	} else if (action == ACT_UNFOLD_ALL) {
		unfold_all(graph);
	} else if (navigation_cursor(graph->navigation)) {
		act_on_cursor(graph, action);
	}
	return true;
}
