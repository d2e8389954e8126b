/* The spans of one kind, among those that the filters and the marked range leave: longest, summaries and histogram. */

#include "base/text/escape.h"
#include "model/spans/missing_events.h"
#include "report/span_table.h"
#include "tui/views/analysis.h"
#include "tui/views/host.h"
#include "tui/views/table_view.h"

enum { MOST_LISTED = 1000, CAPTION_ROWS = 4, WIDEST_BAR = 80 };

/* A comfortable column holds a lock's address and a flag. */
enum { NARROWEST_TEXT = 16, COMFORTABLE_TEXT = 25, WIDEST_TEXT = 40 };

enum { FEW_COLUMNS = 5, WIDTH_FOR_ALL_DIGITS = 120 };

static const struct {
	enum page page;
	const char *title;
} pages[PAGE_COUNT] = {
	{ .page = PAGE_LONGEST, .title = "longest" }, { .page = PAGE_BY_NAME, .title = "by name" },
	{ .page = PAGE_BY_TASK, .title = "by task" }, { .page = PAGE_BY_CPU, .title = "by CPU" },
	{ .page = PAGE_BY_KEYS, .title = "by" },      { .page = PAGE_HISTOGRAM, .title = "histogram" }
};

struct latency_view {
	struct table_view shown;
	const struct span_kind *kind;
	size_t kinds_tried;   /* in order of preference, until one has spans or the user chooses */
	bool is_kind_a_guess; /* it was tried on a part of a live trace, and no key has been used on it */
	size_t page_number;   /* in pages[] */
	char *join;	      /* as it was typed; NULL until then */
	char *keys;	      /* likewise; their page is shown only if there are any */

	uint64_t possible_kinds; /* as span_kinds_possible() tells; all of them until the events are counted */
	uint64_t counted_events; /* when that was asked */

	struct latency_query query;
	struct text name, key_values; /* @query points to these */
	struct text narrowing;	      /* the caption that describes @query */

	struct analysis analysis; /* its result is a struct latencies */
	struct span_table spans;
	int fitted_width;
	struct text status_text;
};

static void discard(void *context, void *result)
{
	span_table_free(&((struct latency_view *)context)->spans);
	latencies_free(result);
}

static void drop_types(struct view *view)
{
	struct latency_view *self = (struct latency_view *)view;

	(self->keys ? analysis_forget : analysis_stop)(&self->analysis);
}

static void drop_selection(struct view *view)
{
	analysis_drop_selection(&((struct latency_view *)view)->analysis);
}

/* Takes "begin; end; keys" apart, in place. */
static struct join_text split_join(char *typed)
{
	const char *parts[] = { "", "", "" };

	for (size_t i = 0; i < COUNT_OF(parts) && typed; i++)
		parts[i] = i == JOIN_KEYS ? typed : strsep(&typed, ";");
	return (struct join_text){ .begin = parts[JOIN_BEGIN], .end = parts[JOIN_END], .keys = parts[JOIN_KEYS] };
}

/* An error's offset counts from the start of @typed. */
static struct join *parse_join(struct trace *trace, const char *typed, struct error *fault)
{
	char *copy = memory_string(typed);
	struct join_text text = split_join(copy);
	const char *parts[] = { text.begin, text.end, text.keys };
	struct join *join = NULL;
	enum join_part faulty;

	if (!slice_trim(slice_of(text.end)).len)
		error_set(fault, strlen(typed), "expected: filter that begins; filter that ends; key fields");
	else if (!(join = join_new(trace, &text, &faulty, fault)))
		fault->offset += (size_t)(parts[faulty] - copy);
	free(copy);
	return join;
}

static void *gather(void *context, const struct event_range *range, const struct progress *progress, struct error *err)
{
	const struct latency_view *self = context;
	struct latency_query query = self->query;
	struct trace *trace = range->trace;
	struct join *join = self->kind == &joined_spans ? parse_join(trace, self->join, err) : NULL;

	if (err->is_set)
		return NULL;
	struct latencies *latencies = join ? latencies_for_join(trace, join) : latencies_new(trace, self->kind);

	query.event_range = *range;
	query.takes_what_is_known = true;
	query.history = self->analysis.history;
	query.groupings = 1U << GROUP_BY_NAME | 1U << GROUP_BY_TASK | 1U << GROUP_BY_CPU;
	if (self->keys && latencies_set_keys(latencies, self->keys, err))
		query.groupings |= 1U << GROUP_BY_KEYS;
	if (!err->is_set && latencies_gather(latencies, &query, progress)) {
		if (!latencies_gave_up(latencies))
			return latencies;
		error_set(err, NO_OFFSET, "A pattern took too many steps on some events; simplify it.");
	}
	latencies_describe_overflow(latencies, err);
	latencies_free(latencies);
	return NULL;
}

