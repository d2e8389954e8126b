/* The spans of one kind, among those that the filters and the marked range pick: longest, summaries and histogram. */
#include <ctype.h>

#include "report/span_pages.h"
#include "tui/state.h"
#include "tui/views/analysis.h"
#include "tui/views/why_view.h"
#include "tui/widgets/table.h"

enum { MOST_LISTED = 1000, CAPTION_ROWS = 4, NARROWEST_TEXT = 16, WIDEST_TEXT = 40, WIDEST_BAR = 80, TITLE_SIZE = 12 };

enum { FEW_COLUMNS = 5, WIDTH_FOR_ALL_DIGITS = 120 };

static const struct {
	enum page page;
	const char *title;
} pages[PAGE_COUNT] = { { PAGE_LONGEST, "longest" },
			{ PAGE_BY_NAME, "by name" },
			{ PAGE_BY_TASK, "by task" },
			{ PAGE_BY_CPU, "by CPU" },
			{ PAGE_HISTOGRAM, "histogram" } };

struct latency_view {
	struct view view;
	const struct span_kind *kind;
	size_t kinds_tried; /* in order of preference, until one has spans or the user chooses */
	size_t page_number; /* in pages[] */
	char *join;	    /* as it was typed; NULL until then */

	struct latency_query query;
	struct text name, narrowing; /* of the one group that it is narrowed to */

	struct analysis analysis; /* whose result is latencies */

	struct latency_page page;
	struct table table;
	struct table_column columns[CELL_KIND_COUNT];
	char titles[CELL_KIND_COUNT][TITLE_SIZE];
	int fitted_width;
	struct text status_text;
};

static void discard(void *context, void *result)
{
	latency_page_free(&((struct latency_view *)context)->page);
	latencies_free(result);
}

static void let_go(struct view *view)
{
	analysis_let_go(&((struct latency_view *)view)->analysis);
}

/* "begin; end; keys". An error's offset counts from the start of @typed. */
static struct join *parse_join(struct trace *trace, const char *typed, struct error *fault)
{
	char *copy = memory_string(typed), *rest = copy;
	const char *parts[] = { "", "", "" };
	struct join *join = NULL;
	enum join_part faulty;

	for (size_t i = 0; i < COUNT_OF(parts) && rest; i++)
		parts[i] = i == JOIN_KEYS ? rest : strsep(&rest, ";");
	if (!slice_trim(slice_of(parts[JOIN_END])).len)
		error_set(fault, strlen(typed), "expected: filter that begins; filter that ends; key fields");
	else if (!(join = join_new(trace, &(struct join_text){ parts[0], parts[1], parts[2] }, &faulty, fault)))
		fault->offset += (size_t)(parts[faulty] - copy);
	free(copy);
	return join;
}

static void *gather(void *context, const struct event_range *event_range, const struct progress *progress,
		    struct error *err)
{
	const struct latency_view *self = context;
	struct latency_query query = self->query;
	struct trace *trace = event_range->trace;
	struct join *join = self->kind == &joined_spans ? parse_join(trace, self->join, err) : NULL;

	if (err->is_set)
		return NULL;
	struct latencies *latencies = join ? latencies_for_join(trace, join) : latencies_new(trace, self->kind);

	query.event_range = *event_range;
	if (latencies_gather(latencies, &query, progress)) {
		if (!latencies_gave_up(latencies))
			return latencies;
		error_set(err, NO_OFFSET, "A pattern took too many steps on some events; simplify it.");
	}
	latencies_free(latencies);
	return NULL;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct latency_view *self = context;
	const struct page_row *a = left, *b = right;
	enum cell_kind kind = self->page.columns[self->table.sorted_by];
	SCOPED(text) first = { 0 };
	SCOPED(text) second = { 0 };
	int64_t x = 0, y = 0;

	if (kind <= LAST_TEXT_CELL) {
		page_row_print(&self->page, a, kind, true, &first);
		page_row_print(&self->page, b, kind, true, &second);
		x = strverscmp(text_terminated(&first), text_terminated(&second));
	} else {
		page_row_number(&self->page, a, kind, &x);
		page_row_number(&self->page, b, kind, &y);
	}
	return x != y ? table_order(&self->table, x > y ? 1 : -1) : (a->span > b->span) - (a->span < b->span);
}

