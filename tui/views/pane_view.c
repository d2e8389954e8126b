/* The Header, Options and Buffers panes. */
#include "model/filter/phrases.h"
#include "report/buffers.h"
#include "tui/state.h"
#include "tui/views/property_view.h"

struct pane_view {
	struct property_view shown;
	enum pane pane;
	/* What the rows were made for. */
	int width;
	uint64_t events;
	bool is_indexed, is_beside_list;
};

static enum pace refresh(struct view *view)
{
	struct pane_view *self = (struct pane_view *)view;
	struct trace *trace = view->browser->trace;
	struct count count = self->pane == PANE_BUFFERS ? selection_count(trace, NULL) : (struct count){ 0 };
	bool is_beside_list = view->area.x > 0;

	if (self->width == view->area.width && self->events == count.events && self->is_indexed == count.is_final &&
	    self->is_beside_list == is_beside_list)
		return PACE_DONE;
	self->width = view->area.width;
	self->events = count.events;
	self->is_indexed = count.is_final;
	self->is_beside_list = is_beside_list;
	property_list_free(&self->shown.own);
	if (self->pane == PANE_BUFFERS)
		buffers_describe(trace, is_beside_list, &self->shown.own);
	const struct property_list *recorded =
		self->pane == PANE_HEADER ? &trace->recording->header : &trace->recording->settings;

	property_view_show(&self->shown, self->pane == PANE_BUFFERS ? &self->shown.own : recorded, !is_beside_list);
	return PACE_DONE;
}

static void show_only(struct browser *browser, const struct buffer *buffer, uint16_t cpu)
{
	const struct recording *recording = browser->trace->recording;
	SCOPED(text) text = { 0 };

	if (cpu != CPU_UNKNOWN)
		phrase_dimension(recording, DIMENSION_CPU, &(int32_t){ cpu }, 1, &text);
	if (!text.len || recording->buffers.count > 1) {
		text_string(&text, text.len ? " && " : "");
		phrase_dimension(recording, DIMENSION_BUFFER, &(int32_t){ (int32_t)buffer->number }, 1, &text);
	}
	filtering_add(browser, (struct choice){ .text = text_terminated(&text), .is_from_pane = true });
	screen_show_events(&browser->screen);
}

static bool perform(struct view *view, enum action action)
{
	struct browser *browser = view->browser;
	struct recording *recording = browser->trace->recording;
	const struct property *row = property_view_current((struct property_view *)view);

	if (action != ACT_OPEN || !row)
		return false;
	if (row->link == LINK_TEXT) {
		text_view_open(browser, ((struct pane_view *)view)->pane == PANE_BUFFERS ? "Latency trace" : row->label,
			       row->number);
	} else if (row->link == LINK_BUFFER) {
		show_only(browser, recording->buffers.at[row->number], CPU_UNKNOWN);
	} else if (row->link == LINK_CPU) {
		show_only(browser, cpu_link_buffer(recording, row->number), (uint16_t)row->number);
	} else {
		notify(browser, ROLE_TEXT, "there is nothing behind this row");
	}
	return true;
}

static const char *why_empty(const struct view *view)
{
	(void)view;
	return "The file has none.";
}

struct view *pane_view_new(struct browser *browser, enum pane pane)
{
	static const struct view_ops ops = { IN(PANE) | IN(MOVING) | IN(NARROWING) | IN(GENERAL), refresh,
					     PROPERTY_VIEW_OPS, .why_empty = why_empty, .perform = perform };
	static const char *const titles[] = { "Header", "Options", "Buffers" };
	struct pane_view *self = NEW(struct pane_view);

	self->shown.view = (struct view){ .ops = &ops, .browser = browser, .title = titles[pane] };
	self->pane = pane;
	return &self->shown.view;
}