static void fit_columns(struct latency_view *self)
{
	static const struct table_squeezing squeezing = { .comfortable = COMFORTABLE_TEXT,
							  .narrowest = NARROWEST_TEXT,
							  .cuts_last_first = true };
	struct table *table = &self->spans.table;
	int width = self->shown.view.area.width;
	bool has_stack = self->spans.ends_with_stack;
	bool is_wide = (table->columns.count <= FEW_COLUMNS && !has_stack) || width >= WIDTH_FOR_ALL_DIGITS;

	table->is_brief = !is_wide;
	table_measure(table, MOST_LISTED, text_width);
	table_space_out(
		table, (struct table_spacing){ .margin = 1, .gutter = is_wide ? 2 : 1, .widest_content = WIDEST_TEXT });
	/* A stack is read by scrolling sideways. */
	if (has_stack)
		vec_last(table->columns)->width = 2 + vec_last(table->columns)->content_width;
	else
		table_squeeze(table, squeezing, width - 2);
	self->fitted_width = width;
}

static void turn_page(struct latency_view *self)
{
	struct view *view = &self->shown.view;

	span_table_free(&self->spans);
	view->cursor = view->top = 0;
	view->shift = self->fitted_width = 0;
	if (!self->analysis.result)
		return;
	self->spans = span_table_make(self->analysis.result, pages[self->page_number].page, FORMAT_TEXT);
	fit_columns(self);
}

/* The view opens on the first kind that has any spans. Returns false if the kind that is shown is to stay. */
static bool try_another_kind(struct latency_view *self)
{
	const struct latencies *latencies = self->analysis.result;
	const struct document *document = self->shown.view.document;

	if (!latencies || latencies->all.durations.count)
		self->kinds_tried = span_kind_count();
	/* The rest of a file may have some. */
	if (self->kinds_tried == span_kind_count() || !document->knows_index || trace_is_in_parts(document->trace))
		return false;
	self->is_kind_a_guess = trace_grows(document->trace);
	analysis_forget(&self->analysis);
	self->kind = span_kind_preferred(++self->kinds_tried % span_kind_count());
	return true;
}

static void find_possible_kinds(struct latency_view *self)
{
	const struct document *document = self->shown.view.document;
	const struct event_counts *counts = document->event_counts;

	if (!counts || counts->events == self->counted_events)
		return;
	self->possible_kinds = span_kinds_possible(document->trace->recording, counts);
	self->counted_events = counts->events;
}

static enum pace refresh(struct view *view)
{
	struct latency_view *self = (struct latency_view *)view;
	struct table_sorting sorting = self->spans.table.sorting;
	bool is_new;

	if (self->is_kind_a_guess && !trace_grows(view->document->trace)) {
		analysis_forget(&self->analysis);
		self->kind = span_kind_preferred(self->kinds_tried = 0);
		self->is_kind_a_guess = false;
	}
	find_possible_kinds(self);
	self->analysis.uses_history = self->kind->is_timer;
	self->analysis.works_on_part = !self->keys && self->kind != &joined_spans;
	enum pace pace = analysis_refresh(&self->analysis, view->cursor, &is_new);

