#include "export/notes.h"

#include "export/cut.h"
#include "export/writer.h"
#include "loader/cut_comments.h"
#include "model/notes/recalled.h"

void export_offer_note(struct export *export, const struct position *position, char letter, const char *text)
{
	struct offered_note note = { .position = *position, .letter = letter };

	if (!text) {
		vec_push(export->bare_marks, note);
		return;
	}
	note.text = memory_string(text);
	vec_push(export->notes, note);
}

void export_recall_notes(struct export *export)
{
	SCOPED(recalled) recalled = { 0 };
	struct position position;

	recalled_load(&recalled, export->trace);
	export->unread_notes = recalled.fault;
	vec_each(mark, recalled.marks) {
		if (bookmark_find(export->trace, mark->source, &mark->kept.at, &position))
			export_offer_note(export, &position, mark->kept.letter, mark->kept.note);
		else if (mark->kept.note)
			omit(&export->omissions, OMITTED_STRAY_NOTE);
	}
}

bool export_selects_note(const struct export *export, const struct offered_note *note)
{
	struct event_range range = export_range(export);

	return !selection_hides(range.selection, trace_block(range.trace, &note->position)->stream) &&
	       event_range_has(&range, &note->position);
}

void export_write_notes(struct export *export, struct time_map times, struct text *out)
{
	struct event_range range = export_range(export);
	SCOPED(notebook) notebook = { 0 };

	/* Of two marks with one letter, the first that was offered is to keep it, so that one is written last. */
	for (size_t i = export->notes.count; i-- > 0;) {
		const struct offered_note *note = &export->notes.at[i];
		struct time_map own = { .step = times.step,
					.shift = time_mapped((struct time_map){ .shift = note->shift }, times.shift) };

		if (!export_selects_note(export, note))
			continue;
		struct bookmark at = bookmark_in_export(&range, own, &note->position);

		at.twins += note->added_twins;
		vec_push(notebook.marks.list,
			 (struct kept_mark){ .at = at, .letter = note->letter, .note = note->text });
	}
	export->notes_carried = notebook.marks.list.count;
	if (export->notes_carried)
		notebook_print(&notebook, out);
}

void export_write_note_comments(struct export *export, struct time_map times, const char *prefix, struct text *out)
{
	SCOPED(text) json = { 0 };

	export_write_notes(export, times, &json);
	cut_write_base64(text_slice(&json), prefix, CUT_NOTES_LABEL, out);
}
