/* The view of the event list: drawing its rows, and the keys that act on them. */
#include "model/filter/phrases.h"
#include "tui/events/event_list.h"
#include "tui/views/host.h"
#include "tui/widgets/wrap.h"

enum { LEAST_ROOM_FOR_MATCH = 14 };

/* What all the rows of one frame share. */
struct list_frame {
	int frozen, text_start; /* columns */
	enum emphasis cursor;
};

static const struct buffer *text_buffer(const struct recording *recording)
{
	vec_each(buffer, recording->buffers)
		if ((*buffer)->is_text)
			return *buffer;
	return NULL;
}

static void draw_why_empty(struct view *view, int row)
{
	struct event_list *list = host_event_list(view);
	struct trace *trace = list->document->trace;
	const struct navigation *navigation = &list->navigation;
	const struct layer *emptying = filtering_emptying_layer(list->filtering);
	SCOPED(text) reason = { 0 };

	if (emptying && !list->filtering->is_peeking) {
		text_printf(&reason,
			    "No events are left after filter %td: ", emptying - list->filtering->stack->layers.at + 1);
		layer_describe(emptying, &reason);
		text_char(&reason, '\n');
		if (list->document->event_counts &&
		    filter_describe_unrecorded_field(emptying->filter, list->document->event_counts, &reason))
			text_string(&reason, ".\n");
		if (!host_prompt(view)->ops)
			text_printf(&reason, "%s undoes the last change, and %s lists the filters.",
				    key_of(ACT_UNDO).text, key_of(ACT_FILTER_PANEL).text);
	} else if (list->document->knows_index && !selection_count(trace, NULL).events) {
		text_string(&reason,
			    trace_grows(trace) ? "No event has come so far." : "This recording has no events.");
		if (trace_grows(trace) && trace->recording->sources.at[0]->growth.kind == GROWS_FROM_KERNEL)
			text_string(&reason,
				    "\ntrnav turns no events on. Do that beside it, as with trace-cmd start -e sched.");
		if (text_buffer(trace->recording))
			text_printf(&reason, "\nIt holds a latency tracer's text, which %s shows.",
				    key_of(ACT_DETAILS).text);
	} else if (!navigation->viewport.rows.count && navigation->viewport.selection) {
		text_string(&reason,
			    navigation->is_fill_stopped ? "Stopped before any match was found." : "No match so far.");
	}
	for (struct slice rest = text_slice(&reason); rest.len;)
		row += draw_wrapped(&view->area, row, 2, ROLE_TEXT, slice_cut(&rest, '\n'));
}

static void format_gap_row(const struct view *view, const struct row *row, struct line *out)
{
	SCOPED(text) text = { 0 };

	gap_row_describe(row->stream, row->gap_row, &text);
	line_fill(out, ROLE_TROUBLE, glyph(GLYPH_RULE), out->width + 2);
	line_printf(out, ROLE_TROUBLE, " %s ", text_terminated(&text));
	line_fill(out, ROLE_TROUBLE, glyph(GLYPH_RULE), view->area.width);
}

/*
 * During a peek past the filters, this returns whether they select the row. Otherwise, and until that is known, it
 * returns MATCH_MAYBE.
 */
static enum match match_of_filters(struct event_list *list, const struct position *position)
{
	if (!list->filtering->is_peeking)
		return MATCH_MAYBE;
	const struct row_bitmap *selected = selection_bitmap_soon(filter_stack_top(list->filtering->stack),
								  trace_block(list->document->trace, position));

	if (!selected)
		return MATCH_MAYBE;
	return row_bitmap_has(selected, position->row) ? MATCH_YES : MATCH_NO;
}

static void format_gutter(struct event_list *list, const struct position *position, bool is_selected, struct line *out)
{
	const struct marks *marks = &list->navigation.marks;
	char letter = marks_letter_at(marks, position);
	struct position from, to;

	marks_range(marks, navigation_cursor(&list->navigation), &from, &to);
	if (letter)
		line_printf(out, ROLE_ACCENT, "%c", letter);
	else if (marks->active && !position_before(position, &from) && position_before(position, &to))
		line_string(out, ROLE_ACCENT, glyph(GLYPH_BAR));
	else
		line_string(out, ROLE_ACCENT, is_selected ? ">" : "");
	line_pad(out, 1);
}

