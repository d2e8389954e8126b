/* The parts of the text reader share this state. What decoding reads of it changes only in a declaration. */
#pragma once

#include "base/containers/string_table.h"
#include "loader/index/reorder.h"
#include "loader/text/line.h"
#include "loader/text/line_notes.h"
#include "loader/text/mangling.h"
#include "loader/text/text_trace.h"

enum { CHUNK_SIZE = 256 << 10, MOST_TEXT_BUFFERS = 256, MOST_SHAPES = 30000 };

/* This is a block's reader_data: the lines of one buffer in one chunk. */
struct text_block {
	const struct text_trace *text_trace;
	struct chunk *chunk;
	struct slice buffer;
	bool is_in_ticks;
	uint64_t overwritten;	  /* events lost before the first, as the heading tells */
	int64_t earliest, latest; /* without times, the lines' offsets */
};

struct carried_call {
	uint64_t key, value;
};

struct line_tally {
	uint32_t count;
	uint32_t first; /* counted from the chunk's first line */
};

/* This is what the prescan leaves for the search for repeats; see repeats.h. */
struct time_steps {
	int64_t first, second; /* the times of the chunk's first events, or NO_TIME */
	int64_t back_to;       /* the earliest time at which a repeat may begin after those, or INT64_MAX */
};

/* A chunk is about CHUNK_SIZE bytes of whole lines. */
struct chunk {
	uint64_t start;
	uint32_t size, lines;
	struct line_tally others[OTHER_STRAYS + 1], flawed[FLAW_COUNT], joined;
	bool has_graph, has_cut_comments, has_chains;
	bool has_escapes, has_zeros, ends_batch;
	struct time_steps steps;
	const struct mangling *mangling;    /* of its batch; NULL if that is sound */
	_Atomic(struct line_notes *) notes; /* may be NULL */
	VEC(struct text_block) blocks;
	VEC(struct carried_call) carried_calls; /* what its graph needs from the chunks before */
};

/* This maps keys to event types. */
struct type_table {
	struct idmap keys;
	VEC(const struct text_type *) types;
};

enum text_times { TIMES_UNDECIDED, TIMES_NEEDED, TIMES_IGNORED };

struct text_trace {
	struct source *source;
	struct buffer *buffer; /* NULL for a file; else the trace.dat buffer whose text is @memory */
	struct text memory;
	uint64_t taken, size; /* the lines between these are the batch that is being taken */
	char line_end;
	/* If some lines have a time and some do not, the majority decides. */
	_Atomic(enum text_times) times;

	VEC(struct chunk *) chunks;
	VEC(struct mangling *) manglings;
	size_t batch_start;	     /* the batch's first chunk */
	struct prescan_result *seen; /* in all the batches so far */
	struct call_memory *calls;   /* what a graph carries from one batch to the next */
	struct stream_set stream_set;
	size_t first_buffer;
	const struct text_block *last_block;
	struct text_block *overwritten_block; /* the one that tells of the heading's loss, or NULL */
	struct target *target, own_target;    /* a buffer has function names of its own, apart from its source's */
	struct string_table functions;
	struct type_table by_shape;
	struct type_table by_event; /* of events that have one shape, and whose fields tell nothing of tasks */
	bool is_of_lttng;
	atomic_bool has_overwritten; /* by its heading; old kernels say where each CPU starts even without a loss */
	bool names_by_line;	     /* some task has more than one name */
};

#define each_chunk_of_batch(entry, text_trace)                                           \
	for (struct chunk **entry = (text_trace)->chunks.at + (text_trace)->batch_start; \
	     (entry) < (text_trace)->chunks.at + (text_trace)->chunks.count; (entry)++)

/* Replaces what @out holds. Unlike chunk_read(), it gives the bytes as they are in the file. */
bool text_trace_read(const struct text_trace *text_trace, uint64_t offset, size_t size, struct text *out,
		     struct error *err);

/*
 * Finds where the batch's chunk @number begins and ends, and reads it for the first time. It needs no other chunk, so
 * any thread can take any of them.
 */
bool chunk_locate(struct text_trace *text_trace, size_t number, struct text *bytes, struct error *err);

/*
 * Returns how much of @bytes can be taken without knowing the lines that are yet to come, which may be none of it. With
 * @may_be_wrapped, any line may go on in the next.
 */
size_t settled_length(struct slice bytes, char line_end, bool may_be_wrapped);

/* Frees the chunks from @first on. */
void chunks_drop(struct text_trace *text_trace, size_t first);

/* Replaces what @bytes holds. */
bool chunk_read(const struct text_trace *text_trace, const struct chunk *chunk, struct text *bytes, struct error *err);
