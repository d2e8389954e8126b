/* On a thread of its own: copying or writing rows as `trnav report -t` prints them, or an export. */
#pragma once

#include "export/export.h"
#include "tui/events/viewport.h"
#include "tui/term/line.h"

struct browser;
struct saving;

enum extent { EXTENT_ROW, EXTENT_MARKED /* the row, if there is no mark */, EXTENT_ALL };

/* To the clipboard if @path is NULL. */
bool saving_start(struct browser *browser, enum extent extent, const char *path, bool may_replace, struct error *err);

/* What the filters leave, from @from to just before @to. */
bool saving_start_export(struct browser *browser, const struct export_options *options, struct position from,
			 struct position to, const char *path, struct error *err);

/* Tells the user once it has ended. */
enum pace saving_work(struct browser *browser);

void saving_describe(const struct saving *saving, struct line *out);

/* False if there was nothing to stop. */
bool saving_stop(struct saving *saving);

/* Stops it and waits. */
void saving_free(struct saving *saving);