static bool is_wide(const struct latency_view *self)
{
	return self->page.column_count <= FEW_COLUMNS || self->view.area.width >= WIDTH_FOR_ALL_DIGITS;
}

/* Numbers get the room that those at the top need, and text what is left. */
static void fit_columns(struct latency_view *self)
{
	const struct latency_page *page = &self->page;
	SCOPED(text) cell = { 0 };
	int excess = 2 - self->view.area.width;

	for (size_t i = 0; i < page->column_count; i++) {
		const char *name = cell_names[page->columns[i]];
		int width = (int)strlen(name);

		for (int at = 0; at <= width; at++)
			self->titles[i][at] = (char)toupper(name[at]);
		for (size_t row = 0; row < MIN(page->rows.count, MOST_LISTED); row++, cell.len = 0) {
			page_row_print(page, &page->rows.at[row], page->columns[i], !is_wide(self), &cell);
			width = MAX(width, text_width(text_slice(&cell)));
		}
		self->columns[i] = (struct table_column){ .title = self->titles[i],
							  .width = MIN(width, WIDEST_TEXT) + 1 + (i && is_wide(self)),
							  .is_text = page->columns[i] <= LAST_TEXT_CELL,
							  .is_task = page->columns[i] == CELL_TASK };
		excess += self->columns[i].width;
	}
	for (size_t i = page->column_count; i-- > 0 && excess > 0;) {
		int spare = self->columns[i].is_text ? CLAMP(self->columns[i].width - NARROWEST_TEXT, 0, excess) : 0;

		self->columns[i].width -= spare;
		excess -= spare;
	}
	self->fitted_width = self->view.area.width;
}

static void turn_page(struct latency_view *self)
{
	struct latency_page *page = &self->page;

	latency_page_free(page);
	self->view.cursor = self->view.top = 0;
	self->view.shift = self->fitted_width = 0;
	if (!self->analysis.result)
		return;
	*page = latency_page_make(self->analysis.result, pages[self->page_number].page);
	self->table = (struct table){ .columns = self->columns,
				      .count = page->column_count,
				      .is_reversed = page->page == PAGE_HISTOGRAM };
	for (size_t i = 0; i < page->column_count; i++)
		self->table.sorted_by = page->columns[i] == CELL_MAX ? i : self->table.sorted_by;
	fit_columns(self);
}

/* False if the kind that is shown is to stay. */
static bool try_another_kind(struct latency_view *self)
{
	const struct latencies *latencies = self->analysis.result;

	if (!latencies || latencies->all.durations.count)
		self->kinds_tried = span_kind_count();
	if (self->kinds_tried == span_kind_count())
		return false;
	analysis_forget(&self->analysis);
	self->kind = span_kind_preferred(++self->kinds_tried % span_kind_count());
	return true;
}

static enum pace refresh(struct view *view)
{
	struct latency_view *self = (struct latency_view *)view;
	bool is_new;
	enum pace pace = analysis_refresh(&self->analysis, &is_new);

	if (is_new && try_another_kind(self))
		return PACE_WORKING;
	if (is_new)
		turn_page(self);
	if (self->page.rows.count && self->fitted_width != view->area.width)
		fit_columns(self);
	return pace;
}

/* The user's join, once there is one, follows the kinds of the table. */
static size_t kind_count(const struct latency_view *self)
{
	return span_kind_count() + !!self->join;
}

static const struct span_kind *kind_at(size_t number)
{
	return number < span_kind_count() ? &span_kinds[number] : &joined_spans;
}

static size_t number_of_kind(const struct span_kind *kind)
{
	return kind == &joined_spans ? span_kind_count() : (size_t)(kind - span_kinds);
}

static void add_choice(struct line *out, const char *title, bool is_current)
{
	line_printf(out, is_current ? ROLE_CURRENT : ROLE_QUIET, " %s ", title);
}

