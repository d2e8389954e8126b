#include "tui/keeping.h"

#include "tui/browser_parts.h"
#include "tui/view_text.h"

static bool is_in_list(const struct browser *browser)
{
	return screen_focus(&browser->screen) == browser->screen.tabs[TAB_EVENTS];
}

static void tell_saved(struct browser *browser, const char *verb, const struct view_text *copy, const char *place)
{
	SCOPED(text) rest = { 0 };

	if (copy->rows_left_out)
		text_printf(&rest, "; %s more did not fit", grouped(copy->rows_left_out).text);
	notify(&browser->document, ROLE_TEXT, "%s %s line%s to %s%s", verb, grouped(copy->lines).text,
	       plural(copy->lines), place, text_terminated(&rest));
}

static bool copy_to_clipboard(struct browser *browser, bool is_row_only, struct error *err)
{
	SCOPED(view_text) copy = { .most_bytes = MOST_BYTES_COPIED };

	if (is_in_list(browser))
		return saving_start(&browser->saving, &browser->list.graph, is_row_only ? EXTENT_ROW : EXTENT_MARKED,
				    NULL, false, err);
	if (!(is_row_only ? view_text_of_row : view_text_of_all)(screen_focus(&browser->screen), &copy, err))
		return false;
	terminal_copy(text_slice(&copy.text));
	tell_saved(browser, "sent", &copy, "the clipboard");
	return true;
}

bool keeping_write(struct browser *browser, const char *path, bool may_replace, struct error *err)
{
	SCOPED(view_text) copy = { .most_bytes = SIZE_MAX };
	SCOPED(staged_file) file = { 0 };

	if (is_in_list(browser))
		return saving_start(&browser->saving, &browser->list.graph, EXTENT_MARKED, path, may_replace, err);
	if (!view_text_of_all(screen_focus(&browser->screen), &copy, err) ||
	    !staged_file_open(&file, path, may_replace, browser->document.trace->recording, err) ||
	    !staged_file_write(&file, text_slice(&copy.text), err) || !staged_file_commit(&file, err))
		return false;
	tell_saved(browser, "wrote", &copy, path);
	return true;
}

static bool accept_note(void *context, const char *text, struct error *fault)
{
	struct browser *browser = context;
	struct marks *marks = &browser->list.navigation.marks;
	struct user_mark *mark = marks_find_serial(marks, browser->noted.serial);
	struct slice note = slice_trim(slice_of(text));

	(void)fault;
	if (!note.len && !(mark && mark->note)) {
		notify(&browser->document, ROLE_TEXT, "no note was written");
		return true;
	}
	if (!mark)
		mark = marks_add(marks, browser->document.trace, &browser->noted.position, marks_free_letter(marks));
	marks_set_note(marks, mark, note);
	if (note.len)
		notify(&browser->document, ROLE_TEXT, "noted at mark %c; %s lists the marks", mark->letter,
		       key_of(ACT_VIEW_MARKS).text);
	else
		notify(&browser->document, ROLE_TEXT, "the note is gone, and mark %c stays", mark->letter);
	return true;
}

static void open_note_prompt(struct browser *browser, const char *note)
{
	static const struct prompt_ops ops = { .label = "note: ", .history_kind = 'A', .accept = accept_note };

	prompt_open(&browser->prompt, &ops, browser, note ?: "");
}

void keeping_edit_note(struct browser *browser, uint64_t serial)
{
	browser->noted = (struct noted_row){ .serial = serial };
	open_note_prompt(browser, marks_find_serial(&browser->list.navigation.marks, serial)->note);
}

static void note_cursor(struct browser *browser)
{
	const struct position *cursor = navigation_cursor(&browser->list.navigation);
	const struct user_mark *mark = cursor ? marks_at(&browser->list.navigation.marks, cursor) : NULL;

	if (!cursor) {
		notify(&browser->document, ROLE_TROUBLE, "there is no row to write a note on");
	} else if (mark) {
		keeping_edit_note(browser, mark->serial);
	} else {
		browser->noted = (struct noted_row){ .position = *cursor };
		open_note_prompt(browser, NULL);
	}
}

static void resume(struct browser *browser)
{
	browser->wants_resume = !browser->list.navigation.marks.are_restored;
	if (browser->wants_resume) {
		notify(&browser->document, ROLE_TEXT, "returning once the index is ready");
		return;
	}
	keeper_resume(&browser->keeper);
	if (browser->keeper.resumes)
		screen_show_events(&browser->screen);
}

void keeping_catch_up(struct browser *browser)
{
	/* A prompt may be previewing a filter, which must not be changed under it. */
	if (browser->wants_resume && !browser->prompt.ops)
		resume(browser);
	browser->wants_resume = false;
}

bool keeping_perform(struct browser *browser, enum action action)
{
	struct error fault = { 0 };

	if (action == ACT_NOTE || action == ACT_WHY_NOTE)
		note_cursor(browser);
	else if (action == ACT_RESUME)
		resume(browser);
	else if (action != ACT_COPY && action != ACT_COPY_ROW)
		return false;
	else if (!copy_to_clipboard(browser, action == ACT_COPY_ROW, &fault))
		notify(&browser->document, ROLE_TROUBLE, "%s", fault.text);
	return true;
}

bool keeping_can_resume(const struct browser *browser)
{
	return browser->keeper.earlier.places.count && !browser->keeper.resumes;
}
