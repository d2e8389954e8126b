/*
 * A program's track events become markers in Android's notation (loader/message/atrace.h). A slice on a thread's own
 * track nests in that thread, and one on any other track is asynchronous. A counter's value is an event of its own.
 */
#pragma once

#include "loader/perfetto/made_rows.h"
#include "loader/perfetto/sequences.h"

struct open_slice {
	char *name;
	uint64_t cookie;
};

struct track {
	char *name; /* NULL if it has none */
	uint64_t parent;
	int32_t process, thread; /* 0 unless it is that one's own track */
	bool is_incremental;
	int64_t multiplier;
	uint64_t total; /* of an incremental counter */
	double real_total;
	VEC(struct open_slice) open_slices;
};

struct tracks {
	struct idmap uuids;
	VEC(struct track) all;
	uint64_t slices_begun;
	struct text marker, scratch;
};

void tracks_take_descriptor(struct perfetto *perfetto, const struct packet *packet);

/* Returns false if the event is of a kind that is not read. */
bool tracks_take_event(struct perfetto *perfetto, const struct sequence *sequence, const struct packet *packet,
		       struct row_origin origin);

void tracks_free(struct tracks *tracks);
