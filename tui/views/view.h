/* A view is one table of operations. All but the event list are numbered rows, which list.c scrolls and searches. */
#pragma once

#include "tui/events/viewport.h"
#include "tui/keys.h"
#include "tui/term/canvas.h"

struct browser;
struct view;

/* Only @scopes and either @draw or the two about rows are needed. */
struct view_ops {
	unsigned scopes;
	/* Bring the rows up to date, before each frame. */
	enum pace (*refresh)(struct view *view);
	size_t (*row_count)(const struct view *view);
	void (*format_row)(const struct view *view, size_t row, struct line *out);
	void (*format_heading)(const struct view *view, struct line *out);
	const char *(*why_empty)(const struct view *view);
	/* Instead of the shared list's. */
	void (*step)(struct view *view, int64_t steps, bool scrolls);
	void (*draw)(struct view *view, enum emphasis cursor);
	/* False: use the shared behaviour. */
	bool (*perform)(struct view *view, enum action action);
	/* In a view that has it, printable keys are text. */
	void (*type)(struct view *view, char byte);
	void (*release)(struct view *view);
	/* After the cursor has gone to the row that was clicked. */
	void (*click)(struct view *view, int x, int row);
	/* Rows above the heading, for a view that has the whole screen. */
	void (*format_caption)(const struct view *view, int row, struct line *out);
	int caption_rows;
	/* Stop all work on the selection that is shown, which is about to be freed. */
	void (*let_go)(struct view *view);
	/* Instead of the shared search of its rows for its pattern. */
	void (*find)(struct view *view, int direction);
};

/* The first member of each kind of view. */
struct view {
	const struct view_ops *ops;
	struct browser *browser;
	const char *title;
	struct rect area; /* its heading and its rows; no height while it is not on the screen */
	size_t cursor, top;
	int shift, overflow;	 /* the columns scrolled out on the left, and those cut on the right */
	struct pattern *pattern; /* what was searched for */
};

static inline int view_page(const struct view *view)
{
	return MAX(view->area.height - 1, 1);
}

/* How far an action moves, as rows; 0 if it is not that kind. It @scrolls if the cursor should keep its line. */
int64_t view_steps(const struct view *view, enum action action, bool *scrolls);
bool view_scroll_sideways(struct view *view, enum action action);

/* How far @line must scroll past its first @frozen columns to show its first match. */
int view_shift_for_match(const struct view *view, const struct line *line, int frozen);

/* One of the rows under the heading, scrolled sideways but for its first @frozen columns. */
void view_draw_row(struct view *view, int row, struct line *line, int frozen, enum emphasis emphasis);
void view_free(struct view *view);

struct view *events_view_new(struct browser *browser);
struct view *detail_view_new(struct browser *browser);
struct view *state_view_new(struct browser *browser);
struct view *tasks_view_new(struct browser *browser);
struct view *latency_view_new(struct browser *browser);
struct view *stats_view_new(struct browser *browser);
struct view *calls_view_new(struct browser *browser);
struct view *filters_view_new(struct browser *browser);
struct view *help_view_new(struct browser *browser, unsigned scopes);

enum pane { PANE_HEADER, PANE_OPTIONS, PANE_BUFFERS, PANE_COUNT };
struct view *pane_view_new(struct browser *browser, enum pane pane);

/* These open the view, or say why they cannot. */
void text_view_show(struct browser *browser, const char *title, struct slice text);
void text_view_open(struct browser *browser, const char *title, uint32_t number);
void picker_view_open(struct browser *browser, unsigned dimension);
