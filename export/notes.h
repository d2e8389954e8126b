/* The notes that an export carries: those on the rows that it selects, as a notebook (model/notes/notebook.h). */
#pragma once

#include "export/export.h"
#include "model/times.h"

/* Keeps a copy of @text, which is NULL for a mark with no note. The export carries the note only if it selects the row.
 */
void export_offer_note(struct export *export, const struct position *position, char letter, const char *text);

/* Offers the notes that the user has stored, and those that the recording carries. It must be indexed. */
void export_recall_notes(struct export *export);

bool export_selects_note(const struct export *export, const struct offered_note *note);

/*
 * Writes the notebook for a format that changes times by @times, and counts export->notes_carried. It writes nothing if
 * there are no notes. The second writes it as lines of base64, where @prefix begins a comment.
 */
void export_write_notes(struct export *export, struct time_map times, struct text *out);
void export_write_note_comments(struct export *export, struct time_map times, const char *prefix, struct text *out);