static void format_caption(const struct view *view, int row, struct line *out)
{
	const struct latency_view *self = (const struct latency_view *)view;
	SCOPED(text) text = { 0 };

	if (row == 0) {
		for (size_t i = 0; i < kind_count(self); i++)
			add_choice(out, kind_at(i)->name, kind_at(i) == self->kind);
		line_printf(out, ROLE_ACCENT, " %s", self->kind == &joined_spans ? self->join : "");
	} else if (row == 1) {
		for (size_t i = 0; i < PAGE_COUNT; i++)
			add_choice(out, pages[i].title, i == self->page_number);
		line_printf(out, ROLE_ACCENT, " %.*s", SLICE_ARGS(text_slice(&self->narrowing)));
		analysis_describe_range(&self->analysis, out);
	} else if (row == 2 && self->analysis.result && self->page.latencies->all.durations.count) {
		latencies_describe(self->page.latencies, true, &text);
		line_printf(out, ROLE_TEXT, " %s", text_terminated(&text));
	} else if (row == 3 && self->analysis.result && latencies_describe_doubts(self->page.latencies, &text)) {
		bool has_gaps = self->page.latencies->apart[DOUBT_CROSSES_GAP];

		line_printf(out, has_gaps ? ROLE_TROUBLE : ROLE_QUIET, " %s", text_terminated(&text));
	}
}

static size_t row_count(const struct view *view)
{
	return ((const struct latency_view *)view)->page.rows.count;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct latency_view *self = (const struct latency_view *)view;

	if (!self->page.rows.count)
		return;
	table_format_heading(&self->table, view->shift, out);
	line_string(out, ROLE_QUIET, self->page.page == PAGE_HISTOGRAM ? " log scale " : "");
}

static void format_row(const struct view *view, size_t number, struct line *out)
{
	const struct latency_view *self = (const struct latency_view *)view;
	const struct page_row *row = &self->page.rows.at[number];
	SCOPED(text) cell = { 0 };

	for (size_t i = 0; i < self->page.column_count; i++, cell.len = 0) {
		enum cell_kind kind = self->page.columns[i];

		page_row_print(&self->page, row, kind, !is_wide(self), &cell);
		enum role usual_role = row->span ? ROLE_TEXT : ROLE_QUIET;

		table_add_cell(&self->table, i, kind == CELL_TASK ? role_of_task(row->span->task) : usual_role,
			       text_terminated(&cell), out);
	}
	int room = MIN(view->area.width - out->width - 3, WIDEST_BAR);
	double bar = page_row_bar(&self->page, row);

	if (bar > 0) {
		line_pad(out, out->width + 2);
		line_bar(out, bar, MAX(room, 1));
	}
}

static const char *why_empty(const struct view *view)
{
	struct latency_view *self = (struct latency_view *)view;
	struct latency_query query = self->query;

	if (!self->analysis.result)
		return analysis_status_text(&self->analysis);
	query.event_range = self->analysis.event_range;
	self->status_text.len = 0;
	latencies_describe(self->analysis.result, latency_query_narrows(&query), &self->status_text);
	text_char(&self->status_text, '.');
	return text_terminated(&self->status_text);
}

static void widen(struct latency_view *self)
{
	analysis_forget(&self->analysis);
	self->query = (struct latency_query){ .groupings = (1U << GROUPING_COUNT) - 1, .most_listed = MOST_LISTED };
	self->narrowing.len = 0;
}

static enum cell_kind key_cell_of(unsigned page)
{
	if (page == PAGE_BY_CPU)
		return CELL_CPU;
	return page == PAGE_BY_NAME ? CELL_NAME : CELL_TASK;
}

static void narrow(struct latency_view *self, const struct page_row *row)
{
	enum page page = self->page.page;
	struct span span = *row->span;
	enum cell_kind kind = key_cell_of(page);

	text_printf(&self->narrowing, "%s%s", self->narrowing.len ? ", " : "only ", kind == CELL_CPU ? "CPU " : "");
	page_row_print(&self->page, row, kind, true, &self->narrowing);
	if (kind == CELL_NAME) {
		self->name.len = 0;
		text_string(&self->name, labels_text(self->page.latencies->labels, span.label));
		self->query.name = text_terminated(&self->name);
	} else if (kind == CELL_TASK) {
		self->query.has_task = true;
		self->query.task = span.task;
	} else {
		self->query.has_cpu = true;
		self->query.cpu = span.cpu;
	}
	self->page_number = 0;
	analysis_forget(&self->analysis);
}

