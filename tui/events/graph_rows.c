#include "tui/events/graph_rows.h"

#include "model/times.h"
#include "tui/state.h"

enum { ROOM_FOR_WIDE_INDENT = 60, ROOM_FOR_NAME = 28, MARGIN_STEP = 4 };

/* Unless it is known to be picked, a row is taken not to be: the two ends of a call then both stay in sight. */
static bool is_listed(struct browser *browser, const struct row *row)
{
	const struct row_bitmap *selected =
		selection_bitmap_soon(browser->viewport.selection, trace_block(browser->trace, &row->position));

	return selected && row_bitmap_has(selected, row->position.row);
}

/* A leaf is a call whose exit directly follows its entry. Given either end, this finds the other. */
static bool is_leaf(struct browser *browser, const struct row *row, const struct call_event *call,
		    struct call_event *other)
{
	bool is_entry = call->edge == EDGE_ENTRY;
	SCOPED(held_row) held = { 0 };

	if (!trace_neighbour(browser->trace, row->position, is_entry ? FORWARD : BACKWARD, &held) ||
	    !graph_read(&browser->graph.reader, &held.row, other))
		return false;
	if (is_entry && other->lacks_depth)
		other->duration = time_difference(held.row.event->time, row->event->time);
	return (is_entry ? call_is_ended_by(call, other) : call_is_ended_by(other, call)) &&
	       is_listed(browser, &held.row) &&
	       !(is_entry && viewport_insists_on(&browser->viewport, &held.row.position));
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
	struct browser *browser = context;
	struct call_event call, entry;

	if (!graph_rows_draws(&browser->graph, row->type) || !graph_read(&browser->graph.reader, row, &call))
		return false;
	vec_each(fold, browser->graph.folds)
		if (is_in_fold(fold, call.thread, &row->position))
			return true;
	return call.edge == EDGE_EXIT && is_leaf(browser, row, &call, &entry);
}

void graph_rows_start(struct browser *browser)
{
	browser->graph = (struct graph_rows){ .reader = graph_reader_for(&browser->trace->recording->catalog),
					      .pending = ACT_NONE };
	browser->viewport.hides = hides;
	browser->viewport.context = browser;
}

void graph_rows_free(struct graph_rows *graph)
{
	call_finder_free(&graph->finder);
	graph_reader_free(&graph->reader);
	vec_free(graph->folds);
}

void graph_rows_fit(struct browser *browser, int room)
{
	const struct viewport *viewport = &browser->viewport;
	struct graph_rows *graph = &browser->graph;
	int shallowest = DEEPEST_CALL, deepest = 0;
	struct call_event call;

	for (size_t i = viewport->top; i < viewport_bottom(viewport); i++) {
		SCOPED(held_row) held = trace_row(browser->trace, &viewport->rows.at[i]);

		if (graph_read(&graph->reader, &held.row, &call)) {
			shallowest = MIN(shallowest, (int)call.depth);
			deepest = MAX(deepest, (int)call.depth);
		}
	}
	graph->indent = room < ROOM_FOR_WIDE_INDENT ? 1 : 2;
	graph->margin = deepest * graph->indent > room - ROOM_FOR_NAME ? shallowest / MARGIN_STEP * MARGIN_STEP : 0;
}

bool graph_rows_format(struct browser *browser, const struct row *row, struct text *duration, struct text *text)
{
	struct call_event call, exit;

	if (!graph_rows_draws(&browser->graph, row->type) || !graph_read(&browser->graph.reader, row, &call))
		return false;
	const struct fold *fold = fold_at(&browser->graph, &row->position);
	bool is_whole = call.edge == EDGE_ENTRY && is_leaf(browser, row, &call, &exit);
	int64_t taken = is_whole ? exit.duration : call.duration;

	if (fold)
		taken = fold->duration;

	text_printf(duration, "%*s", CALL_DURATION_WIDTH, taken == NO_DURATION ? "" : duration_text(taken, false).text);
	text_string(text, browser->graph.margin ? "<" : "");
	text_repeat(text, ' ', ((ptrdiff_t)call.depth - browser->graph.margin) * browser->graph.indent);
	if (call.edge == EDGE_EXIT)
		text_string(text, "} /* ");
	graph_print_function(browser->formatter, row, call.function, text);
	if (call.edge == EDGE_EXIT)
		text_string(text, " */");
	else if (is_whole)
		text_string(text, "();");
	else
		text_string(text, fold ? "() { ... }" : "() {");
	return true;
}

/* The cursor keeps its row and its line. */
static void renew_rows(struct browser *browser)
{
	viewport_step(&browser->viewport, 0, false);
	viewport_select(&browser->viewport, browser->viewport.selection);
}

/* True if there were any round that row. */
static bool unfold_round(struct graph_rows *graph, uint64_t thread, const struct position *position)
{
	size_t kept = 0, count = graph->folds.count;

	vec_each(fold, graph->folds)
		if (!is_in_fold(fold, thread, position))
			graph->folds.at[kept++] = *fold;
	graph->folds.count = kept;
	return kept < count;
}

static void go_to(struct browser *browser, const struct position *position)
{
	if (unfold_round(&browser->graph, browser->graph.finder.call.thread, position))
		renew_rows(browser);
	marks_show_event(browser, position);
}

