/* The tracks that trnav draws for Perfetto's viewer: losses, notes, the filter of a cut, and a task's path. */
#pragma once

#include "export/cut.h"

/* Declares the track of a CPU's losses, if @is_first, and draws one. @lost may be COUNT_UNKNOWN. */
void tracks_put_loss(uint32_t lane, uint16_t cpu, bool is_first, int64_t from, int64_t to, int64_t lost,
		     struct text *out);

void tracks_put_notes(const struct export *export, struct text *out);
void tracks_put_filter(const struct cut *cut, struct text *out);

/* Writes the path of options.explained_task from @begin to @end. Returns false as a writer does. */
bool tracks_write_path(struct export *export, int64_t begin, int64_t end);
