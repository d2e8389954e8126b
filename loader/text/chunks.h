/* What the parts of the text reader share. Nothing in it changes once the recording is open. */
#pragma once

#include "base/containers/string_table.h"
#include "loader/text/line.h"
#include "loader/text/text_trace.h"

enum { CHUNK_SIZE = 256 << 10, MOST_TEXT_BUFFERS = 256, MOST_SHAPES = 30000 };

/* One buffer's lines in a chunk. It is a block's reader_data. */
struct share {
	const struct text_trace *text_trace;
	const struct chunk *chunk;
	struct slice buffer;
	bool is_in_ticks;
	uint64_t overwritten;	  /* before the first event, as the heading tells */
	int64_t earliest, latest; /* without times, the lines' offsets */
};

struct carried_call {
	uint64_t key, value;
};

/* Whole lines, of about CHUNK_SIZE. */
struct chunk {
	uint64_t start;
	uint32_t size, lines, others[OTHER_STRAYS + 1];
	uint32_t first_stray; /* counted from its first line */
	bool has_graph, has_cut_comments;
	VEC(struct share) shares;
	VEC(struct carried_call) inheritance; /* what its graph needs from the chunks before */
};

/* An event type for each key. */
struct type_table {
	struct idmap keys;
	VEC(const struct text_type *) types;
};

struct text_trace {
	struct source *source;
	struct buffer *buffer; /* NULL unless it is @memory that is read */
	struct text memory;
	uint64_t size;
	char line_end;
	/* Where some lines have a time and some do not, the most decide. */
	enum { TIMES_UNDECIDED, TIMES_NEEDED, TIMES_IGNORED } times;

	VEC(struct chunk) chunks;
	struct target *target, own_target; /* a buffer has functions of its own, beside those of its source */
	struct string_table functions;
	struct type_table by_shape;
	struct type_table by_event; /* of events that have one shape, and whose fields tell nothing of tasks */
	bool has_overwritten;	    /* by its heading; old kernels tell where each CPU starts even if nothing was */
	bool names_by_line;	    /* some task has more than one name */
};

bool text_trace_read(const struct text_trace *text_trace, uint64_t offset, size_t size, struct text *out,
		     struct error *err);

/* Finds where chunk @number begins and ends, by itself, so that any thread can take any chunk. */
bool chunk_locate(struct text_trace *text_trace, size_t number, struct error *err);

void chunks_free(struct text_trace *text_trace);

/* Replaces what @bytes holds. */
bool chunk_read(const struct text_trace *text_trace, const struct chunk *chunk, struct text *bytes, struct error *err);
