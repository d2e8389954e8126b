/* Copying or writing rows as `trnav report -t` prints them, or an export, as a background task. */
#pragma once

#include "export/export.h"
#include "tui/events/navigation.h"

struct saving;

enum extent { EXTENT_ROW, EXTENT_MARKED /* the row, if there is no mark */, EXTENT_ALL };

/* The next two put the new saving in @slot, which must be empty. This one goes to the clipboard if @path is NULL. */
bool saving_start(struct saving **slot, const struct navigation *navigation, enum extent extent, const char *path,
		  bool may_replace, struct error *err);

/* It exports what the filters leave, from @from to just before @to. */
bool saving_start_export(struct saving **slot, const struct navigation *navigation,
			 const struct export_options *options, struct position from, struct position to,
			 const char *path, struct error *err);

/* Returns true once it has ended. */
bool saving_poll(struct saving *saving);

/* Then this tells the user how it went, and writes what an export has @omitted. Returns false if it failed. */
bool saving_conclude(const struct saving *saving, struct document *document, struct text *omitted);

void saving_describe(const struct saving *saving, struct line *out);

/* Returns false if there was nothing to stop. */
bool saving_stop(struct saving *saving);

/* Stops it and waits. */
void saving_free(struct saving *saving);
