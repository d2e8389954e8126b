/*
 * What an export must carry so that its reader takes nothing that was left out for something that did not happen: the
 * filter, and a cut record (model/coverage/cut_record.h).
 */
#pragma once

#include "export/export.h"
#include "model/times.h"

struct named_task {
	int32_t id;
	struct task_name name;
};

/* All zeros says nothing, as for a whole recording. */
struct cut {
	struct text filter; /* empty for a cut by time alone */
	struct text record;
	VEC(struct named_task) tasks; /* those of the state at its start */
};

void cut_free(struct cut *cut);

/* Also for a whole recording, if its events alone would not tell a reader all that its coverage does. */
bool cut_is_needed(const struct export *export);

/* @times is what the format does to them. It takes this @share of the progress that is left. False if it was stopped.
 */
bool cut_make(struct export *export, struct time_map times, double share, struct cut *cut);

/* For formats with comments: a line for the filter, and lines for the record, each after @prefix. */
void cut_write_filter(const struct cut *cut, const char *prefix, struct text *out);
void cut_write_record(const struct cut *cut, const char *prefix, struct text *out);
