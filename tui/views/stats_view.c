/* The events that are shown, in groups: a table with bars. */
#include <ctype.h>

#include "loader/message/message.h"
#include "model/filter/complete_arguments.h"
#include "report/stats_table.h"
#include "tui/views/analysis.h"
#include "tui/views/host.h"
#include "tui/views/table_view.h"
#include "tui/widgets/identity.h"

enum {
	ROWS_MEASURED = 2000,
	NARROWEST_KEY = 12,
	COMFORTABLE_KEY = 24,
	NARROWEST_BAR = 8,
	WIDEST_BAR = 50,
	SHARE_WIDTH = 7,
};

static const char *const usual_keys[] = { "event", "task", "comm", "cpu", "system" };

struct stats_view {
	struct table_view shown;
	struct analysis analysis;
	struct text keys, measure; /* as they were typed */
	struct stats_query query;
	struct table_sorting sorting; /* it outlasts the table, which is made anew for each result */
	struct stats_table stats;
};

static void *gather(void *context, const struct event_range *range, const struct progress *progress, struct error *err)
{
	return statistics_gather(range, &((const struct stats_view *)context)->query, progress, err);
}

static void discard(void *context, void *statistics)
{
	stats_table_free(&((struct stats_view *)context)->stats);
	statistics_free(statistics);
}

static void make_table(struct stats_view *self)
{
	stats_table_free(&self->stats);
	self->stats = stats_table_make(self->analysis.result, self->sorting);
	table_measure(&self->stats.table, ROWS_MEASURED, text_width);
	self->shown.view.cursor = self->shown.view.top = 0;
}

static void fit_columns(struct stats_view *self)
{
	struct table *table = &self->stats.table;
	int room = self->shown.view.area.width - NARROWEST_BAR - (self->query.measure ? 0 : SHARE_WIDTH);

	table_space_out(table, (struct table_spacing){ .margin = 1, .gutter = 2 });
	table_squeeze(table, (struct table_squeezing){ .comfortable = COMFORTABLE_KEY, .narrowest = NARROWEST_KEY },
		      room);
}

static enum pace refresh(struct view *view)
{
	struct stats_view *self = (struct stats_view *)view;
	bool is_new;
	enum pace pace = analysis_refresh(&self->analysis, view->cursor, &is_new);

	if (is_new)
		make_table(self);
	if (self->analysis.result)
		fit_columns(self);
	return pace;
}

static enum role role_of_cell(const struct stats_view *self, const struct group *group, size_t column)
{
	struct trace *trace = self->shown.view.document->trace;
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
	const struct table *table = &self->stats.table;
	const struct group *group = stats_table_group(&self->stats, row);

