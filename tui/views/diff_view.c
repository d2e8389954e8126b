/* What changed between two files, or between two marked ranges: in sentences, in a table and in pictures. */
#include "model/filter/phrases.h"
#include "report/diff_findings.h"
#include "report/diff_words.h"
#include "tui/views/diff_parts.h"
#include "tui/views/host.h"
#include "tui/views/list.h"
#include "tui/widgets/table.h"
#include "tui/widgets/wrap.h"

enum {
	MEASURED_ROWS = 2000,
	COMFORTABLE_NAME = 24,
	NARROWEST_NAME = 11,
	WIDEST_NAME = 70,
	LEAST_ROWS_OVER_FOOTER = 16
};

static const struct view_ops row_ops, flame_ops;

static const struct source *source_at(struct trace *trace, const struct position *position)
{
	return recording_stream(trace->recording, position->stream)->source;
}

/* Marks a and b are the range before, and c and d the range after. Returns false unless all four are set. */
static bool choose_marked_ranges(const struct view *view, struct run_query queries[SIDE_COUNT])
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct user_mark *one = marks_find(host_marks(view), "ac"[side]),
				       *other = marks_find(host_marks(view), "bd"[side]);

		if (!one || !other)
			return false;
		queries[side].source = source_at(view->document->trace, &one->position);
		queries[side].period =
			(struct period){ .first = MIN(one->time, other->time), .last = MAX(one->time, other->time) };
	}
	return true;
}

/* Returns false if there is nothing to compare. */
static bool choose_runs(const struct view *view, struct run_query queries[SIDE_COUNT])
{
	const struct recording *recording = view->document->trace->recording;

	if (choose_marked_ranges(view, queries))
		return true;
	for (enum side side = 0; side < SIDE_COUNT && recording_has_several(recording); side++)
		queries[side] = (struct run_query){ .source = recording->sources.at[side], .period = WHOLE_PERIOD };
	return recording_has_several(recording);
}

static void *compare(void *context, const struct event_range *range, const struct progress *progress, struct error *err)
{
	const struct diff_view *self = context;
	struct run_query queries[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		queries[side] = self->queries[side];
		queries[side].trace = range->trace;
		queries[side].selection = range->selection;
		queries[side].history = self->analysis.history;
	}
	return diff_make(queries, progress, err);
}

static void drop_pages(struct diff_view *self)
{
	diff_table_free(&self->changes);
	self->changes = (struct diff_table){ 0 };
	paired_outlines_free(&self->outlines);
	self->graph = (struct flame_page){ 0 };
	property_list_free(&self->shown.own);
	memset(self->places, 0, sizeof(self->places));
	self->shown.lines.count = self->shown.view.cursor = self->shown.view.top = 0;
	self->item = self->flame_item = NULL;
	self->kind = NULL;
}

static void discard(void *self, void *diff)
{
	drop_pages(self);
	diff_free(diff);
}

static void lay_out(struct diff_view *self)
{
	struct table *table = &self->changes.table;

	self->width = self->shown.view.area.width;
	property_view_show(&self->shown, &self->shown.own, true);
	table_measure(table, MIN(table->row_count, MEASURED_ROWS), text_width);
	table_space_out(table, (struct table_spacing){ .margin = 1,
						       .gutter = 1 + (self->width > MAIL_WIDTH + 20),
						       .widest_content = WIDEST_NAME });
	table_squeeze(table, (struct table_squeezing){ .comfortable = COMFORTABLE_NAME, .narrowest = NARROWEST_NAME },
		      self->width);
}

static void make_table(struct diff_view *self)
{
	diff_table_free(&self->changes);
	self->changes = diff_table_make(diff_of(self), self->kind, NULL);
	lay_out(self);
}

/* The pictures are of the item that the findings or the table last had under the cursor. */
static void follow_cursor(struct diff_view *self)
{
	const struct property *row = self->page == DIFF_FINDINGS ? property_view_current(&self->shown) : NULL;
	size_t cursor = self->shown.view.cursor;

	if (self->page == DIFF_FINDINGS)
		self->item = row && row->link == LINK_FINDING ? diff_of(self)->findings.at[row->number].item : NULL;
	else if (self->page == DIFF_TABLE)
		self->item = cursor < self->changes.rows.count ? self->changes.rows.at[cursor]->item : NULL;
}