	if (is_new && try_another_kind(self))
		return PACE_WORKING;
	if (is_new)
		turn_page(self);
	if (is_new && self->analysis.is_renewed)
		table_sort(&self->spans.table, sorting);
	if (self->spans.rows.count && self->fitted_width != view->area.width)
		fit_columns(self);
	/* Keys that are typed ahead wait for the counts, which decide the kind that comes next. */
	return view->document->knows_index && !view->document->event_counts ? MAX(pace, PACE_WAITING) : pace;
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

static bool is_listed(const struct latency_view *self, const struct span_kind *kind)
{
	return kind == self->kind || kind == &joined_spans || (self->possible_kinds >> number_of_kind(kind) & 1);
}

static const struct span_kind *neighbour_of_kind(const struct latency_view *self, bool is_next)
{
	size_t count = kind_count(self), number = number_of_kind(self->kind);

	do
		number = (number + (is_next ? 1 : count - 1)) % count;
	while (!is_listed(self, kind_at(number)));
	return kind_at(number);
}

static void add_choice(struct line *out, const char *title, bool is_current)
{
	line_printf(out, is_current ? ROLE_CURRENT : ROLE_QUIET, " %s ", title);
}

/* The kinds do not all fit in a narrow window. There they stand closer, and scroll to keep the current one in sight. */
static void add_kinds(const struct latency_view *self, struct line *out)
{
	const char *join = self->kind == &joined_spans ? self->join : "";
	int width = self->shown.view.area.width, needed = 0, start = 0, end = 0;

	for (size_t i = 0; i < kind_count(self); i++)
		if (is_listed(self, kind_at(i)))
			needed += text_width(slice_of(kind_at(i)->name)) + 2;
	for (size_t i = 0; i < kind_count(self); i++) {
		const struct span_kind *kind = kind_at(i);

		if (!is_listed(self, kind))
			continue;
		if (kind == self->kind)
			start = out->width;
		if (needed <= width) {
			add_choice(out, kind->name, kind == self->kind);
		} else {
			line_string(out, ROLE_QUIET, " ");
			line_string(out, kind == self->kind ? ROLE_CURRENT : ROLE_QUIET, kind->name);
		}
		if (kind == self->kind)
			end = out->width + 2 + text_width(slice_of(join));
	}
	if (join[0])
		line_printf(out, ROLE_ACCENT, " %s", join);
	line_shift(out, 0, MAX(MIN(end - width, start), 0));
}

static bool has_page(const struct latency_view *self, size_t number)
{
	return pages[number].page != PAGE_BY_KEYS || self->keys;
}

static void add_pages(const struct latency_view *self, struct line *out)
{
	for (size_t i = 0; i < PAGE_COUNT; i++) {
		SCOPED(text) title = { 0 };

		if (!has_page(self, i))
			continue;
		text_string(&title, pages[i].title);
		if (pages[i].page == PAGE_BY_KEYS && self->keys) {
			text_char(&title, ' ');
			escape_for_display(&title, slice_of(self->keys));
		}
		add_choice(out, text_terminated(&title), i == self->page_number);
	}
}

static void format_caption(const struct view *view, int row, struct line *out)
{
	const struct latency_view *self = (const struct latency_view *)view;
	SCOPED(text) text = { 0 };

	if (row == 0) {
		add_kinds(self, out);
	} else if (row == 1) {
		add_pages(self, out);
		line_string(out, ROLE_ACCENT, self->query.tasks.is_real_time_only ? " real-time" : "");
		line_printf(out, ROLE_ACCENT, " %.*s", SLICE_ARGS(text_slice(&self->narrowing)));
		analysis_describe_range(&self->analysis, out);
	} else if (row == 2 && self->analysis.result && self->spans.latencies->all.durations.count) {
		latencies_describe(self->spans.latencies, &self->query, &text);
		line_printf(out, ROLE_TEXT, " %s", text_terminated(&text));
	} else if (row == 3 && self->analysis.result && latencies_describe_doubts(self->spans.latencies, &text)) {
		bool has_gaps = self->spans.latencies->apart[DOUBT_CROSSES_GAP];

		line_printf(out, has_gaps ? ROLE_TROUBLE : ROLE_QUIET, " %s", text_terminated(&text));
	}
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct latency_view *self = (const struct latency_view *)view;

	if (!self->spans.rows.count)
		return;
	table_view_format_heading(view, out);
	line_string(out, ROLE_QUIET, self->spans.page == PAGE_HISTOGRAM ? " log scale " : "");
}

static void format_row(const struct view *view, size_t number, struct line *out)
{
	const struct latency_view *self = (const struct latency_view *)view;
	const struct table *table = &self->spans.table;
	bool has_span = self->spans.rows.at[table_row_at(table, number)].span;

	table_format_row(table, number, has_span ? ROLE_TEXT : ROLE_QUIET, out);
	int room = view_room_for_bar(view, out, WIDEST_BAR + 3) - 3;
	double bar = table_bar(table, number);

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
	query.event_range = self->analysis.range;
	self->status_text.len = 0;
	latencies_describe(self->analysis.result, &query, &self->status_text);
	text_char(&self->status_text, '.');
	return text_terminated(&self->status_text);
}

static void widen(struct latency_view *self)
{
	analysis_forget(&self->analysis);
	self->query = (struct latency_query){ .most_listed = MOST_LISTED };
	self->narrowing.len = 0;
}

/* Narrows @query to the row's group. It may then point to @name or to @key_values. */
static void narrow_query(const struct span_table *spans, const struct span_row *row, struct latency_query *query,
			 struct text *name, struct text *key_values)
{
	const struct span *span = row->span;

