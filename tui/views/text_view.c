/* A pager for a text in the recording: a latency trace, the symbols, an event's format. */
#include "report/overview.h"
#include "tui/views/host.h"

enum { TAB_STOP = 8 };

struct text_view {
	struct view view;
	struct text text;
	VEC(struct slice) lines;
};

static size_t row_count(const struct view *view)
{
	return ((const struct text_view *)view)->lines.count;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	struct slice rest = ((const struct text_view *)view)->lines.at[row];

	line_pad(out, 1);
	line_add(out, ROLE_TEXT, slice_cut(&rest, '\t'));
	while (rest.len) {
		line_pad(out, 1 + ((out->width - 1) / TAB_STOP + 1) * TAB_STOP);
		line_add(out, ROLE_TEXT, slice_cut(&rest, '\t'));
	}
}

static const char *why_empty(const struct view *view)
{
	(void)view;
	return "The text is empty.";
}

static void release(struct view *view)
{
	struct text_view *self = (struct text_view *)view;

	text_free(&self->text);
	vec_free(self->lines);
}

static struct text_view *make_empty(struct browser *browser, const char *title)
{
	static const struct view_ops ops = {
		.scopes = IN(MOVING) | IN(GENERAL),
		.row_count = row_count,
		.format_row = format_row,
		.why_empty = why_empty,
		.release = release,
	};
	struct text_view *self = NEW(struct text_view);

	self->view = view_for(browser, &ops, title);
	return self;
}

static struct view *split_lines(struct text_view *self)
{
	for (struct slice rest = text_slice(&self->text); rest.len;)
		vec_push(self->lines, slice_cut(&rest, '\n'));
	return &self->view;
}

struct view *text_view_new(struct browser *browser, const char *title, struct slice text)
{
	struct text_view *self = make_empty(browser, title);

	text_add(&self->text, text);
	return split_lines(self);
}

struct view *text_view_load(struct browser *browser, const char *title, uint32_t number)
{
	struct text_view *self = make_empty(browser, title);
	SCOPED(text) cause = { 0 };
	struct error fault = { 0 };

	/* What was read before any damage is still worth showing. */
	if (!recording_load_text(self->view.document->trace->recording, number, &self->text, &fault)) {
		error_describe(&fault, &cause);
		notify(self->view.document, ROLE_TROUBLE, "%s", text_terminated(&cause));
	}
	return split_lines(self);
}