/* Returns false, with the reason set, if the comparison cannot begin yet or at all. */
static bool take_runs(struct diff_view *self)
{
	struct view *view = &self->shown.view;
	const struct state_history *history = document_history(view->document);
	struct run_query queries[SIDE_COUNT] = { 0 };
	bool has_runs = choose_runs(view, queries);

	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (!has_runs || queries[side].source != self->queries[side].source ||
		    memcmp(&queries[side].period, &self->queries[side].period, sizeof(struct period)) != 0) {
			analysis_forget(&self->analysis);
			self->queries[side] = queries[side];
		}
	self->why_empty.len = 0;
	if (!has_runs)
		text_printf(
			&self->why_empty,
			"To compare two ranges, set marks a and b round the first (%sa, %sb), and c and d round the "
			"second. To compare two recordings, open both: trnav A B",
			key_of(ACT_SET_MARK).text, key_of(ACT_SET_MARK).text);
	else if (trace_is_live(view->document->trace))
		text_printf(&self->why_empty, "The trace still grows; %s stops it.", key_of(ACT_STOP_READING).text);
	else if (!history || !state_history_is_whole(history))
		text_string(&self->why_empty, document_history_status(view->document));
	text_terminated(&self->why_empty);
	return !self->why_empty.len;
}

static enum pace refresh(struct view *view)
{
	struct diff_view *self = (struct diff_view *)view;
	bool is_new;

	if (!take_runs(self))
		return self->queries[AFTER].source && !trace_is_live(view->document->trace) ? PACE_WAITING : PACE_DONE;
	enum pace pace = analysis_refresh(&self->analysis, false, &is_new);

	if (is_new) {
		diff_describe_findings(diff_of(self), SIZE_MAX, &self->shown.own);
		diff_describe_apart(diff_of(self), &self->shown.own);
		diff_flame_choose_profile(self, 0);
		make_table(self);
	} else if (diff_of(self) && self->width != view->area.width) {
		lay_out(self);
	}
	if (diff_of(self))
		follow_cursor(self);
	return pace;
}

static size_t row_count(const struct view *view)
{
	const struct diff_view *self = (const struct diff_view *)view;

	if (self->page == DIFF_HISTOGRAMS)
		return (size_t)MAX(diff_histograms_height(self->item) - 1, 0);
	if (self->page == DIFF_TABLE)
		return self->changes.rows.count;
	return self->page == DIFF_FINDINGS ? self->shown.lines.count : 0;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct diff_view *self = (const struct diff_view *)view;

	if (self->page == DIFF_FINDINGS) {
		property_view_format_row(view, row, out);
	} else if (self->page == DIFF_HISTOGRAMS) {
		diff_histograms_format_row(self, row, out);
	} else {
		const struct diff_change *change = self->changes.rows.at[row];

		table_format_row(&self->changes.table, row,
				 item_has_changed(change->item, change->figure) ? ROLE_TEXT : ROLE_QUIET, out);
	}
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct diff_view *self = (const struct diff_view *)view;

	if (self->page == DIFF_TABLE && self->changes.rows.count)
		table_format_heading(&self->changes.table, view->shift, out);
	else if (self->page == DIFF_HISTOGRAMS && row_count(view))
		diff_histograms_format_heading(self, out);
}

static void format_runs(const struct diff_view *self, struct line *out)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		int end = (self->shown.view.area.width - 1) * (int)(side + 1) / 2;
		SCOPED(text) run = { 0 };

		diff_print_run(diff_of(self), side, recording_has_several(self->shown.view.document->trace->recording),
			       &run);
		line_string(out, ROLE_TEXT, side == BEFORE ? " " : "  ");
		line_printf(out, side == self->side ? ROLE_CURRENT : ROLE_HEADING, side == self->side ? "[%s]" : " %s ",
			    side_name(side));
		line_printf(out, ROLE_TEXT, " %s", text_terminated(&run));
		line_cut(out, end);
	}
}

