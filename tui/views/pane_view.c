/* The Header, Options and Buffers panes. */
#include "model/filter/phrases.h"
#include "report/buffers.h"
#include "report/summary.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"

enum pane { PANE_HEADER, PANE_OPTIONS, PANE_BUFFERS };

struct pane_view {
	struct property_view shown;
	enum pane pane;
	/* The rows were made for these, and are made again when one changes. */
	int width;
	uint64_t events, rows_version;
	bool is_small;
};

static void describe(enum pane pane, struct trace *trace, bool is_small, struct property_list *properties)
{
	if (pane == PANE_HEADER)
		summary_describe_header(trace, properties);
	else if (pane == PANE_OPTIONS)
		summary_describe_options(trace->recording, properties);
	else
		buffers_describe(trace, is_small, properties);
}

static enum pace refresh(struct view *view)
{
	struct pane_view *self = (struct pane_view *)view;
	struct trace *trace = view->document->trace;
	struct count count = self->pane == PANE_OPTIONS ? (struct count){ 0 } : selection_count(trace, NULL);
	bool is_small = !view->covers_list;

	if (self->width == view->area.width && self->events == count.events &&
	    self->rows_version == view->document->rows_version && self->is_small == is_small)
		return PACE_DONE;
	self->width = view->area.width;
	self->events = count.events;
	self->rows_version = view->document->rows_version;
	self->is_small = is_small;
	property_list_free(&self->shown.own);
	describe(self->pane, trace, is_small, &self->shown.own);
	property_view_show(&self->shown, &self->shown.own, !is_small);
	return PACE_DONE;
}

static int wanted_height(const struct view *view)
{
	const struct pane_view *self = (const struct pane_view *)view;
	SCOPED(property_list) properties = { 0 };

	if (self->is_small)
		return (int)MAX(self->shown.lines.count, 1) + 1;
	describe(self->pane, view->document->trace, true, &properties);
	return (int)MAX(properties.rows.count, 1) + 1;
}

static void show_only(struct view *view, const struct buffer *buffer, uint16_t cpu)
{
	const struct recording *recording = view->document->trace->recording;
	SCOPED(text) text = { 0 };

	if (cpu != CPU_UNKNOWN)
		phrase_dimension(recording, DIMENSION_CPU, &(int32_t){ cpu }, 1, &text);
	if (!text.len || recording->buffers.count > 1) {
		text_string(&text, text.len ? " && " : "");
		phrase_dimension(recording, DIMENSION_BUFFER, &(int32_t){ (int32_t)buffer->number }, 1, &text);
	}
	filtering_add(host_filtering(view), (struct choice){ .text = text_terminated(&text), .is_from_pane = true });
	host_show_list(view);
}

static bool perform(struct view *view, enum action action)
{
	struct recording *recording = view->document->trace->recording;
	const struct property *row = property_view_current((struct property_view *)view);

	if (action != ACT_OPEN || !row)
		return false;
	if (row->link == LINK_TEXT) {
		const char *title = ((struct pane_view *)view)->pane == PANE_BUFFERS ? "Latency trace" : row->label;

		host_open_view(view, text_view_load(view->browser, title, row->number));
	} else if (row->link == LINK_BUFFER) {
		show_only(view, recording->buffers.at[row->number], CPU_UNKNOWN);
	} else if (row->link == LINK_CPU) {
		show_only(view, cpu_link_buffer(recording, row->number), (uint16_t)row->number);
	} else {
		notify(view->document, ROLE_TEXT, "there is nothing behind this row");
	}
	return true;
}

static const char *why_empty(const struct view *view)
{
	(void)view;
	return "The file has none.";
}

static struct view *pane_view_new(struct browser *browser, enum pane pane, const char *title)
{
	static const struct view_ops ops = {
		.scopes = IN(PANE) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		PROPERTY_VIEW_OPS,
		.why_empty = why_empty,
		.perform = perform,
		.on_filter = ON_FILTER_CLOSES,
		.wanted_height = wanted_height,
	};
	struct pane_view *self = NEW(struct pane_view);

	self->shown.view = view_for(browser, &ops, title);
	self->pane = pane;
	return &self->shown.view;
}

struct view *header_view_new(struct browser *browser)
{
	return pane_view_new(browser, PANE_HEADER, "Header");
}

struct view *options_view_new(struct browser *browser)
{
	return pane_view_new(browser, PANE_OPTIONS, "Options");
}

struct view *buffers_view_new(struct browser *browser)
{
	return pane_view_new(browser, PANE_BUFFERS, "Buffers");
}
