/* The events that are shown, in groups: a table with bars. */
#include <ctype.h>

#include "report/stats_table.h"
#include "tui/state.h"
#include "tui/views/analysis.h"
#include "tui/widgets/table.h"

enum {
	MOST_COLUMNS = MOST_GROUP_KEYS + FIGURE_NONE,
	ROWS_MEASURED = 2000,
	NARROWEST_KEY = 12,
	COMFORTABLE_KEY = 24,
	NARROWEST_BAR = 8,
	WIDEST_BAR = 50,
	SHARE_WIDTH = 7,
};

static const char *const usual_keys[] = { "event", "task", "comm", "cpu", "system" };

struct stats_view {
	struct view view;
	struct analysis analysis;
	struct text keys, measure; /* as they were typed */
	struct stats_query query;
	size_t sorted_by; /* among all the query's columns, of which the table may lack some */
	struct stats_bars bars;

	struct table table;
	struct table_column columns[MOST_COLUMNS];
	size_t sources[MOST_COLUMNS]; /* the query's column for each of the table's */
	int wanted_widths[MOST_COLUMNS];
	struct arena titles;
};

static struct stats_view *view_in(struct browser *browser)
{
	return (struct stats_view *)browser->screen.tabs[TAB_STATISTICS];
}

static void *gather(void *query, const struct event_range *event_range, const struct progress *progress,
		    struct error *err)
{
	return statistics_gather(event_range, query, progress, err);
}

static void discard(void *query, void *statistics)
{
	(void)query;
	statistics_free(statistics);
}

static void sort(struct stats_view *self)
{
	struct statistics *statistics = self->analysis.result;
	SCOPED(text) cell = { 0 };

	statistics_sort(statistics, self->sorted_by, self->table.is_reversed);
	self->bars = stats_bars_for(statistics, self->sorted_by);
	self->view.cursor = self->view.top = 0;
	for (size_t column = 0; column < stats_column_count(&self->query); column++) {
		int *width = &self->wanted_widths[column];

		*width = text_width(slice_of(stats_column_name(&self->query, column)));
		for (size_t row = 0; row < MIN(statistics->groups.all.count, ROWS_MEASURED); row++, cell.len = 0) {
			stats_print_cell(statistics, &statistics->groups.all.at[row], column, &cell);
			*width = MAX(*width, text_width(text_slice(&cell)));
		}
		*width += 2 - !column;
	}
}