static void format_caption(const struct view *view, int row, struct line *out)
{
	static const char *const titles[DIFF_PAGE_COUNT] = { "Findings", "Table", "Histograms", "Flame graph" };
	const struct diff_view *self = (const struct diff_view *)view;
	SCOPED(text) subject = { 0 };

	if (!diff_of(self))
		return;
	if (!row) {
		format_runs(self, out);
		return;
	}
	if (self->page == DIFF_HISTOGRAMS && row_count(view)) {
		paired_histogram_print_title(self->item, &subject);
		line_printf(out, ROLE_HEADING, " %s", text_terminated(&subject));
		return;
	}
	for (enum diff_page page = 0; page < DIFF_PAGE_COUNT; page++)
		if (page != DIFF_FLAME || self->outlines.diff)
			line_printf(out, page == self->page ? ROLE_CURRENT : ROLE_QUIET,
				    page == self->page ? "[%s]" : " %s ", titles[page]);
	if (self->page == DIFF_TABLE)
		line_printf(out, ROLE_TEXT, "  %s: %s changes", self->kind ?: "all kinds",
			    grouped(self->changes.rows.count).text);
}

static const char *why_empty(const struct view *view)
{
	const struct diff_view *self = (const struct diff_view *)view;

	if (self->why_empty.len)
		return self->why_empty.at;
	if (!diff_of(self))
		return analysis_status_text(&self->analysis);
	if (self->page == DIFF_HISTOGRAMS)
		return "There are no durations behind that row. Choose a span or a task among the findings or in the "
		       "table.";
	return self->page == DIFF_FLAME ? "The two runs have no calls or stacks in common." : "No figure differs.";
}

/* A narrow table has lost its last columns, and may have cut the name. */
static void draw_change_in_full(struct diff_view *self)
{
	const struct diff_change *change = self->changes.rows.at[self->shown.view.cursor];
	SCOPED(text) text = { 0 };

	diff_print_change(diff_of(self), change, &text);
	diff_print_test(diff_of(self), change, &text);
	draw_wrapped_at_bottom(&self->shown.view.area, ROLE_ACCENT, text_slice(&text));
}

/* A tall window has room for the histograms under the rows. */
static void draw_footer(struct view *view)
{
	struct diff_view *self = (struct diff_view *)view;
	SCOPED(line) line = { 0 };
	SCOPED(text) title = { 0 };

	if (!diff_of(self) || self->page == DIFF_HISTOGRAMS)
		return;
	follow_cursor(self);
	if (self->page == DIFF_TABLE && self->item)
		draw_change_in_full(self);
	int height = diff_histograms_height(self->item) + 1;

	if (height == 1 || view->area.height - height < MIN(LEAST_ROWS_OVER_FOOTER, (int)row_count(view) + 2))
		return;
	struct rect footer = view->area;

	view->area = rect_take_rows(&footer, view->area.height - height);
	paired_histogram_print_title(self->item, &title);
	line_printf(&line, ROLE_QUIET, "%s ", glyph(GLYPH_RULE));
	line_printf(&line, ROLE_HEADING, "%s ", text_terminated(&title));
	line_fill(&line, ROLE_QUIET, glyph(GLYPH_RULE), footer.width);
	canvas_line(&footer, 0, &line, EMPHASIS_NONE);
	diff_histograms_format_heading(self, &line);
	canvas_line(&footer, 1, &line, EMPHASIS_NONE);
	for (int row = 2; row < height; row++) {
		line_clear(&line);
		diff_histograms_format_row(self, (size_t)row - 2, &line);
		canvas_line(&footer, row, &line, EMPHASIS_NONE);
	}
}

