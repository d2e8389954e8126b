#include "tui/view_text.h"

#include "base/text/tokens.h"
#include "model/times.h"
#include "tui/views/host.h"

enum {
	AMPLE_WIDTH = 2000,   /* no table is squeezed in this */
	AMPLE_HEIGHT = 200,   /* for a picture that does not say what it needs */
	ROWS_FOR_LEGEND = 10, /* beyond the height that a picture asks for above the list */
	MOST_ROWS = 20000,    /* the keys wait while they are formatted */
	ROOM_FOR_LAST_LINE = 60,
};

void view_text_free(struct view_text *copy)
{
	text_free(&copy->text);
}

static struct slice trimmed_text(const struct line *line)
{
	struct slice text = text_slice(&line->text);

	while (eat_last(&text, " "))
		continue;
	return text;
}

static void add_line(struct view_text *copy, struct slice text)
{
	text_add(&copy->text, text);
	text_char(&copy->text, '\n');
	copy->lines++;
}

static void describe_filters(const struct view *view, struct text *out)
{
	const char *before = ", filter: ";

	vec_each(layer, host_filtering(view)->stack->layers) {
		if (layer->is_off)
			continue;
		text_string(out, before);
		layer_describe(layer, out);
		before = "; ";
	}
}

/* Only a view that works on the selection is narrowed by the filters and the mark, so only that one names them. */
static void add_subject(const struct view *view, struct view_text *copy)
{
	struct trace *trace = view->document->trace;
	struct stream_totals totals = trace_totals(trace);
	bool is_narrowed = view->ops->drop_selection && !view->ops->ignores_filters;
	struct event_range range = is_narrowed ? host_range(view) : event_range_whole(trace, NULL);
	bool is_in_ticks = trace_is_in_ticks(trace);
	SCOPED(text) text = { 0 };
	SCOPED(line) line = { 0 };

	text_printf(&text, "%s of", view->title);
	vec_each(source, trace->recording->sources)
		text_printf(&text, "%s%s", (*source)->number ? " + " : " ", (*source)->name);
	if ((view->document->knows_index || view->known_until != INT64_MAX) && totals.first_time != NO_TIME)
		text_printf(&text, ", %s to %s", time_text(MAX(range.from.time, totals.first_time), is_in_ticks).text,
			    time_text(MIN(MIN(range.to.time, view->known_until), totals.last_time), is_in_ticks).text);
	if (range.selection)
		describe_filters(view, &text);
	else
		text_string(&text, ", unfiltered");
	line_add(&line, ROLE_TEXT, text_slice(&text));
	add_line(copy, text_slice(&line.text));
}

/* A caption may offer choices and highlight one. Plain text has no highlight, so the others are left out. */
static void keep_only_choice(struct line *line)
{
	size_t len = 0;

	if (!line->roles.len || !memchr(line->roles.at, ROLE_CURRENT, line->roles.len))
		return;
	for (size_t i = 0; i < line->text.len; i++) {
		bool is_single_space = line->text.at[i] == ' ' && (!len || line->text.at[len - 1] != ' ');

		if (line->text.at[i] == ' ' ? is_single_space : line->roles.at[i] != ROLE_QUIET)
			line->text.at[len++] = line->text.at[i];
	}
	line->text.len = len;
}

static void add_caption(const struct view *view, struct view_text *copy)
{
	for (int row = 0; row < view->ops->caption_rows; row++) {
		SCOPED(line) line = { 0 };

		view->ops->format_caption(view, row, &line);
		keep_only_choice(&line);
		if (trimmed_text(&line).len)
			add_line(copy, trimmed_text(&line));
	}
}

/* On the screen a heading is set in a rule, which only frames it. Its title is in the first line already. */
static void add_heading(const struct view *view, const struct line *line, struct view_text *copy)
{
	struct slice text = text_slice(&line->text);
	SCOPED(text) heading = { 0 };

	while (eat_last(&text, " ") || eat_last(&text, glyph(GLYPH_RULE)))
		continue;
	if (slice_eat(&text, glyph(GLYPH_RULE)))
		text_char(&heading, ' ');
	struct slice rest = slice_trim(text);

	if (slice_is(slice_cut(&rest, ' '), view->title))
		text = slice_trim(rest);
	text_add(&heading, text);
	if (text.len)
		add_line(copy, text_slice(&heading));
}

static void add_rows(const struct view *view, struct view_text *copy)
{
	size_t count = view->ops->row_count(view), row = 0;
	SCOPED(line) line = { 0 };

	line_string(&line, ROLE_QUIET, glyph(GLYPH_RULE));
	if (view->ops->format_heading)
		view->ops->format_heading(view, &line);
	add_heading(view, &line, copy);
	for (; row < MIN(count, MOST_ROWS); row++) {
		line_clear(&line);
		view->ops->format_row(view, row, &line);
		if (copy->text.len + trimmed_text(&line).len + ROOM_FOR_LAST_LINE > copy->most_bytes)
			break;
		add_line(copy, trimmed_text(&line));
	}
	copy->rows_left_out = count - row;
	line_clear(&line);
	if (copy->rows_left_out)
		line_printf(&line, ROLE_TEXT, " and %s more row%s", grouped(count - row).text, plural(count - row));
	else if (!count && view->ops->why_empty)
		line_printf(&line, ROLE_TEXT, " %s", view->ops->why_empty(view));
	if (line.width)
		add_line(copy, trimmed_text(&line));
}

