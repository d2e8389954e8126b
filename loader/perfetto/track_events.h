/*
 * A program's track events become markers in Android's notation (loader/message/atrace.h). A slice on a thread's own
 * track nests in that thread, and one on any other track is asynchronous. A counter's value is an event of its own.
 *
 * Several threads may write to one track, so the file's order does not tell which slice an end belongs to. The cookie
 * of an asynchronous slice is therefore its track's id, and model/spans/markers.c nests such slices in the order of
 * time.
 */
#pragma once

#include "loader/perfetto/made_rows.h"
#include "loader/perfetto/sequences.h"

struct track {
	char *name; /* NULL if it has none */
	uint64_t parent;
	int32_t process, thread; /* 0 unless it is that one's own track */
	bool is_incremental;
	bool is_asynchronous;
	int64_t multiplier;
	uint64_t total; /* of an incremental counter */
	double real_total;
	uint64_t generation; /* of the sequence's state, in which those totals have added up */
};

struct tracks {
	struct idmap uuids;
	VEC(struct track) all;
	struct text marker, scratch;
};

void tracks_take_descriptor(struct perfetto *perfetto, const struct packet *packet);

/* An old writer has no tracks for threads, and tells only whose sequence it is. */
void tracks_take_thread_of_sequence(struct perfetto *perfetto, struct sequence *sequence, const struct packet *packet);

/* Returns false if the event is of a kind that is not read. */
bool tracks_take_event(struct perfetto *perfetto, const struct sequence *sequence, const struct packet *packet,
		       struct row_origin origin);

void tracks_free(struct tracks *tracks);