static void show_events_of_type(struct diff_view *self, const struct diff_item *item)
{
	const struct recording *recording = self->shown.view.document->trace->recording;
	VEC(int32_t) types = { 0 };
	struct slice of_run = text_slice(&diff_of(self)->runs[self->side].filter);
	SCOPED(text) filter = { 0 };

	vec_each(type, recording->catalog.types)
		if (strcmp(event_common_name(*type), item->name) == 0)
			vec_push(types, (*type)->number);
	text_printf(&filter, "%.*s && (", SLICE_ARGS(of_run));
	phrase_dimension(recording, DIMENSION_EVENT, types.at, types.count, &filter);
	text_char(&filter, ')');
	vec_free(types);
	host_show_range(&self->shown.view, text_terminated(&filter), &POSITION_START);
}

static void go_to_row(struct view *view, const struct position *row, bool explains)
{
	host_show_event(view, row);
	if (explains)
		host_explain(view, (struct question){ .asks = ASK_EVENT, .position = *row });
}

/* A task's waits have no worst of their own, but the run queue's spans do. */
static const struct diff_item *item_with_worst(const struct diff *diff, const struct diff_item *item)
{
	if (item->topic != TOPIC_WAIT)
		return item;
	return diff_waits_of(diff, item) ?: item;
}

static void go_to_worst(struct diff_view *self, const struct diff_item *item, bool explains)
{
	struct view *view = &self->shown.view;
	const struct measure *measure = item->sides[self->side];
	const struct span *worst = &measure->worst;
	const struct span_kind *kind = topic_span_kind(item->topic);
	struct position row = worst->begin.stream == NOT_IN_RECORDING ? worst->end : worst->begin;

	if (item->topic == TOPIC_CALL || item->topic == TOPIC_PROFILE) {
		go_to_row(view, &measure->evidence, explains);
		return;
	}
	if (item->topic == TOPIC_CAUSE)
		row = measure->evidence;
	if (row.stream != NOT_IN_RECORDING)
		host_show_event(view, &row);
	if (explains && kind)
		host_explain_span(view, kind, worst, item->name);
	else if (explains || row.stream == NOT_IN_RECORDING)
		host_explain(view, (struct question){ .asks = ASK_RANGE,
						      .position = row,
						      .source = diff_of(self)->runs[self->side].source,
						      .task = worst->task,
						      .begin = worst->begin.time,
						      .end = worst->end.time });
}

static void go_to_case(struct diff_view *self, bool explains)
{
	struct view *view = &self->shown.view;
	const struct diff_item *item = self->item ? item_with_worst(diff_of(self), self->item) : NULL;

	if (self->page == DIFF_FLAME && self->outlines.diff) {
		const struct branch *branch = &self->outlines.sides[self->side].branches.at[self->graph.flame.cursor];

		if (branch->has_example)
			go_to_row(view, &branch->sums.example, explains);
	} else if (!item) {
		notify(view->document, ROLE_TEXT, "no change is behind this row");
	} else if (item->topic == TOPIC_EVENT && item_is_in(item, self->side)) {
		show_events_of_type(self, item);
	} else if (item->sides[self->side]->has_worst) {
		go_to_worst(self, item, explains);
	} else {
		notify(view->document, ROLE_TEXT, "the run %s has no whole case of it; %s changes sides",
		       side_name(self->side), key_of(ACT_DIFF_SIDE).text);
	}
}

/* The table opens on the finding's own row, so that the pictures after it are of the same item. */
static void turn_page(struct diff_view *self, int direction)
{
	struct view *view = &self->shown.view;
	const struct diff_item *item = self->item;

	self->places[self->page] = (struct diff_place){ .cursor = view->cursor, .top = view->top };
	do
		self->page = (enum diff_page)(((int)self->page + DIFF_PAGE_COUNT + direction) % DIFF_PAGE_COUNT);
	while (self->page == DIFF_FLAME && !self->outlines.diff);
	view->cursor = self->places[self->page].cursor;
	view->top = self->places[self->page].top;
	view->shift = 0;
	view->ops = self->page == DIFF_FLAME ? &flame_ops : &row_ops;
	if (self->page == DIFF_FLAME)
		diff_flame_go_to_item(self);
	if (self->page != DIFF_TABLE || direction != FORWARD)
		return;
	for (size_t row = self->changes.rows.count; row-- > 0;)
		if (self->changes.rows.at[row]->item == item)
			view->cursor = row;
}