static void choose_kind(struct latency_view *self, const struct span_kind *kind)
{
	widen(self);
	self->kind = kind;
	self->kinds_tried = span_kind_count();
}

static bool accept_join(struct browser *browser, const char *typed, struct error *fault)
{
	struct latency_view *self = (struct latency_view *)browser->screen.tabs[TAB_LATENCY];
	struct join *trial = parse_join(browser->trace, typed, fault);

	if (!trial)
		return false;
	join_free(trial);
	choose_kind(self, &joined_spans);
	free(self->join);
	self->join = memory_string(typed);
	return true;
}

static void describe_join(struct browser *browser, struct line *out)
{
	(void)browser;
	line_string(out, ROLE_QUIET, " begin; end; keys, as in: sched_waking; sched_switch; pid=next_pid");
}

static void act_on_row(struct latency_view *self, enum action action, const struct page_row *row)
{
	struct browser *browser = self->view.browser;
	const struct span *span = row->span;

	if (action == ACT_SPAN_ONLY) {
		narrow(self, row);
		return;
	}
	marks_show_event(browser,
			 action == ACT_SPAN_END || span->begin.stream == NOT_IN_RECORDING ? &span->end : &span->begin);
	if (action == ACT_SPAN_WHY)
		why_view_ask_span(browser, self->kind, span, labels_text(self->page.latencies->labels, span->label));
}

static bool perform(struct view *view, enum action action)
{
	static const struct prompt_ops join_prompt = {
		.label = "join: ", .history_kind = 'j', .accept = accept_join, .describe = describe_join
	};
	struct latency_view *self = (struct latency_view *)view;
	const struct page_row *row = view->cursor < self->page.rows.count ? &self->page.rows.at[view->cursor] : NULL;
	size_t kinds = kind_count(self);

	if (action == ACT_NEXT_KIND || action == ACT_PREVIOUS_KIND) {
		choose_kind(self,
			    kind_at((number_of_kind(self->kind) + (action == ACT_NEXT_KIND ? 1 : kinds - 1)) % kinds));
	} else if (action == ACT_NEXT_PAGE || action == ACT_PREVIOUS_PAGE) {
		self->page_number = (self->page_number + (action == ACT_NEXT_PAGE ? 1 : PAGE_COUNT - 1)) % PAGE_COUNT;
		turn_page(self);
	} else if (action == ACT_SPAN_ALL) {
		widen(self);
	} else if (action == ACT_SPAN_JOIN) {
		prompt_open(view->browser, &join_prompt, self->join ? self->join : "");
	} else if (key_bindings[action].scope == SCOPE_LATENCY) {
		if (row && row->span)
			act_on_row(self, action, row);
		else
			notify(view->browser, ROLE_TEXT,
			       self->analysis.result ? "no span is behind this row" : "the spans are not ready yet");
	} else if (row && table_perform(&self->table, action)) {
		qsort_r(self->page.rows.at, self->page.rows.count, sizeof(*row), compare_rows, self);
		view->cursor = view->top = 0;
	} else {
		return false;
	}
	return true;
}

static void release(struct view *view)
{
	struct latency_view *self = (struct latency_view *)view;

	analysis_free(&self->analysis);
	free(self->join);
	text_free(&self->name);
	text_free(&self->narrowing);
	text_free(&self->status_text);
}

struct view *latency_view_new(struct browser *browser)
{
	static const struct view_ops ops = { .scopes =
						     IN(LATENCY) | IN(TABLE) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
					     .refresh = refresh,
					     .row_count = row_count,
					     .format_row = format_row,
					     .format_heading = format_heading,
					     .why_empty = why_empty,
					     .perform = perform,
					     .release = release,
					     .format_caption = format_caption,
					     .caption_rows = CAPTION_ROWS,
					     .let_go = let_go };
	struct latency_view *self = NEW(struct latency_view);

	self->view = (struct view){ .ops = &ops, .browser = browser, .title = "Latency" };
	self->analysis = (struct analysis){ .browser = browser, .run = gather, .discard = discard, .context = self };
	self->kind = span_kind_preferred(0);
	widen(self);
	return &self->view;
}
