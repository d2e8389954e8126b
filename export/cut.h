/*
 * A cut is an export of only a part of a recording. Its reader must not take what was left out for something that did
 * not happen, so a cut carries its filter and a cut record (model/coverage/cut_record.h).
 *
 * The record has the state just before the first event, the recording's gaps, how complete each event type is, and the
 * holes that export/cut_pass.h finds.
 */
#pragma once

#include "export/export.h"
#include "model/coverage/gaps.h"
#include "model/times.h"

struct named_task {
	int32_t id;
	struct task_name name;
};

/* A cut that is all zeros adds nothing to the output, which suits a whole recording. */
struct cut {
	struct text filter; /* empty for a cut by time alone */
	struct text record;
	VEC(struct named_task) tasks; /* the tasks in the state at its start */
	bool has_events;
	struct gap extent; /* from its first row to just after its last event */
};

void cut_free(struct cut *cut);

/*
 * Says whether the export must carry a cut record. A whole recording needs one too, if the exported events alone would
 * tell a reader less than its coverage does.
 */
bool cut_is_needed(const struct export *export);

/*
 * Fills in @cut. @times is how the format changes times. The work takes this @share of the progress that is left.
 * Returns false if the export was stopped.
 */
bool cut_make(struct export *export, struct time_map times, double share, struct cut *cut);

/* These write the filter as one line, and the record as lines of base64. @prefix begins a comment in the format. */
void cut_write_filter(const struct cut *cut, const char *prefix, struct text *out);
void cut_write_record(const struct cut *cut, const char *prefix, struct text *out);

/* Writes @bytes as lines of base64, each after @prefix and @label. */
void cut_write_base64(struct slice bytes, const char *prefix, const char *label, struct text *out);
