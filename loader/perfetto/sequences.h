/*
 * A sequence is the packets of one writer. They may refer by index to data that an earlier one has *interned*. That
 * data lasts until a packet clears it, and is void after a loss.
 */
#pragma once

#include "base/containers/arena.h"
#include "loader/perfetto/bundle.h"
#include "loader/perfetto/packets.h"

struct perfetto;

/*
 * The recorder puts a small index in the place of each kernel pointer, and begins those anew at each *pass* over the
 * kernel's buffers. This table has the functions among one pass's pointers. Entries are added, but never changed.
 */
struct pointer_table {
	uint32_t pass, count;
	_Atomic(uint32_t) functions[]; /* by index: one more than the function's number, or 0 */
};

struct sequence {
	uint32_t losses;       /* how often some of its packets were lost */
	uint32_t damages_seen; /* of the whole file's */
	bool has_untold_loss;  /* no made row tells of it yet */
	bool has_state;	       /* it has been cleared since the last loss, so all that a packet needs is there */

	struct idmap keys; /* from a kind and an index to a place in @interned */
	VEC(struct slice) interned;
	struct arena arena;
	uint32_t default_clock;
	uint64_t default_track;
	uint64_t thread_track; /* for events with no track and no default; 0 if no thread is known */
	uint64_t generation;   /* no other sequence has it, and it changes whenever the state is cleared */

	struct pointer_table *pointers; /* NULL unless it tells where passes begin */
	uint64_t bytes_of_pass;
};

struct sequences {
	struct idmap ids;
	VEC(struct sequence *) all;
	uint32_t passes;
	uint64_t generations;
};

/* Brings the packet's sequence up to date, and returns it. */
struct sequence *sequences_take(struct perfetto *perfetto, const struct packet *packet);

/* Returns the whole entry. It is empty if there is none. */
struct slice sequence_interned(const struct sequence *sequence, enum interned_field kind, uint64_t index);

static inline struct slice sequence_interned_text(const struct sequence *sequence, enum interned_field kind,
						  uint64_t index)
{
	return wire_bytes(sequence_interned(sequence, kind, index), INTERNED_TEXT);
}

/* Returns the table for the sequence's latest bundle. It lasts as long as the source. */
const struct pointer_table *sequence_pointers(struct perfetto *perfetto, struct sequence *sequence);

void sequences_free(struct sequences *sequences);