/* Scrolls the cursor's row to its match. Only the text column moves, unless the list is too narrow for that. */
static void reveal_match(const struct view *view, int text_start, int frozen, struct line *line)
{
	int kept = view->area.width - text_start >= LEAST_ROOM_FOR_MATCH ? text_start : frozen;

	if (!view->shift)
		line_shift(line, kept, view_shift_for_match(view, line, kept));
}

/*
 * Puts a note or a duration at the right of a row. It covers the end of the text, but never the first part, which ends
 * at column @first_part.
 */
static void add_at_right(struct view *view, const struct line *label, int room, int first_part, struct line *line)
{
	int width = view->area.width;
	int limit = MAX(width - MAX(room, label->width), first_part + 1);

	view->overflow = MAX(view->overflow, line->width - limit);
	line_cut(line, limit);
	if (line->width + label->width <= width) {
		line_pad(line, width - label->width);
		line_append(line, label);
	}
}

static void format_note(const struct view *view, const char *note, int first_part, struct line *out)
{
	line_printf(out, ROLE_HEADING, " # %s", note);
	line_cut(out, MAX(view->area.width - first_part - 1, 1));
}

static void draw_row(struct view *view, size_t index, const struct row *row, int64_t previous_time,
		     struct list_frame frame)
{
	struct event_list *list = host_event_list(view);
	const struct viewport *viewport = &list->navigation.viewport;
	const struct user_mark *mark = marks_at(&list->navigation.marks, &row->position);
	enum match match = match_of_filters(list, &row->position);
	struct row_look look = { .previous_time = previous_time,
				 .is_faint = match == MATCH_NO,
				 .is_cut_to_fit = !view->shift };
	int first_part = view->area.width / 2, from, to;
	SCOPED(line) line = { 0 };
	SCOPED(line) label = { 0 };

	format_gutter(list, &viewport->rows.at[index], match == MATCH_YES, &line);
	if (row->gap_row)
		format_gap_row(view, row, &line);
	else
		first_part = columns_format_row(&list->columns, row, look, &line);
	if (mark && mark->note)
		format_note(view, mark->note, first_part, &label);
	else
		durations_format(&list->durations, row, list->columns.widths.for_duration, &label);
	/* A user who scrolls sideways wants to see the end of the text, and one who searches the match. */
	bool would_hide_match = line_find_match(&line, &from, &to) &&
				to >= view->area.width - MAX(label.width, list->columns.widths.for_duration);

	if (label.width && !view->shift && !would_hide_match)
		add_at_right(view, &label, list->columns.widths.for_duration, first_part, &line);
	if (index == viewport->cursor)
		reveal_match(view, frame.text_start, frame.frozen, &line);
	view_draw_row(view, (int)(index - viewport->top), &line,
		      row->gap_row && line.width <= view->area.width ? line.width : frame.frozen,
		      index == viewport->cursor ? frame.cursor : EMPHASIS_NONE);
}

static void draw(struct view *view, enum emphasis cursor)
{
	struct event_list *list = host_event_list(view);
	const struct viewport *viewport = &list->navigation.viewport;
	size_t bottom = viewport_bottom(viewport);
	int64_t previous_time = NO_TIME;
	struct list_frame frame = { .cursor = cursor };
	SCOPED(line) line = { 0 };

	columns_fit(&list->columns, view->area.width, bottom ? &viewport->rows.at[viewport->top] : NULL,
		    bottom - viewport->top);
	frame.frozen = MIN(columns_frozen_width(&list->columns), view->area.width / 2);
	line_pad(&line, 1);
	frame.text_start = columns_format_heading(&list->columns, &line);
	graph_rows_fit(&list->graph, view->area.width - frame.text_start);
	view_draw_row(view, -1, &line, frame.frozen, EMPHASIS_NONE);
	for (size_t i = list->columns.time_mode == TIME_DELTA ? 0 : viewport->top; i < bottom; i++) {
		SCOPED(held_row) held = trace_row(list->document->trace, &viewport->rows.at[i]);

		if (i >= viewport->top)
			draw_row(view, i, &held.row, previous_time, frame);
		if (!held.row.gap_row)
			previous_time = held.row.event->time;
	}
	draw_why_empty(view, (int)(bottom - viewport->top) + 2);
}

