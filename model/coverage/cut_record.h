/*
 * What a cut carries beside its events, in any format: its coverage, and the state at its start (docs/export.md).
 * Users keep such files, so every later release must read this. It is all varints, which have no byte order.
 */
#pragma once

#include "model/coverage/coverage.h"
#include "model/times.h"

/* Version 1 has only the state. */
enum { CUT_RECORD_VERSION = 2 };

struct cut_record {
	unsigned version;
	struct slice state; /* for system_state_load(); may be empty */
	int64_t shift;	    /* to add to its times */
};

/* After the events of that time, the task has this name. An empty one is not known. */
struct cut_rename {
	int64_t time;
	int32_t task;
	struct task_name name;
};

struct cut_renames {
	struct cut_rename *at;
	size_t count, capacity;
};

/*
 * Writes all of the record but the state, which the caller appends. The types and holes are those of @part, and the
 * rest is from @whole. Only the gaps that lie partly within @extent are written.
 */
void cut_record_write(const struct coverage *whole, const struct coverage *part, const struct cut_renames *renames,
		      const struct gap *extent, struct time_map times, struct text *out);

/* Adds what the source's record says to @coverage. Returns false if it cannot be read; only gaps are then added. */
bool cut_record_read(const struct source *source, struct cut_record *record, struct coverage *coverage);

/* Reads only the renames in the source's record. The caller frees them. */
struct cut_renames cut_record_renames(const struct source *source);

/* Drops a record that turns out not to fit its events. Its gaps are kept, as they can only add doubt. */
void cut_record_distrust(struct cut_record *record, struct coverage *coverage);
