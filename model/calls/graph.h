/*
 * Reads the entry and the exit of each function call, and has the rules by which they are paired. The function_graph
 * tracer tells each call's depth; for a program's own calls, whoever walks the events must count it.
 */
#pragma once

#include "model/coverage/coverage.h"
#include "model/formatter.h"

enum { DEEPEST_CALL = 1024, NO_DURATION = -1 };

/* A text rounds its times, and the kernel reads the clock for a duration apart from that for the events. */
enum { CALL_TIME_SLACK = 4000 };

enum call_edge { EDGE_NONE, EDGE_ENTRY, EDGE_EXIT };

struct call_event {
	enum call_edge edge;
	uint32_t depth;
	uint64_t function;
	uint64_t thread;  /* whose stack it is on: a task's, or one CPU's idle task's */
	int64_t duration; /* of an exit, in nanoseconds by the kernel's own measure; or NO_DURATION */
	bool lacks_depth; /* then an exit may lack its function too, and has 0 */
};

/* The fields of one event type, as its rule names them. */
struct graph_fields {
	enum call_edge edge;
	const struct field *function, *depth, *began, *ended, *duration;
};

/* It never changes, so any thread may use it. */
struct graph_reader {
	struct graph_fields *types;
	bool *members; /* by type: is it an entry or an exit? */
};

struct graph_reader graph_reader_for(const struct catalog *catalog);
void graph_reader_free(struct graph_reader *reader);

/* Returns false if the row is no entry or exit, or makes no sense as one. */
bool graph_read(const struct graph_reader *reader, const struct row *row, struct call_event *call);

/* Appends the function's name, or else its address. It has neither if a text's brace closes a call that never opened.
 */
void graph_print_function(struct formatter *formatter, const struct row *row, uint64_t function, struct text *out);

/* Packs the buffer, the task and, for the idle task or an unknown one, the CPU. */
static inline uint64_t thread_of_row(const struct row *row)
{
	return (uint64_t)row->stream->buffer->number << 48 | (uint32_t)row->task |
	       (row->task > 0 ? 0 : (uint64_t)row->event->cpu << 32);
}

static inline int32_t call_task(const struct call_event *call)
{
	return (int32_t)call->thread;
}

/* This is valid only for a call of the idle task, or of one that is not known. */
static inline uint16_t call_cpu(const struct call_event *call)
{
	return (uint16_t)(call->thread >> 32);
}

static inline uint32_t call_buffer(const struct call_event *call)
{
	return (uint32_t)(call->thread >> 48);
}

enum call_fate { CALL_GOES_ON, CALL_RETURNS, CALL_ENDED_UNSEEN };

/*
 * The one rule by which calls are paired: what the next event of a thread means for its innermost open call, which is
 * of @function at @depth. After CALL_ENDED_UNSEEN, ask about that call's caller.
 */
static inline enum call_fate call_fate_by(uint64_t function, uint32_t depth, const struct call_event *next)
{
	bool is_exit = next->edge == EDGE_EXIT;

	if (UNLIKELY(next->lacks_depth)) {
		if (!is_exit)
			return CALL_GOES_ON;
		/* A longjmp or an exception skips the exits of the calls that it leaves. */
		return !next->function || next->function == function ? CALL_RETURNS : CALL_ENDED_UNSEEN;
	}
	if (depth < next->depth)
		return CALL_GOES_ON;
	return is_exit && depth == next->depth && next->function == function ? CALL_RETURNS : CALL_ENDED_UNSEEN;
}

static inline bool call_is_ended_by(const struct call_event *entry, const struct call_event *exit)
{
	return entry->edge == EDGE_ENTRY && entry->thread == exit->thread &&
	       call_fate_by(entry->function, entry->depth, exit) == CALL_RETURNS;
}

/*
 * Where events may be missing between an entry and an exit, the two may be of different calls, unless the @duration
 * that the exit tells reaches back to the entry.
 */
static inline bool call_is_vouched_for(const struct position *entry, const struct position *exit, int64_t duration)
{
	uint64_t between = (uint64_t)exit->time - (uint64_t)entry->time;

	return duration != NO_DURATION && between <= (uint64_t)duration + CALL_TIME_SLACK;
}

static inline bool call_is_covered(const struct coverage *coverage, const struct position *entry,
				   const struct position *exit)
{
	return !coverage->has_unrecorded_cpus && !coverage_has_gap(coverage, LOST_CALLS, CPU_UNKNOWN, entry, exit);
}

static inline bool call_is_sound(const struct coverage *coverage, const struct position *entry,
				 const struct position *exit, int64_t duration)
{
	return call_is_covered(coverage, entry, exit) || call_is_vouched_for(entry, exit, duration);
}