static const char *title_of(struct stats_view *self, size_t column)
{
	char *title = arena_string(&self->titles, slice_of(stats_column_name(&self->query, column)));

	for (char *letter = title; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	return title;
}

/* Take up to @excess columns from the widest keys, and return what is still too much. */
static int squeeze_keys(const struct stats_view *self, int *widths, int excess, int narrowest)
{
	for (; excess > 0; excess--) {
		int *widest = widths;

		for (size_t key = 1; key < self->query.keys.count; key++)
			widest = widths[key] > *widest ? &widths[key] : widest;
		if (*widest <= narrowest)
			break;
		--*widest;
	}
	return excess;
}

/* Long keys give way first, then the figures that matter least, and then the keys again. */
static void fit_columns(struct stats_view *self)
{
	static const enum figure first_to_go[] = { FIGURE_P90, FIGURE_MIN, FIGURE_P50 };
	size_t count = stats_column_count(&self->query), key_count = self->query.keys.count;
	int widths[MOST_COLUMNS] = { 0 },
	    excess = NARROWEST_BAR + (self->query.measure ? 0 : SHARE_WIDTH) - self->view.area.width;

	for (size_t column = 0; column < count; column++)
		excess += widths[column] = self->wanted_widths[column];
	excess = squeeze_keys(self, widths, excess, COMFORTABLE_KEY);
	for (size_t i = 0; excess > 0 && i < COUNT_OF(first_to_go); i++) {
		size_t column = key_count + first_to_go[i];

		if (column != self->sorted_by) {
			excess -= widths[column];
			widths[column] = 0;
		}
	}
	squeeze_keys(self, widths, excess, NARROWEST_KEY);
	arena_free(&self->titles);
	self->titles = (struct arena){ 0 };
	self->table.count = 0;
	for (size_t column = 0; column < count; column++) {
		if (column == self->sorted_by)
			self->table.sorted_by = self->table.count;
		self->sources[self->table.count] = column;
		if (widths[column])
			self->columns[self->table.count++] = (struct table_column){ .title = title_of(self, column),
										    .width = widths[column],
										    .is_text = column < key_count };
	}
}

static enum pace refresh(struct view *view)
{
	struct stats_view *self = (struct stats_view *)view;
	bool is_new;
	enum pace pace = analysis_refresh(&self->analysis, &is_new);

	if (is_new)
		sort(self);
	if (self->analysis.result)
		fit_columns(self);
	return pace;
}

static size_t row_count(const struct view *view)
{
	const struct statistics *statistics = ((const struct stats_view *)view)->analysis.result;

	return statistics ? statistics->groups.all.count : 0;
}

static enum role role_of_cell(const struct stats_view *self, const struct group *group, size_t column)
{
	struct trace *trace = self->view.browser->trace;
	const struct summary *summary = block_summary(trace_block(trace, &group->example));
	const struct key *key = &summary->dictionary[summary_key(summary, group->example.row)];
	enum group_key_kind kind = column < self->query.keys.count ? self->query.keys.at[column].kind : BY_EXPRESSION;

	if (kind == BY_PID)
		return role_of_task(key->task);
	return kind <= BY_SYSTEM ? role_of_type(recording_type(trace->recording, key->type)) : ROLE_TEXT;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct stats_view *self = (const struct stats_view *)view;
	const struct statistics *statistics = self->analysis.result;
	const struct group *group = &statistics->groups.all.at[row];
	SCOPED(text) cell = { 0 };

	for (size_t i = 0; i < self->table.count; i++, cell.len = 0) {
		stats_print_cell(statistics, group, self->sources[i], &cell);
		table_add_cell(&self->table, i, role_of_cell(self, group, self->sources[i]), text_terminated(&cell),
			       out);
	}
	if (!self->query.measure)
		line_printf(out, ROLE_QUIET, " %5.1f%%",
			    100.0 * (double)group->count / (double)statistics->whole.count);
	line_string(out, ROLE_TEXT, " ");
	line_bar(out, stats_bar_length(&self->bars, group), MIN(view->area.width - out->width, WIDEST_BAR));
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct stats_view *self = (const struct stats_view *)view;

	if (self->analysis.result)
		table_format_heading(&self->table, view->shift, out);
}

static void format_caption(const struct view *view, int row, struct line *out)
{
	const struct stats_view *self = (const struct stats_view *)view;
	const struct statistics *statistics = self->analysis.result;
	SCOPED(text) remark = { 0 };

	(void)row;
	if (self->measure.len)
		line_printf(out, ROLE_HEADING, " %.*s", SLICE_ARGS(text_slice(&self->measure)));
	if (statistics)
		line_printf(out, ROLE_TEXT, "%s %s event%s", self->measure.len ? " of" : "",
			    grouped(statistics->whole.count).text, plural(statistics->whole.count));
	line_string(out, ROLE_TEXT, " by ");
	line_add(out, ROLE_HEADING, text_slice(&self->keys));
	analysis_describe_range(&self->analysis, out);
	if (statistics &&
	    (statistics_describe_omissions(statistics, &remark) || statistics_describe_ambiguity(statistics, &remark)))
		line_printf(out, ROLE_QUIET, "  %s", text_terminated(&remark));
}

static const char *why_empty(const struct view *view)
{
	const struct stats_view *self = (const struct stats_view *)view;
	const struct statistics *statistics = self->analysis.result;

	if (!statistics)
		return analysis_status_text(&self->analysis);
	return statistics->lacking ? "None of the events that are shown has those fields." : "No events are shown.";
}

/* On failure nothing has changed. Either text may be the view's own. */
static bool ask(struct stats_view *self, struct slice keys, struct slice measure, struct error *fault)
{
	struct trace *trace = self->view.browser->trace;
	struct stats_query query = { 0 };
	struct text new_keys = { 0 }, new_measure = { 0 };

	if (!stats_query_set_keys(&query, trace, keys, fault) ||
	    (slice_trim(measure).len && !stats_query_set_measure(&query, trace, measure, fault))) {
		stats_query_free(&query);
		return false;
	}
	analysis_forget(&self->analysis);
	stats_query_free(&self->query);
	text_add(&new_keys, slice_trim(keys));
	text_add(&new_measure, slice_trim(measure));
	text_free(&self->keys);
	text_free(&self->measure);
	self->keys = new_keys;
	self->measure = new_measure;
	self->query = query;
	self->sorted_by = stats_usual_order(&query);
	self->table.is_reversed = false;
	return true;
}

static bool accept_keys(struct browser *browser, const char *text, struct error *fault)
{
	struct stats_view *self = view_in(browser);

	return !text[0] || ask(self, slice_of(text), text_slice(&self->measure), fault);
}

static bool accept_measure(struct browser *browser, const char *text, struct error *fault)
{
	struct stats_view *self = view_in(browser);

	return ask(self, text_slice(&self->keys), slice_of(text), fault);
}

static void offer_fields(struct browser *browser, struct slice typed, bool needs_number, struct completion *out)
{
	for (out->start = typed.len; out->start && (isalnum((unsigned char)typed.at[out->start - 1]) ||
						    strchr("_[", typed.at[out->start - 1]));)
		out->start--;
	for (const char *const *name = group_key_names; !needs_number && *name; name++)
		completion_offer(out, typed, slice_of(*name));
	vec_each(each, browser->trace->recording->catalog.types) {
		const struct event_type *type = *each;

		if (filtering_admits(&browser->filtering, type) != ADMITS_SOME ||
		    (browser->event_counts->survey.is_done &&
		     !event_counts_has(browser->event_counts, DIMENSION_EVENT, type->number)))
			continue;
		for (unsigned i = type->common_count; i < type->field_count; i++) {
			if (!needs_number || type->fields[i].kind == FIELD_INTEGER)
				completion_offer(out, typed, slice_of(type->fields[i].name));
			completion_offer_elements(out, typed, type, &type->fields[i]);
		}
	}
	completion_sort(out);
}

static void complete_keys(struct browser *browser, struct slice typed, struct completion *out)
{
	offer_fields(browser, typed, false, out);
}

static void complete_measure(struct browser *browser, struct slice typed, struct completion *out)
{
	offer_fields(browser, typed, true, out);
}

static void take_next_usual_key(struct stats_view *self)
{
	size_t next = 0;

	for (size_t i = 0; i + 1 < COUNT_OF(usual_keys); i++)
		if (slice_is(text_slice(&self->keys), usual_keys[i]))
			next = i + 1;
	ask(self, slice_of(usual_keys[next]), text_slice(&self->measure), &(struct error){ 0 });
}

static void show_group(struct stats_view *self)
{
	const struct statistics *statistics = self->analysis.result;
	const struct group *group = &statistics->groups.all.at[self->view.cursor];
	enum figure figure = stats_figure_in(&self->query, self->sorted_by);
	SCOPED(text) filter = { 0 };

	stats_phrase_group(statistics, group, self->view.browser->formatter, &filter);
	const struct position *extreme = figure == FIGURE_MIN ? &group->least : &group->greatest;

	analysis_show_events(&self->analysis, text_terminated(&filter),
			     figure == FIGURE_NONE || figure == FIGURE_COUNT ? NULL : extreme);
}

static bool perform(struct view *view, enum action action)
{
	static const struct prompt_ops keys_prompt = {
		.label = "group by: ", .history_kind = 'B', .accept = accept_keys, .complete = complete_keys
	};
	static const struct prompt_ops measure_prompt = {
		.label = "figures of: ", .history_kind = 'O', .accept = accept_measure, .complete = complete_measure
	};
	struct stats_view *self = (struct stats_view *)view;
	/* Sorting goes through all the columns, and brings back one that had no room. */
	struct table all = { .count = stats_column_count(&self->query),
			     .sorted_by = self->sorted_by,
			     .is_reversed = self->table.is_reversed };

	if (action == ACT_GROUP_BY || action == ACT_FIGURES_OF) {
		prompt_open(view->browser, action == ACT_GROUP_BY ? &keys_prompt : &measure_prompt, "");
	} else if (action == ACT_NEXT_GROUPING) {
		take_next_usual_key(self);
	} else if (action == ACT_GROUP_EVENTS && row_count(view)) {
		show_group(self);
	} else if (table_perform(&all, action)) {
		self->sorted_by = all.sorted_by;
		self->table.is_reversed = all.is_reversed;
		if (self->analysis.result)
			sort(self);
	} else {
		return false;
	}
	return true;
}

static void let_go(struct view *view)
{
	analysis_let_go(&((struct stats_view *)view)->analysis);
}

static void release(struct view *view)
{
	struct stats_view *self = (struct stats_view *)view;

	analysis_free(&self->analysis);
	stats_query_free(&self->query);
	text_free(&self->keys);
	text_free(&self->measure);
	arena_free(&self->titles);
}

struct view *stats_view_new(struct browser *browser)
{
	static const struct view_ops ops = { .scopes = IN(STATISTICS) | IN(TABLE) | IN(NARROWING) | IN(MOVING) |
						       IN(GENERAL),
					     .refresh = refresh,
					     .row_count = row_count,
					     .format_row = format_row,
					     .format_heading = format_heading,
					     .why_empty = why_empty,
					     .perform = perform,
					     .release = release,
					     .format_caption = format_caption,
					     .caption_rows = 1,
					     .let_go = let_go };
	struct stats_view *self = NEW(struct stats_view);

	self->view = (struct view){ .ops = &ops, .browser = browser, .title = "Statistics" };
	self->analysis =
		(struct analysis){ .browser = browser, .run = gather, .discard = discard, .context = &self->query };
	self->table.columns = self->columns;
	take_next_usual_key(self);
	return &self->view;
}