/* The kinds come in the order of their largest changes, and then all of them again. */
static void step_kind(struct diff_view *self, int direction)
{
	VEC(const char *) kinds = { 0 };
	size_t current = 0;

	vec_push(kinds, NULL);
	vec_each(change, diff_of(self)->changes) {
		const char *kind = topic_name(change->item->topic);
		size_t at = 1;

		while (at < kinds.count && strcmp(kinds.at[at], kind) != 0)
			at++;
		if (at == kinds.count)
			vec_push(kinds, kind);
		if (self->kind && strcmp(self->kind, kind) == 0)
			current = at;
	}
	self->kind = kinds.at[(current + (direction == FORWARD ? 1 : kinds.count - 1)) % kinds.count];
	vec_free(kinds);
	self->shown.view.cursor = self->shown.view.top = 0;
	make_table(self);
}

static void step_finding(struct diff_view *self, int direction)
{
	struct view *view = &self->shown.view;

	for (size_t line = view->cursor + (size_t)direction; line < self->shown.lines.count;
	     line += (size_t)direction) {
		const struct property *row = &self->shown.own.rows.at[self->shown.lines.at[line].row];

		if (!row->depth && self->shown.lines.at[line].value.at == row->value) {
			view->cursor = line;
			return;
		}
	}
}

static bool perform(struct view *view, enum action action)
{
	struct diff_view *self = (struct diff_view *)view;
	int direction = action == ACT_DIFF_NEXT || action == ACT_DIFF_NEXT_PAGE ? FORWARD : BACKWARD;

	if (!diff_of(self))
		return false;
	follow_cursor(self);
	switch (action) {
	case ACT_DIFF_WORST:
	case ACT_DIFF_WHY:
		go_to_case(self, action == ACT_DIFF_WHY);
		return true;
	case ACT_DIFF_SIDE:
		diff_change_sides(self);
		return true;
	case ACT_DIFF_NEXT_PAGE:
	case ACT_DIFF_PREVIOUS_PAGE:
		turn_page(self, direction);
		return true;
	case ACT_DIFF_NEXT:
	case ACT_DIFF_PREVIOUS:
		if (self->page == DIFF_TABLE)
			step_kind(self, direction);
		else if (self->page == DIFF_FINDINGS)
			step_finding(self, direction);
		return true;
	default:
		return self->page == DIFF_FLAME && diff_flame_perform(self, action);
	}
}

static void drop_types(struct view *view)
{
	analysis_forget(&((struct diff_view *)view)->analysis);
}

static void drop_selection(struct view *view)
{
	analysis_drop_selection(&((struct diff_view *)view)->analysis);
}

static void release(struct view *view)
{
	struct diff_view *self = (struct diff_view *)view;

	analysis_free(&self->analysis);
	text_free(&self->why_empty);
	property_view_release(view);
}

#define DIFF_VIEW_OPS                                                                                           \
	.refresh = refresh, .row_count = row_count, .format_row = format_row, .format_heading = format_heading, \
	.why_empty = why_empty, .format_caption = format_caption, .caption_rows = 2, .perform = perform,        \
	.drop_selection = drop_selection, .drop_types = drop_types, .release = release, .holds_keys = true

static const struct view_ops row_ops = {
	DIFF_VIEW_OPS,
	.scopes = IN(DIFF) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
	.draw_footer = draw_footer,
};

static const struct view_ops flame_ops = {
	DIFF_VIEW_OPS,
	.scopes = IN(FLAME) | IN(DIFF) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
	.draw = diff_flame_draw,
	.step = diff_flame_step,
	.click = diff_flame_click,
	.find = diff_flame_find,
};

struct view *diff_view_new(struct browser *browser)
{
	struct diff_view *self = NEW(struct diff_view);

	self->shown.view = view_for(browser, &row_ops, "Diff");
	self->side = AFTER;
	self->analysis = (struct analysis){ .view = &self->shown.view,
					    .run = compare,
					    .discard = discard,
					    .context = self,
					    .uses_history = true,
					    .ignores_marked_range = true };
	return &self->shown.view;
}