/* A relation says what a key does with the task, the type or the CPU of the event under the cursor. */
static const struct relation {
	enum action action;
	enum dimension dimension;
	int direction; /* of a jump; 0 for a filter */
	bool hides;
} relations[] = {
	{ .action = ACT_ONLY_TASK, .dimension = DIMENSION_TASK },
	{ .action = ACT_ONLY_OWN, .dimension = DIMENSION_TASK },
	{ .action = ACT_HIDE_TASK, .dimension = DIMENSION_TASK, .hides = true },
	{ .action = ACT_NEXT_OF_TASK, .dimension = DIMENSION_TASK, .direction = FORWARD },
	{ .action = ACT_PREVIOUS_OF_TASK, .dimension = DIMENSION_TASK, .direction = BACKWARD },
	{ .action = ACT_ONLY_TYPE, .dimension = DIMENSION_EVENT },
	{ .action = ACT_HIDE_TYPE, .dimension = DIMENSION_EVENT, .hides = true },
	{ .action = ACT_NEXT_OF_TYPE, .dimension = DIMENSION_EVENT, .direction = FORWARD },
	{ .action = ACT_PREVIOUS_OF_TYPE, .dimension = DIMENSION_EVENT, .direction = BACKWARD },
	{ .action = ACT_ONLY_CPU, .dimension = DIMENSION_CPU },
	{ .action = ACT_HIDE_CPU, .dimension = DIMENSION_CPU, .hides = true },
	{ .action = ACT_NEXT_OF_CPU, .dimension = DIMENSION_CPU, .direction = FORWARD },
	{ .action = ACT_PREVIOUS_OF_CPU, .dimension = DIMENSION_CPU, .direction = BACKWARD },
};

/* Returns the task, type or CPU of the cursor's row, or a negative number if it has none. */
static int32_t dimension_of_cursor(struct event_list *list, enum dimension dimension)
{
	if (!navigation_cursor(&list->navigation))
		return -1;
	SCOPED(held_row) held = trace_row(list->document->trace, navigation_cursor(&list->navigation));

	if (dimension == DIMENSION_CPU)
		return held.row.event->cpu == CPU_UNKNOWN ? -1 : held.row.event->cpu;
	if (held.row.gap_row)
		return -1;
	return dimension == DIMENSION_TASK ? held.row.task : held.row.type->number;
}

static void follow_relation(struct event_list *list, const struct relation *relation)
{
	static const char *const wanted_rows[] = { "event of this type", "event of this task", "event on this CPU" };
	int32_t value = dimension_of_cursor(list, relation->dimension);
	SCOPED(text) text = { 0 };
	struct error fault = { 0 };

	if (value < 0) {
		notify(list->document, ROLE_TEXT, "move to an event first");
		return;
	}
	if (relation->action == ACT_ONLY_TASK)
		text_printf(&text, "TASK == %d", value);
	else
		phrase_dimension(list->document->trace->recording, relation->dimension, &value, 1, &text);
	if (!relation->direction) {
		viewport_step(&list->navigation.viewport, 0, false);
		filtering_add(list->filtering,
			      (struct choice){ .text = text_terminated(&text), .is_inverted = relation->hides });
		return;
	}
	struct filter *filter = filter_parse(list->document->trace, text_slice(&text), &fault);

	if (filter)
		navigation_jump_to_related(&list->navigation, filter, GAP_ROWS_DROPPED, relation->direction,
					   wanted_rows[relation->dimension]);
	else
		notify(list->document, ROLE_TROUBLE, "%s", fault.text);
}

static void pin_task(struct view *view)
{
	struct event_list *list = host_event_list(view);
	const struct position *cursor = navigation_cursor(&list->navigation);
	int32_t task = dimension_of_cursor(list, DIMENSION_TASK);

	if (task > 0)
		host_toggle_lane(view, recording_stream(list->document->trace->recording, cursor->stream)->source, task,
				 cursor);
	else
		notify(list->document, ROLE_TEXT, "move to an event of a task other than the idle one");
}

static void open_details(struct view *view)
{
	struct event_list *list = host_event_list(view);
	const struct buffer *buffer = text_buffer(list->document->trace->recording);

	if (navigation_cursor(&list->navigation))
		host_show_details(view);
	else if (buffer)
		host_open_view(view, text_view_load(view->browser, "Latency trace", buffer->text));
}