/* A bar that is drawn as a colour behind its label would have no length in plain text, so the rest of it is ruled. */
static void rule_bars(struct line *line)
{
	bool is_after_label = true;

	for (size_t i = line->text.len; i-- > 0;) {
		if (!(line->roles.at[i] & ROLE_FILLED_BIT))
			is_after_label = true;
		else if (line->text.at[i] != ' ')
			is_after_label = false;
		else if (is_after_label)
			line->text.at[i] = '_';
	}
}

static void add_picture(struct view *view, struct view_text *copy)
{
	struct line *rows = NEW_ARRAY(struct line, (size_t)view->area.height);
	bool owes_blank = false;

	canvas_capture(rows, view->area.height);
	view->ops->draw(view, EMPHASIS_NONE);
	canvas_capture(NULL, 0);
	add_heading(view, &rows[0], copy);
	for (int row = 1; row < view->area.height; row++) {
		rule_bars(&rows[row]);
		struct slice text = trimmed_text(&rows[row]);

		if (text.len && copy->text.len + text.len + ROOM_FOR_LAST_LINE > copy->most_bytes) {
			copy->rows_left_out++;
		} else if (text.len) {
			if (owes_blank)
				add_line(copy, slice_of(""));
			add_line(copy, text);
		}
		owes_blank = !text.len;
	}
	for (int row = 0; row < view->area.height; row++)
		line_free(&rows[row]);
	free(rows);
}

static enum pace refresh(struct view *view)
{
	return view->ops->refresh ? view->ops->refresh(view) : PACE_DONE;
}

/* Lays the view out as if it had a whole screen of this size. */
static void resize(struct view *view, int width, int height)
{
	view->area = (struct rect){ .width = width, .height = height };
	view->covers_list = view->is_for_mail = true;
	view->shift = 0;
	refresh(view);
}

static size_t rows_at_width(struct view *view, int width)
{
	resize(view, width, view->area.height);
	return view->ops->row_count(view);
}

static void put_back(struct view *view, const struct view *before)
{
	view->area = before->area;
	view->covers_list = before->covers_list;
	view->is_for_mail = false;
	refresh(view);
	view->cursor = before->cursor;
	view->top = before->top;
	view->shift = before->shift;
}

static bool check_ready(struct view *view, struct error *err)
{
	return refresh(view) <= PACE_RENEWING ||
	       error_set(err, NO_OFFSET, "%s is not ready yet; try again", view->title);
}

/* A picture keeps its width, as that sets its scale. */
static void lay_out_picture(struct view *view)
{
	int wanted = view->ops->wanted_height ? view->ops->wanted_height(view) + ROWS_FOR_LEGEND : AMPLE_HEIGHT;

	resize(view, view->area.width, MAX(view->area.height, wanted));
}

/* Prose has more rows when it is narrow, and is to be wrapped for a mail. A table gets all the room that it wants. */
static void lay_out_rows(struct view *view)
{
	size_t narrow_rows = rows_at_width(view, MAIL_WIDTH);

	if (rows_at_width(view, AMPLE_WIDTH) != narrow_rows)
		rows_at_width(view, MAIL_WIDTH);
}

bool view_text_of_all(struct view *view, struct view_text *copy, struct error *err)
{
	if (!check_ready(view, err))
		return false;
	const struct view before = *view;

	add_subject(view, copy);
	(view->ops->draw ? lay_out_picture : lay_out_rows)(view);
	add_caption(view, copy);
	if (view->ops->draw)
		add_picture(view, copy);
	else
		add_rows(view, copy);
	put_back(view, &before);
	return true;
}

bool view_text_of_row(struct view *view, struct view_text *copy, struct error *err)
{
	if (view->ops->draw)
		return view_text_of_all(view, copy, err);
	if (!check_ready(view, err))
		return false;
	const struct view before = *view;
	size_t count = view->ops->row_count(view);
	SCOPED(line) line = { 0 };

	if (view->cursor >= count)
		return error_set(err, NO_OFFSET, "there is no row to copy");
	/* Where the rows wrap, the cursor's is another one at another width. */
	view->area.width = AMPLE_WIDTH;
	view->is_for_mail = true;
	refresh(view);
	if (view->ops->row_count(view) != count)
		put_back(view, &before);
	view->ops->format_row(view, before.cursor, &line);
	add_line(copy, slice_trim(text_slice(&line.text)));
	put_back(view, &before);
	return true;
}
