/* A walk over the lines of one chunk, the same for the survey and for decoding. */
#pragma once

#include "loader/text/calls.h"

struct text_reading {
	const struct text_trace *text_trace;
	const struct chunk *chunk;
	struct call_memory *memory;
	struct slice bytes, rest;

	/* Of the step just taken. */
	struct slice text; /* the line */
	uint32_t lines;	   /* so far */
	struct text_line line;
	struct statement statement; /* begun, if the line's kind is LINE_EVENT; a graph's lines become such */
	struct slice frames;	    /* of a stack, for reading_frame() */
	bool is_of_graph;
	int64_t leaf_duration; /* for the exit of a call that has only one line; otherwise negative */

	/* Its own. */
	struct graph_line graph;
	bool owes_exit, has_zeros;
};

/* @reading is large, so it is the caller's. */
void reading_start(struct text_reading *reading, const struct text_trace *text_trace, const struct chunk *chunk,
		   struct slice bytes, struct call_memory *memory);

/* False at the end. */
bool reading_next(struct text_reading *reading);

/* Takes the next frame of the stack that has just been read. */
bool reading_frame(struct text_reading *reading, struct text_value *frame);

static inline uint64_t reading_offset(const struct text_reading *reading)
{
	return reading->chunk->start + (uint64_t)(reading->text.at - reading->bytes.at);
}

/* What orders the event. */
static inline int64_t reading_moment(const struct text_reading *reading)
{
	return UNLIKELY(reading->line.time == NO_TIME) ? (int64_t)reading_offset(reading) : reading->line.time;
}

/* Lines with other columns make other types, as a field cannot be missing from some events of one. */
static inline uint64_t key_with_columns(uint64_t key, const struct text_line *line)
{
	return key ^ (uint64_t)line->context.is_known << 63 ^ (uint64_t)(line->process != TASK_UNKNOWN) << 62;
}
