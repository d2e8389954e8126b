/*
 * The entry and the exit of each call: of the function_graph tracer, at the depth that the kernel tells; or of a
 * program under LTTng, where whoever walks the events must count the depth.
 */
#pragma once

#include "model/scribe.h"

enum { DEEPEST_CALL = 1024, NO_DURATION = -1 };

enum call_edge { EDGE_NONE, EDGE_ENTRY, EDGE_EXIT };

struct call_event {
	enum call_edge edge;
	uint32_t depth;
	uint64_t function;
	uint64_t thread;  /* whose stack it is on: a task's wherever that runs, or one CPU's idle task's */
	int64_t duration; /* of an exit, in nanoseconds by the kernel's own measure; or NO_DURATION */
	bool lacks_depth; /* then an exit may lack its function too, and has 0 */
};

struct graph_reading {
	enum call_edge edge;
	const struct field *function, *depth, *began, *ended, *duration;
};

/* Immutable, so any thread may use it. */
struct graph_reader {
	struct graph_reading *types;
	bool *members; /* by type: is it an entry or an exit? */
};

struct graph_reader graph_reader_for(const struct catalog *catalog);
void graph_reader_free(struct graph_reader *reader);

/* False if the row is neither, or makes no sense as one. */
bool graph_read(const struct graph_reader *reader, const struct row *row, struct call_event *call);

/* The function's name, or else its address. */
void graph_print_function(struct scribe *scribe, const struct row *row, uint64_t function, struct text *out);

static inline uint64_t thread_of_row(const struct row *row)
{
	return (uint64_t)row->stream->buffer->number << 48 | (uint32_t)row->task |
	       (row->task > 0 ? 0 : (uint64_t)row->event->cpu << 32);
}

static inline int32_t call_task(const struct call_event *call)
{
	return (int32_t)call->thread;
}

static inline uint32_t call_buffer(const struct call_event *call)
{
	return (uint32_t)(call->thread >> 48);
}

static inline bool call_is_ended_by(const struct call_event *entry, const struct call_event *exit)
{
	return entry->edge == EDGE_ENTRY && exit->edge == EDGE_EXIT && entry->thread == exit->thread &&
	       entry->depth == exit->depth &&
	       (entry->function == exit->function || (exit->lacks_depth && !exit->function));
}