	if (spans->page == PAGE_BY_NAME) {
		name->len = 0;
		text_string(name, labels_text(spans->latencies->labels, span->label));
		query->name = text_terminated(name);
	} else if (spans->page == PAGE_BY_CPU) {
		query->has_cpu = true;
		query->cpu = span->cpu;
	} else if (spans->page == PAGE_BY_KEYS) {
		key_values->len = 0;
		span_keys_identify(spans->latencies->keys, row->group->combination, key_values);
		query->key_values = text_terminated(key_values);
	} else {
		query->tasks.has_id = true;
		query->tasks.id = span->task;
	}
}

static void narrow(struct latency_view *self, const struct span_row *row)
{
	text_printf(&self->narrowing, "%s%s", self->narrowing.len ? ", " : "only ",
		    self->spans.page == PAGE_BY_CPU ? "CPU " : "");
	span_table_print_subject(&self->spans, self->shown.view.cursor, &self->narrowing);
	narrow_query(&self->spans, row, &self->query, &self->name, &self->key_values);
	self->page_number = 0;
	analysis_forget(&self->analysis);
}

/* Someone who looks at real-time tasks does so in every kind, and by any keys. */
static void widen_but_for_priority(struct latency_view *self)
{
	bool is_real_time_only = self->query.tasks.is_real_time_only;

	widen(self);
	self->query.tasks.is_real_time_only = is_real_time_only;
}

static void step_page(struct latency_view *self, size_t steps)
{
	do
		self->page_number = (self->page_number + steps) % PAGE_COUNT;
	while (!has_page(self, self->page_number));
}

/* The keys go, as they were chosen for the events of the kind before. */
static void choose_kind(struct latency_view *self, const struct span_kind *kind)
{
	widen_but_for_priority(self);
	free(self->keys);
	self->keys = NULL;
	if (!has_page(self, self->page_number))
		self->page_number = 0;
	self->kind = kind;
	self->kinds_tried = span_kind_count();
}

static void step_kind(struct latency_view *self, bool is_next)
{
	const struct span_kind *kind = neighbour_of_kind(self, is_next);

	if (kind == self->kind)
		notify(self->shown.view.document, ROLE_TEXT, "the events for other kinds of span were not recorded");
	else
		choose_kind(self, kind);
}

static void toggle_real_time(struct latency_view *self)
{
	analysis_forget(&self->analysis);
	self->query.tasks.is_real_time_only = !self->query.tasks.is_real_time_only;
}

static bool set_keys(struct latency_view *self, const char *typed, struct error *fault)
{
	struct span_keys *trial = span_keys_new(self->shown.view.document->trace, self->kind, typed, fault);

	if (!trial)
		return false;
	span_keys_free(trial);
	analysis_forget(&self->analysis);
	/* The values of the keys before mean nothing to these. */
	if (self->query.key_values)
		widen_but_for_priority(self);
	free(self->keys);
	self->keys = memory_string(typed);
	self->kinds_tried = span_kind_count();
	return true;
}

static bool accept_keys(void *context, const char *typed, struct error *fault)
{
	struct latency_view *self = context;
	enum page page = (enum page)grouping_named(typed);

	if (page == PAGE_BY_KEYS && !set_keys(self, typed, fault))
		return false;
	while (pages[self->page_number].page != page)
		step_page(self, 1);
	turn_page(self);
	return true;
}

static void complete_keys(void *context, struct slice typed, struct completion *out)
{
	const struct document *document = ((struct latency_view *)context)->shown.view.document;

	filter_complete(document->trace, document->event_counts, typed, out);
	for (const char *const *name = group_key_names; *name; name++)
		completion_offer(out, typed, slice_of(*name));
	for (size_t i = 0; i < SPAN_KEY_COUNT; i++)
		completion_offer(out, typed, slice_of(span_key_names[i]));
	completion_sort(out);
}

static void describe_keys(void *context, const char *typed, struct line *out)
{
	(void)context, (void)typed;
	line_string(out, ROLE_QUIET, " stack, prio, file, or fields of the spans' events, as in: comm,stack");
}

static bool accept_join(void *context, const char *typed, struct error *fault)
{
	struct latency_view *self = context;
	struct join *trial = parse_join(self->shown.view.document->trace, typed, fault);

	if (!trial)
		return false;
	join_free(trial);
	choose_kind(self, &joined_spans);
	free(self->join);
	self->join = memory_string(typed);
	return true;
}

static void describe_join(void *context, const char *typed, struct line *out)
{
	(void)context, (void)typed;
	line_string(out, ROLE_QUIET, " begin; end; keys, as in: sched_waking; sched_switch; pid=next_pid");
}

static const struct span_row *current_row(const struct latency_view *self)
{
	const struct span_table *spans = &self->spans;
	size_t cursor = self->shown.view.cursor;

	return cursor < spans->rows.count ? &spans->rows.at[table_row_at(&spans->table, cursor)] : NULL;
}

/* The histogram becomes a heat map, which is the same over time. */
static void plot_spans(struct latency_view *self)
{
	const struct span_row *row = current_row(self);
	enum page page = pages[self->page_number].page;
	struct latency_query query = self->query;
	SCOPED(plot_spec) spec = { .has_heat = page == PAGE_HISTOGRAM };
	SCOPED(text) name = { 0 };
	SCOPED(text) key_values = { 0 };

	if (row && row->span && page != PAGE_LONGEST && page != PAGE_HISTOGRAM)
		narrow_query(&self->spans, row, &query, &name, &key_values);
	plot_spec_set_spans(&spec, self->kind, &query);
	plot_spec_add_filters(&spec, host_filtering(&self->shown.view)->stack);
	spec.by = plot_spec_keep(&spec, query.key_values ? self->keys : NULL);
	if (self->kind == &joined_spans)
		spec.join = split_join(arena_string(&spec.arena, slice_of(self->join)));
	host_show_plot(&self->shown.view, &spec);
}

static void act_on_row(struct latency_view *self, enum action action)
{
	struct view *view = &self->shown.view;
	const struct span_table *spans = &self->spans;
	const struct span_row *row = current_row(self);
	const struct span *span = row ? row->span : NULL;

	if (!span) {
		notify(view->document, ROLE_TEXT,
		       self->analysis.result ? "no span is behind this row" : "the spans are not ready yet");
		return;
	}
	if (action == ACT_SPAN_ONLY) {
		narrow(self, row);
		return;
	}
	host_show_event(view,
			action == ACT_SPAN_END || span->begin.stream == NOT_IN_RECORDING ? &span->end : &span->begin);
	if (action == ACT_SPAN_WHY)
		host_explain_span(view, self->kind, span, labels_text(spans->latencies->labels, span->label));
}

static bool perform(struct view *view, enum action action)
{
	static const struct prompt_ops join_prompt = {
		.label = "join: ", .history_kind = 'j', .accept = accept_join, .describe = describe_join
	};
	static const struct prompt_ops keys_prompt = { .label = "group by: ",
						       .history_kind = 'B',
						       .accept = accept_keys,
						       .complete = complete_keys,
						       .describe = describe_keys };
	struct latency_view *self = (struct latency_view *)view;

	self->is_kind_a_guess &= key_bindings[action].scope == SCOPE_GENERAL;

	if (action == ACT_NEXT_KIND || action == ACT_PREVIOUS_KIND) {
		step_kind(self, action == ACT_NEXT_KIND);
	} else if (action == ACT_NEXT_PAGE || action == ACT_PREVIOUS_PAGE) {
		step_page(self, action == ACT_NEXT_PAGE ? 1 : PAGE_COUNT - 1);
		turn_page(self);
	} else if (action == ACT_PLOT_SPANS) {
		plot_spans(self);
	} else if (action == ACT_SPAN_ALL) {
		widen(self);
	} else if (action == ACT_SPAN_REAL_TIME) {
		toggle_real_time(self);
	} else if (action == ACT_SPAN_GROUP_BY) {
		prompt_open(host_prompt(view), &keys_prompt, self, "");
	} else if (action == ACT_SPAN_JOIN) {
		prompt_open(host_prompt(view), &join_prompt, self, self->join ? self->join : "");
	} else if (key_bindings[action].scope == SCOPE_LATENCY) {
		act_on_row(self, action);
	} else if (table_view_perform(view, action)) {
		/* The column that it is now sorted by may have been dropped. */
		fit_columns(self);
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
	free(self->keys);
	text_free(&self->name);
	text_free(&self->key_values);
	text_free(&self->narrowing);
	text_free(&self->status_text);
}

struct view *latency_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(LATENCY) | IN(TABLE) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = table_view_row_count,
		.format_row = format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
		.format_caption = format_caption,
		.caption_rows = CAPTION_ROWS,
		.drop_selection = drop_selection,
		.drop_types = drop_types,
		.holds_keys = true,
	};
	struct latency_view *self = NEW(struct latency_view);

	self->shown = (struct table_view){ .view = view_for(browser, &ops, "Latency"), .table = &self->spans.table };
	self->analysis =
		(struct analysis){ .view = &self->shown.view, .run = gather, .discard = discard, .context = self };
	self->kind = span_kind_preferred(0);
	self->possible_kinds = self->counted_events = UINT64_MAX;
	widen(self);
	return &self->shown.view;
}