static void step(struct view *view, int64_t steps, bool scrolls)
{
	navigation_step(&host_event_list(view)->navigation, steps, scrolls);
}

/* With a mark elsewhere, the question is about the range from there. */
static void explain_cursor(struct view *view)
{
	const struct position *cursor = host_cursor(view);
	const struct user_mark *mark = marks_active(host_marks(view));

	if (!cursor)
		notify(view->document, ROLE_TEXT, "move to an event first");
	else if (mark && mark->position.time != cursor->time)
		host_explain(view,
			     (struct question){ .asks = ASK_BETWEEN, .position = *cursor, .other = mark->position });
	else
		host_explain(view, (struct question){ .asks = ASK_EVENT, .position = *cursor });
}

static bool perform_plain(struct view *view, enum action action)
{
	struct event_list *list = host_event_list(view);

	/* These are about the row that the user sees now, so a cursor that follows must stay on it. */
	if ((action == ACT_DETAILS || action == ACT_WHY || action == ACT_SET_MARK || action == ACT_NOTE) &&
	    viewport_is_at_end(&list->navigation.viewport))
		viewport_step(&list->navigation.viewport, 0, false);

	switch (action) {
	case ACT_FIRST:
		navigation_jump_to_edge(&list->navigation, POSITION_START, FORWARD);
		break;
	case ACT_LAST:
		if (trace_is_live(list->document->trace))
			navigation_follow(&list->navigation);
		else
			navigation_jump_to_edge(&list->navigation, POSITION_END, BACKWARD);
		break;
	case ACT_SEARCH:
		search_open_prompt(&list->search, host_prompt(view));
		break;
	case ACT_NEXT_MATCH:
	case ACT_PREVIOUS_MATCH:
		search_next(&list->search, action == ACT_NEXT_MATCH ? FORWARD : BACKWARD);
		break;
	case ACT_NEXT_LOSS:
	case ACT_PREVIOUS_LOSS:
		navigation_jump_to_related(&list->navigation, NULL, GAP_ROWS_ONLY,
					   action == ACT_NEXT_LOSS ? FORWARD : BACKWARD, "loss");
		break;
	case ACT_DETAILS:
		open_details(view);
		break;
	case ACT_WHY:
		explain_cursor(view);
		break;
	case ACT_PIN_TASK:
		pin_task(view);
		break;
	case ACT_PEEK:
		navigation_toggle_peek(&list->navigation);
		break;
	case ACT_SET_MARK:
	case ACT_GO_TO_MARK:
		host_await_letter(view, action);
		notify(list->document, ROLE_ACCENT,
		       action == ACT_SET_MARK ? "set which mark? (a letter)" : "go to which mark?");
		break;
	case ACT_GO_BACK:
		host_go_back(view);
		break;
	case ACT_RAW_GRAPH:
		graph_rows_toggle_raw(&list->graph);
		list->columns.shows_kernel_text = list->graph.is_raw;
		break;
	case ACT_KERNEL_TEXT:
		list->columns.shows_kernel_text = !list->columns.shows_kernel_text;
		break;
	case ACT_TIME_DIGITS:
		list->columns.digits =
			columns_show_nanoseconds(&list->columns) ? DIGITS_MICROSECONDS : DIGITS_NANOSECONDS;
		break;
	case ACT_TIME_MODE:
		columns_set_time_mode(&list->columns, (list->columns.time_mode + 1) % TIME_MODE_COUNT);
		break;

	default:
		return false;
	}
	return true;
}

static bool perform(struct view *view, enum action action)
{
	bool scrolls;
	int64_t steps = view_steps(view, action, &scrolls);

	if (graph_rows_perform(&host_event_list(view)->graph, action))
		return true;
	if (steps) {
		step(view, steps, scrolls);
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(relations); i++) {
		if (relations[i].action == action) {
			follow_relation(host_event_list(view), &relations[i]);
			return true;
		}
	}
	return view_scroll_sideways(view, action) || perform_plain(view, action);
}

struct view *events_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(EVENTS) | IN(GRAPH) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.step = step,
		.draw = draw,
		.perform = perform,
		.has_no_rows = true,
	};
	struct view *view = NEW(struct view);

	*view = view_for(browser, &ops, "Events");
	return view;
}
