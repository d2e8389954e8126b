/* Copying or writing rows as `trnav report -t` prints them, a tree with --graph, or an export, as a background task. */
#pragma once

#include "export/export.h"
#include "tui/events/graph_rows.h"

struct saving;

/* Terminals silently drop a longer OSC 52 sequence. This many bytes take just under 100,000 as base64. */
enum { MOST_BYTES_COPIED = 74994 };

enum extent { EXTENT_ROW, EXTENT_MARKED /* the row, if there is no mark */, EXTENT_ALL };

/* This and the next put the new saving in @slot, and fail if that has one. A NULL @path means the clipboard. */
bool saving_start(struct saving **slot, struct graph_rows *rows, enum extent extent, const char *path, bool may_replace,
		  struct error *err);

/* Exports what the filters leave, from @from to just before @to. */
bool saving_start_export(struct saving **slot, const struct navigation *navigation,
			 const struct export_options *options, struct position from, struct position to,
			 const char *path, struct error *err);

/* Begins the work when it can, and returns true once it has ended. An export waits for the notes of @marks. */
bool saving_poll(struct saving *saving, const struct marks *marks);

/* Tells the user how a saving has ended, and writes what an export has @omitted. Returns false if it failed. */
bool saving_conclude(const struct saving *saving, struct document *document, struct text *omitted);

void saving_describe(const struct saving *saving, struct line *out);

/* Returns false if there was nothing to stop. */
bool saving_stop(struct saving *saving);

/* Stops the saving, and waits for its thread. Accepts NULL. */
void saving_free(struct saving *saving);

/* After its end: was it an export of all the events? */
bool saving_has_kept_all(const struct saving *saving);
