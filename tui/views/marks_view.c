/* The marks and their notes, in time order. Those whose rows were not found come last. */
#include "model/brief/brief.h"
#include "tui/views/host.h"

enum { WIDEST_PADDED_NOTE = 40 };

struct marks_view {
	struct view view;
	int time_width, note_width;
};

static size_t row_count(const struct view *view)
{
	return host_marks(view)->all.count + host_marks(view)->strays.count;
}

/* For each row, one of these two returns NULL. */
static const struct user_mark *mark_in_row(const struct view *view, size_t row)
{
	return row < host_marks(view)->all.count ? &host_marks(view)->all.at[row] : NULL;
}

static const struct recalled_mark *stray_in_row(const struct view *view, size_t row)
{
	return mark_in_row(view, row) ? NULL : &host_marks(view)->strays.at[row - host_marks(view)->all.count];
}

/* What a row shows of either kind of mark. */
struct entry {
	char letter;
	struct short_text time;
	const char *note;
};

static struct entry entry_in_row(const struct view *view, size_t row)
{
	const struct user_mark *mark = mark_in_row(view, row);
	const struct recalled_mark *stray = stray_in_row(view, row);
	int64_t time = mark ? mark->time : bookmark_shown_time(&stray->kept.at, stray->source);
	struct entry entry = { .letter = '?', .note = (mark ? mark->note : stray->kept.note) ?: "" };

	if (mark)
		entry.letter = mark->letter;
	if (time != NO_TIME)
		entry.time = time_text(time, trace_is_in_ticks(view->document->trace));
	return entry;
}

static enum pace refresh(struct view *view)
{
	struct marks_view *self = (struct marks_view *)view;

	self->time_width = self->note_width = (int)strlen("TIME");
	for (size_t row = 0; row < row_count(view); row++) {
		struct entry entry = entry_in_row(view, row);
		int note_width = text_width(slice_of(entry.note));

		self->time_width = MAX(self->time_width, (int)strlen(entry.time.text));
		self->note_width = MAX(self->note_width, MIN(note_width, WIDEST_PADDED_NOTE));
	}
	return host_marks(view)->are_restored ? PACE_DONE : PACE_WAITING;
}

static void format_caption(const struct view *view, int row, struct line *out)
{
	const struct marks *marks = host_marks(view);
	size_t count = row_count(view), carried = 0;

	(void)row;
	vec_each(mark, marks->all)
		carried += mark->saved.is_carried;
	if (marks->fault.is_set) {
		line_printf(out, ROLE_TROUBLE, " %s", marks->fault.text);
		return;
	}
	line_printf(out, ROLE_HEADING, " %s mark%s", grouped(count).text, plural(count));
	if (carried)
		line_printf(out, ROLE_TEXT, "; %s came with the file", grouped(carried).text);
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct marks_view *self = (const struct marks_view *)view;

	line_clear(out);
	if (row_count(view))
		line_printf(out, ROLE_HEADING, "    %*s  %-*s  EVENT ", self->time_width, "TIME", self->note_width,
			    "NOTE");
}

static void describe_event(const struct view *view, const struct position *position, struct line *out)
{
	struct formatter *formatter = view->document->formatter;
	SCOPED(held_row) held = trace_row(view->document->trace, position);
	const struct row *row = &held.row;
	SCOPED(text) text = { 0 };

	if (recording_has_several(view->document->trace->recording))
		text_printf(&text, "%s: ", row->stream->source->name);
	if (row->gap_row) {
		gap_row_describe(row->stream, row->gap_row, &text);
	} else {
		formatter_task(formatter, row, &text);
		text_printf(&text, " %s ", type_short_name(row->type));
		brief_text(formatter, row, &text);
	}
	line_add(out, ROLE_QUIET, text_slice(&text));
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct marks_view *self = (const struct marks_view *)view;
	const struct user_mark *mark = mark_in_row(view, row);
	struct entry entry = entry_in_row(view, row);

	line_printf(out, ROLE_ACCENT, " %c  ", entry.letter);
	line_printf(out, ROLE_TEXT, "%*s  ", self->time_width, entry.time.text);
	int note_end = out->width + self->note_width;

	line_string(out, ROLE_TEXT, entry.note);
	line_pad(out, MAX(note_end, out->width) + 2);
	if (mark)
		describe_event(view, &mark->position, out);
	else
		line_string(out, ROLE_TROUBLE, "its event was not found");
}

static const char *why_empty(const struct view *view)
{
	if (!host_marks(view)->are_restored)
		return "Waiting for the index.";
	return "In the list of events, m and a letter set a mark, and A writes a note.";
}

static void act_on_mark(struct view *view, enum action action, const struct user_mark *mark)
{
	if (action == ACT_EDIT_NOTE)
		host_edit_note(view, mark);
	else if (action == ACT_DELETE_MARK)
		host_delete_mark(view, view->cursor);
	else
		host_show_event(view, &mark->position);
	if (action == ACT_MARK_WHY)
		host_explain(view, (struct question){ .asks = ASK_EVENT, .position = mark->position });
}

static void act_on_stray(struct view *view, enum action action, const struct recalled_mark *stray)
{
	if (action == ACT_MARK_EVENT || action == ACT_MARK_WHY) {
		host_step_to_time(view, bookmark_shown_time(&stray->kept.at, stray->source), FORWARD);
		host_show_list(view);
		notify(view->document, ROLE_TEXT, "its event was not found; this is the nearest");
	} else if (action == ACT_EDIT_NOTE) {
		notify(view->document, ROLE_TEXT, "its event was not found, so it can only be deleted");
	} else {
		host_delete_mark(view, view->cursor);
	}
}

static bool perform(struct view *view, enum action action)
{
	if (key_bindings[action].scope != SCOPE_MARKS)
		return false;
	if (!row_count(view)) {
		notify(view->document, ROLE_TEXT, "there are no marks");
		return true;
	}
	view->cursor = MIN(view->cursor, row_count(view) - 1);
	struct entry entry = entry_in_row(view, view->cursor);

	if (action == ACT_DELETE_MARK)
		notify(view->document, ROLE_TEXT, "deleted mark %c%s%s", entry.letter, entry.note[0] ? ": " : "",
		       entry.note);
	if (mark_in_row(view, view->cursor))
		act_on_mark(view, action, mark_in_row(view, view->cursor));
	else
		act_on_stray(view, action, stray_in_row(view, view->cursor));
	return true;
}

struct view *marks_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(MARKS) | IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = row_count,
		.format_row = format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.format_caption = format_caption,
		.caption_rows = 1,
		.perform = perform,
		.holds_keys = true,
	};
	struct marks_view *self = NEW(struct marks_view);

	self->view = view_for(browser, &ops, "Marks");
	return &self->view;
}