static bool ends_at_once(struct trace *trace, const struct call_finder *finder)
{
	struct position next = finder->entry;

	return trace_step_on_cpu(trace, &next, FORWARD) && position_same_row(&next, &finder->exit);
}

static void act_on_call(struct browser *browser, enum action action, const struct call_finder *finder)
{
	bool has_exit = finder->wanted == CALL_WHOLE_OF_OWN;

	if (has_exit && (action == ACT_LONGEST_CALLEE ? finder->longest_duration == NO_DURATION
						      : ends_at_once(browser->trace, finder))) {
		notify(browser, ROLE_TEXT, "this call makes no others");
	} else if (action == ACT_FOLD) {
		vec_push(browser->graph.folds, (struct fold){ .thread = finder->call.thread,
							      .entry = finder->entry,
							      .exit = finder->exit,
							      .duration = finder->duration });
		go_to(browser, &finder->entry);
		browser->viewport.has_insisted = false;
		viewport_select(&browser->viewport, browser->viewport.selection);
	} else {
		if (action == ACT_LONGEST_CALLEE)
			go_to(browser, &finder->longest_callee);
		else
			go_to(browser, has_exit ? &finder->exit : &finder->entry);
	}
}

bool graph_rows_stop(struct graph_rows *graph)
{
	bool was_looking = graph->pending != ACT_NONE;

	graph->pending = ACT_NONE;
	call_finder_free(&graph->finder);
	return was_looking;
}

enum pace graph_rows_work(struct browser *browser, int64_t deadline)
{
	static const char *const failures[] = {
		[CALL_NO_ENTRY] = "no call round this was entered during the recording",
		[CALL_NO_EXIT] = "the exit of this call was not recorded",
		[CALL_ACROSS_LOSS] = "events are missing on the way, so the call cannot be followed",
	};
	struct graph_rows *graph = &browser->graph;

	if (graph->pending == ACT_NONE)
		return PACE_DONE;
	/* A fold keeps positions, whose times may be guesses until then. */
	if (graph->pending == ACT_FOLD && !browser->knows_index)
		return PACE_WAITING;
	enum pace pace = pace_of(call_finder_work(&graph->finder, deadline));

	if (pace != PACE_DONE)
		return pace;
	if (graph->finder.outcome == CALL_FOUND)
		act_on_call(browser, graph->pending, &graph->finder);
	else
		notify(browser, ROLE_TEXT, "%s", failures[graph->finder.outcome]);
	graph_rows_stop(graph);
	return PACE_DONE;
}

static enum call_wanted wanted_by(enum action action, bool is_entry)
{
	if (action == ACT_CALLER)
		return CALL_ENTRY_OF_CALLER;
	return action == ACT_OTHER_END && !is_entry ? CALL_ENTRY_OF_OWN : CALL_WHOLE_OF_OWN;
}

static void look_for_call(struct browser *browser, enum action action, const struct row *row)
{
	struct graph_rows *graph = &browser->graph;
	bool is_entry = graph->reader.types[row->type->number].edge == EDGE_ENTRY;
	enum call_wanted wanted = wanted_by(action, is_entry);
	const struct state_history *history = history_task_result(browser);
	const struct coverage *coverage = history ? state_history_coverage(history, row->stream->source->number) : NULL;

	jump_cancel(&browser->jump);
	call_finder_start(&graph->finder, browser->trace, &graph->reader, coverage, row, wanted);
	graph->pending = action;
}

bool graph_rows_may_occur(const struct browser *browser)
{
	if (!browser->event_counts->survey.is_done)
		return true;
	vec_each(entry, browser->event_counts->entries[DIMENSION_EVENT])
		if (browser->graph.reader.members[entry->value])
			return true;
	return false;
}

static void act_on_cursor(struct browser *browser, enum action action)
{
	struct graph_rows *graph = &browser->graph;
	SCOPED(held_row) held = trace_row(browser->trace, viewport_cursor(&browser->viewport));
	struct fold *fold = fold_at(graph, &held.row.position);

	if (held.row.gap_row) {
		notify(browser, ROLE_TEXT, "move to an event first");
	} else if (action == ACT_FOLD && fold) {
		*fold = graph->folds.at[--graph->folds.count];
		renew_rows(browser);
	} else {
		graph->is_raw &= action != ACT_FOLD;
		look_for_call(browser, action, &held.row);
	}
}

bool graph_rows_perform(struct browser *browser, enum action action)
{
	struct graph_rows *graph = &browser->graph;

	graph_rows_stop(graph);
	if (key_bindings[action].scope != SCOPE_GRAPH)
		return false;
	if (!graph_rows_may_occur(browser)) {
		notify(browser, ROLE_TEXT, "that key is for function_graph, which this recording does not have");
	} else if (action == ACT_RAW_GRAPH || action == ACT_UNFOLD_ALL) {
		graph->is_raw ^= action == ACT_RAW_GRAPH;
		graph->folds.count = 0;
		renew_rows(browser);
	} else if (viewport_cursor(&browser->viewport)) {
		act_on_cursor(browser, action);
	}
	return true;
}
