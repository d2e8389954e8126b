/*
 * Writing a recording, or a selection of it, in another format (docs/export.md). The output appears whole or not at
 * all, and whatever its format cannot hold is counted.
 */
#pragma once

#include "export/formats.h"
#include "export/omissions.h"
#include "export/staged_file.h"
#include "model/filter/filter_stack.h"

struct offered_note {
	struct position position;
	char letter;
	char *text;
	/* A writer sets these. */
	int64_t shift;	      /* if the row has no time, and the output orders it by another */
	uint64_t added_twins; /* rows that the output has though they are not selected; see model/notes/bookmark.h */
};

/* The caller sets the members down to @print, and the rest starts as zeros. */
struct export
{
	struct export_options options;
	const struct filter_stack *filters; /* it also gives the trace */
	struct position from, to;	    /* @to is left out */
	const struct progress *progress;
	bool recalls_notes; /* it finds the notes by itself; otherwise the caller offers them (export/notes.h) */
	/* If this is set, a text format goes here and not to a file. It returns false to stop the export. */
	bool (*print)(struct slice text);

	struct error fault; /* not set if the export was only stopped */
	uint64_t events;    /* how many were written */
	struct omissions omissions;
	size_t notes_carried;
	struct error unread_notes; /* why some notes could not be recalled */

	/* These are for the writers. */
	struct trace *trace;
	VEC(struct offered_note) notes;
	VEC(struct offered_note) bare_marks; /* they have no text, and only a viewer's track shows them */
	struct staged_file output;
	struct progress stage; /* the part of @progress that the present stage takes */
	double stage_end;
};

/*
 * Refuses what cannot work, and claims a temporary name beside @path. It does not wait for the index. Call
 * export_free() even after a failure.
 */
bool export_open(struct export *export, const char *path);

/* Says whether the export has no filter and no range. */
bool export_is_whole(const struct export *export);

/* Waits for the index, writes the output on the pool, and gives it its name. Any thread may call it. */
bool export_run(struct export *export);

/*
 * Appends a line, after @prefix, for each of the input's first faults. The output must carry them, or it would pass for
 * a sound recording: a CPU that is missing, or whose number is a guess, leaves no gap row among the events.
 */
void export_describe_damage(const struct export *export, const char *prefix, struct text *out);

void export_free(struct export *export);
