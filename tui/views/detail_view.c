/* The event under the cursor, in full. */
#include "model/filter/phrases.h"
#include "model/messages.h"
#include "model/plot/levels.h"
#include "report/detail.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"

struct detail_view {
	struct property_view shown;
	/* The rows were made for these, and are made again when one changes. */
	struct position position;
	uint16_t type;
	int width;
	bool is_final;
};

/* The view grows to its rows, so a field within half the window is in sight. */
static void go_to_first_field(struct property_view *shown)
{
	shown->view.top = shown->view.cursor = 0;
	for (size_t i = MIN(shown->lines.count, (size_t)canvas_area().height / 2); i-- > 0;)
		if (shown->own.rows.at[shown->lines.at[i].row].link == LINK_FIELD)
			shown->view.cursor = i;
}

static enum pace refresh(struct view *view)
{
	struct detail_view *self = (struct detail_view *)view;
	const struct position *cursor = host_cursor(view);

	if (cursor && self->is_final && position_same_row(cursor, &self->position) && self->width == view->area.width)
		return PACE_DONE;
	property_list_free(&self->shown.own);
	self->is_final = cursor && view->document->rows_version == FINAL_VERSION;
	self->shown.lines.count = 0;
	if (!cursor)
		return PACE_DONE;
	SCOPED(held_row) held = trace_row(view->document->trace, cursor);

	detail_describe(view->document->formatter, &held.row, view->area.width, &self->shown.own);
	property_view_show(&self->shown, &self->shown.own, true);
	if (held.row.type->number != self->type)
		go_to_first_field(&self->shown);
	self->position = *cursor;
	self->type = held.row.type->number;
	self->width = view->area.width;
	return PACE_DONE;
}

static bool matches_row(struct view *view, struct slice text, const struct row *row, bool remarks)
{
	struct filter *filter = filter_parse(view->document->trace, text, &(struct error){ 0 });
	bool matches = filter && filter_matches(filter, view->document->formatter, row);

	/* A remark says, for instance, that "pid" takes in the events that have no such field. */
	if (matches && remarks && filter_remark(filter))
		notify(view->document, ROLE_TEXT, "%s", filter_remark(filter));
	filter_free(filter);
	return matches;
}

static void filter_on_field(struct detail_view *self, enum action action)
{
	struct view *view = &self->shown.view;
	const struct property *current = property_view_current(&self->shown);
	SCOPED(text) text = { 0 };

	if (!current || current->link != LINK_FIELD) {
		notify(view->document, ROLE_TEXT, "move to one of the fields to filter on it");
		return;
	}
	SCOPED(held_row) held = trace_row(view->document->trace, &self->position);

	if (action != ACT_VALUE_ANYWHERE) {
		phrase_dimension(view->document->trace->recording, DIMENSION_EVENT, &(int32_t){ self->type }, 1, &text);
		text_string(&text, ": ");
	}
	const struct field *field = trace_field(view->document->trace, held.row.type, slice_of(current->label));

	if (field)
		phrase_field(view->document->formatter, &held.row, field, &text);
	if (!field || !matches_row(view, text_slice(&text), &held.row, action == ACT_VALUE_ANYWHERE)) {
		notify(view->document, ROLE_TROUBLE, "no filter can compare this value of %s", current->label);
		return;
	}
	filtering_add(host_filtering(view),
		      (struct choice){ .text = text_terminated(&text), .is_inverted = action == ACT_HIDE_VALUE });
	host_show_list(view);
}

static bool has_number(struct view *view, const char *name, const struct row *row)
{
	struct filter *expression =
		expression_parse(view->document->trace, slice_of(name), EXPRESSION_ANY, &(struct error){ 0 });
	bool is_number =
		expression && (expression_is_real(expression, row->type) ||
			       expression_value(expression, view->document->formatter, row).kind == VALUE_NUMBER);

	filter_free(expression);
	return is_number;
}

static void plot_field(struct detail_view *self)
{
	struct view *view = &self->shown.view;
	const struct property *current = property_view_current(&self->shown);
	SCOPED(plot_spec) spec = { 0 };
	SCOPED(text) type = { 0 };

	if (!current || current->link != LINK_FIELD) {
		notify(view->document, ROLE_TEXT, "move to one of the fields to plot it");
		return;
	}
	SCOPED(held_row) held = trace_row(view->document->trace, &self->position);

	if (!level_specify_field(view->document->formatter, &held.row, current->label, &spec)) {
		if (!has_number(view, current->label, &held.row)) {
			notify(view->document, ROLE_TEXT, "%s is no number, so it cannot be plotted", current->label);
			return;
		}
		phrase_dimension(view->document->trace->recording, DIMENSION_EVENT, &(int32_t){ self->type }, 1, &type);
		plot_spec_set_value(&spec, current->label);
		plot_spec_add_filter(&spec, text_terminated(&type), false);
		plot_spec_add_filters(&spec, host_filtering(view)->stack);
	}
	host_show_plot(view, &spec);
}

static bool perform(struct view *view, enum action action)
{
	if (action == ACT_PLOT_FIELD) {
		plot_field((struct detail_view *)view);
		return true;
	}
	if (action == ACT_ONLY_VALUE || action == ACT_HIDE_VALUE || action == ACT_VALUE_ANYWHERE) {
		filter_on_field((struct detail_view *)view, action);
		return true;
	}
	if (action == ACT_NEXT_EVENT || action == ACT_PREVIOUS_EVENT)
		return host_pass_to_list(view, action == ACT_NEXT_EVENT ? ACT_DOWN : ACT_UP);
	bool is_search = action == ACT_SEARCH || action == ACT_NEXT_MATCH || action == ACT_PREVIOUS_MATCH;

	return (is_search || key_bindings[action].scope == SCOPE_EVENTS) && host_pass_to_list(view, action);
}

struct view *detail_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(DETAIL) | IN(EVENTS) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		PROPERTY_VIEW_OPS,
		.perform = perform,
	};
	struct detail_view *self = NEW(struct detail_view);

	self->shown.view = view_for(browser, &ops, "Details");
	return &self->shown.view;
}