	for (size_t column = 0; column < table->columns.count; column++)
		table_format_cell(table, row, column, role_of_cell(self, group, column), out);
	if (!self->query.measure)
		line_printf(out, ROLE_QUIET, " %5.1f%%",
			    100.0 * (double)group->count / (double)statistics->whole.count);
	line_string(out, ROLE_TEXT, " ");
	line_bar(out, table_bar(table, row), view_room_for_bar(view, out, WIDEST_BAR));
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

/* Sets the keys and the measure. On failure nothing has changed. Either text may be the view's own. */
static bool set_query(struct stats_view *self, struct slice keys, struct slice measure, struct error *fault)
{
	struct trace *trace = self->shown.view.document->trace;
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
	self->sorting = (struct table_sorting){ .column = stats_usual_order(&query) };
	return true;
}

static bool accept_keys(void *context, const char *text, struct error *fault)
{
	struct stats_view *self = context;

	return !text[0] || set_query(self, slice_of(text), text_slice(&self->measure), fault);
}

static bool accept_measure(void *context, const char *text, struct error *fault)
{
	struct stats_view *self = context;

	return set_query(self, text_slice(&self->keys), slice_of(text), fault);
}

static void offer_fields(const struct view *view, struct slice typed, bool needs_number, struct completion *out)
{
	for (out->start = typed.len; out->start && (isalnum((unsigned char)typed.at[out->start - 1]) ||
						    strchr("_[", typed.at[out->start - 1]));)
		out->start--;
	for (const char *const *name = group_key_names; !needs_number && *name; name++)
		completion_offer(out, typed, slice_of(*name));
	vec_each(each, view->document->trace->recording->catalog.types) {
		const struct event_type *type = *each;

		if (filtering_admits(host_filtering(view), type) != ADMITS_SOME ||
		    (view->document->event_counts &&
		     !event_counts_has(view->document->event_counts, DIMENSION_EVENT, type->number)))
			continue;
		for (unsigned i = type->common_count; i < type->field_count; i++) {
			if (!needs_number || type->fields[i].kind == FIELD_INTEGER)
				completion_offer(out, typed, slice_of(type->fields[i].name));
			completion_offer_elements(out, typed, type, &type->fields[i]);
		}
		if (type_is_message(type))
			completion_offer_message_fields(out, typed, view->document->trace);
		completion_offer_arguments(out, typed, type, slice_of(""));
	}
	completion_sort(out);
}

static void complete_keys(void *view, struct slice typed, struct completion *out)
{
	offer_fields(view, typed, false, out);
}

static void complete_measure(void *view, struct slice typed, struct completion *out)
{
	offer_fields(view, typed, true, out);
}

static void take_next_usual_key(struct stats_view *self)
{
	size_t next = 0;

	for (size_t i = 0; i + 1 < COUNT_OF(usual_keys); i++)
		if (slice_is(text_slice(&self->keys), usual_keys[i]))
			next = i + 1;
	set_query(self, slice_of(usual_keys[next]), text_slice(&self->measure), &(struct error){ 0 });
}

static void show_group(struct stats_view *self)
{
	const struct statistics *statistics = self->analysis.result;
	const struct group *group = stats_table_group(&self->stats, self->shown.view.cursor);
	enum figure figure = stats_figure_in(&self->query, self->sorting.column);
	const struct position *extreme = NULL;
	SCOPED(text) filter = { 0 };

	stats_phrase_group(statistics, group, self->shown.view.document->formatter, &filter);
	if (figure == FIGURE_MIN)
		extreme = &statistics_values(statistics, group)->extremes.least;
	else if (figure != FIGURE_NONE && figure != FIGURE_COUNT)
		extreme = &statistics_values(statistics, group)->extremes.greatest;
	analysis_show_events(&self->analysis, text_terminated(&filter), extreme);
}

static void plot_group(struct stats_view *self)
{
	struct view *view = &self->shown.view;
	SCOPED(plot_spec) spec = { 0 };
	SCOPED(text) filter = { 0 };

	stats_phrase_group(self->analysis.result, stats_table_group(&self->stats, view->cursor),
			   view->document->formatter, &filter);
	plot_spec_add_filter(&spec, text_terminated(&filter), false);
	plot_spec_add_filters(&spec, host_filtering(view)->stack);
	if (self->query.measure)
		plot_spec_set_value(&spec, self->query.measure_text);
	host_show_plot(view, &spec);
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

	if (action == ACT_GROUP_BY || action == ACT_FIGURES_OF) {
		prompt_open(host_prompt(view), action == ACT_GROUP_BY ? &keys_prompt : &measure_prompt, self, "");
	} else if (action == ACT_NEXT_GROUPING) {
		take_next_usual_key(self);
	} else if (action == ACT_GROUP_EVENTS && self->stats.table.row_count) {
		show_group(self);
	} else if (action == ACT_PLOT_GROUP && self->stats.table.row_count) {
		plot_group(self);
	} else if (table_sorting_perform(&self->sorting, stats_column_count(&self->query), action)) {
		if (self->analysis.result)
			make_table(self);
	} else {
		return false;
	}
	return true;
}

static void drop_types(struct view *view)
{
	analysis_forget(&((struct stats_view *)view)->analysis);
}

static void take_types(struct view *view)
{
	struct stats_view *self = (struct stats_view *)view;
	struct table_sorting sorting = self->sorting;

	if (set_query(self, text_slice(&self->keys), text_slice(&self->measure), &(struct error){ 0 }))
		self->sorting = sorting;
	else
		set_query(self, slice_of("event"), slice_of(""), &(struct error){ 0 });
}

static void drop_selection(struct view *view)
{
	analysis_drop_selection(&((struct stats_view *)view)->analysis);
}

static void release(struct view *view)
{
	struct stats_view *self = (struct stats_view *)view;

	analysis_free(&self->analysis);
	stats_query_free(&self->query);
	text_free(&self->keys);
	text_free(&self->measure);
}

struct view *stats_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(STATISTICS) | IN(TABLE) | IN(NARROWING) | IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = table_view_row_count,
		.format_row = format_row,
		.format_heading = table_view_format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
		.format_caption = format_caption,
		.caption_rows = 1,
		.drop_selection = drop_selection,
		.drop_types = drop_types,
		.take_types = take_types,
		.holds_keys = true,
	};
	struct stats_view *self = NEW(struct stats_view);

	self->shown = (struct table_view){ .view = view_for(browser, &ops, "Statistics"), .table = &self->stats.table };
	self->analysis =
		(struct analysis){ .view = &self->shown.view, .run = gather, .discard = discard, .context = self };
	take_next_usual_key(self);
	return &self->shown.view;
}
