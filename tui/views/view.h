/*
 * A view is one table of operations. Most views are numbered rows, and need only say how many there are and what each
 * holds: list.c draws, scrolls and searches them. What a view may ask of the browser is in host.h.
 */
#pragma once

#include "tui/document.h"
#include "tui/keys.h"
#include "tui/term/canvas.h"

enum { MAIL_WIDTH = 78 };

struct browser;
struct view;

/* A new filter shows its effect in the event list. This says whether a view with the focus makes way for that. */
enum on_filter { ON_FILTER_STAYS, ON_FILTER_CLOSES, ON_FILTER_CLOSES_IF_COVERING };

/* A view of rows needs @scopes, @row_count and @format_row. All else is optional. */
struct view_ops {
	unsigned scopes; /* of the keys that work in it, made of IN() */

	/* This brings the rows up to date, before each frame in which the view is seen. */
	enum pace (*refresh)(struct view *view);
	size_t (*row_count)(const struct view *view);
	void (*format_row)(const struct view *view, size_t row, struct line *out);
	/* Without this, the heading is the title. */
	void (*format_heading)(const struct view *view, struct line *out);
	const char *(*why_empty)(const struct view *view);
	/* These rows go above the heading while the view has the whole screen. */
	void (*format_caption)(const struct view *view, int row, struct line *out);
	int caption_rows;
	/* This draws below the rows, before they are drawn, and takes the room that it uses off the view's area. */
	void (*draw_footer)(struct view *view);

	/* This gets each action first, and returns false to leave it to the shared behaviour. */
	bool (*perform)(struct view *view, enum action action);
	/* This is called after the cursor has gone to the row that was clicked. */
	void (*click)(struct view *view, int x, int row);
	/* This stops all work on the selection that is shown, which is about to be freed. */
	void (*drop_selection)(struct view *view);
	/* These go before and after a declaration. The first stops all work, and drops what was worked out from the
	 * types. */
	void (*drop_types)(struct view *view);
	void (*take_types)(struct view *view);
	/* This frees what the view holds, but not the view itself. */
	void (*release)(struct view *view);

	/*
	 * These replace what list.c would do. A view that @has_no_rows needs the first two, and moves by its own keys.
	 */
	void (*draw)(struct view *view, enum emphasis cursor);
	void (*step)(struct view *view, int64_t steps, bool scrolls);
	void (*find)(struct view *view, int direction);
	bool has_no_rows;

	/* If it @takes_text, printable keys go to @type. */
	bool takes_text;
	void (*type)(struct view *view, char byte);

	bool ignores_filters; /* it has @drop_selection only for selections of its own */
	bool holds_keys;      /* keys that are typed ahead wait a moment for its refresh to be done */
	enum on_filter on_filter;

	/* A view that can stand above the event list, or among the panes, tells how many rows it would like there. */
	int (*wanted_height)(const struct view *view);
};

/* Each kind of view has this as its first member. */
struct view {
	const struct view_ops *ops;
	struct browser *browser;
	struct document *document;
	const char *title;

	/* The screen sets these while the view is seen. */
	struct rect area; /* its heading and its rows */
	bool has_focus, covers_list;
	bool is_for_mail; /* it is being copied, so its area is as wide as its texts want */

	int64_t known_until; /* what it shows is of the events up to this time; INT64_MAX if of all */

	size_t cursor, top;
	int shift, overflow;	 /* the columns scrolled out on the left, and those cut on the right */
	struct pattern *pattern; /* what was searched for */
};

static inline int view_page(const struct view *view)
{
	return MAX(view->area.height - 1, 1);
}

/* Returns how many rows an action moves, or 0 if it is no such action. Sets @scrolls if the cursor keeps its line. */
int64_t view_steps(const struct view *view, enum action action, bool *scrolls);
bool view_scroll_sideways(struct view *view, enum action action);

/* Returns how far @line must scroll past its first @frozen columns to show its first match. */
int view_shift_for_match(const struct view *view, const struct line *line, int frozen);

/* Returns the columns that a bar may take after @line, which are at most @widest. */
int view_room_for_bar(const struct view *view, const struct line *line, int widest);

/* Draws one of the rows under the heading, scrolled sideways but for its first @frozen columns. */
void view_draw_row(struct view *view, int row, struct line *line, int frozen, enum emphasis emphasis);
void view_free(struct view *view);

/* This declares the function that makes each tab. The view is allocated with NEW(), and the screen frees it. */
#define DECLARE_TAB(X, id, make, ...) struct view *make(struct browser *browser);
TABS(DECLARE_TAB, )

struct view *detail_view_new(struct browser *browser);
struct view *filters_view_new(struct browser *browser);
struct view *help_view_new(struct browser *browser, unsigned scopes);
struct view *picker_view_new(struct browser *browser, enum dimension dimension);

/* These make a pager for a text: one that is at hand, or the recording's text of that @number. */
struct view *text_view_new(struct browser *browser, const char *title, struct slice text);
struct view *text_view_load(struct browser *browser, const char *title, uint32_t number);
