/*
 * The state of one Perfetto trace that is being read.
 *
 * A trace declares no event types and has no index, so it is read through once, in batches if it grows:
 *
 *     packets.c         prescan.c, on the pool           scan.c, in the file's order          decode.c
 *     cuts it into runs --> unpacks and checks bundles --> hands each packet to its module --> makes a block's rows
 *
 * Bundles of ftrace's events stay where they are, and lanes.c lists them in blocks. The events of other packets depend
 * on all the packets before them, so they are made into rows at once (made_rows.c). After each batch, types.c declares
 * what is new, and the blocks are added to streams.
 *
 * Decoding may run beside the next batch. So it reads only its block, and what changes only in a declaration.
 */
#pragma once

#include "loader/io/spool.h"
#include "loader/perfetto/clocks.h"
#include "loader/perfetto/facts.h"
#include "loader/perfetto/lanes.h"
#include "loader/perfetto/made_rows.h"
#include "loader/perfetto/own_parts.h"
#include "loader/perfetto/packets.h"
#include "loader/perfetto/samples.h"
#include "loader/perfetto/sequences.h"
#include "loader/perfetto/track_events.h"
#include "loader/perfetto/types.h"
#include "loader/reader.h"

struct perfetto {
	struct source *source;
	struct packet_cutter cutter;
	struct arena arena; /* for what blocks refer to */

	/* This keeps unpacked bundles and made rows. It is opened when it is first needed. */
	struct spool spool;
	pthread_mutex_t spool_lock;

	struct types types;
	struct clocks clocks;
	struct sequences sequences;
	struct cpu_lanes lanes;
	struct made_rows made_rows;
	struct tracks tracks;
	struct frame_names frame_names;
	struct facts facts;
	struct own_parts own_parts;
};

/* Appends to the spool. Any thread may call it. */
bool perfetto_spool(struct perfetto *perfetto, struct slice bytes, uint64_t *offset, struct error *err);

/* Adds the offset that the user has asked for. */
static inline int64_t perfetto_shown_time(const struct perfetto *perfetto, int64_t time)
{
	return (int64_t)((uint64_t)time + (uint64_t)perfetto->source->added_time);
}
