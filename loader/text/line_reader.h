/*
 * A line reader walks over the lines of one chunk. The prescan and the decoder both use it, so they see the same
 * events. A stack trace takes one step for all its lines, and a graph's leaf call takes two: its entry and its exit.
 */
#pragma once

#include "loader/text/calls.h"

struct line_reader {
	const struct text_trace *text_trace;
	const struct chunk *chunk;
	struct call_memory *memory;
	struct slice bytes, rest;

	/* These describe the step that was just taken. */
	struct slice text; /* the line */
	uint32_t lines;	   /* so far */
	struct text_line line;
	struct parsed_event parsed; /* for LINE_EVENT, which a graph's lines become; its values are not read yet */
	struct slice frames;	    /* of a stack, for line_reader_frame() */
	bool is_of_graph;
	int64_t leaf_duration; /* for the exit of a leaf call; otherwise negative */

	/* The members below are private. */
	struct graph_line graph;
	bool has_pending_exit, has_zeros;
};

/* The caller provides @reader, as the struct is too large to return or to clear. */
void line_reader_start(struct line_reader *reader, const struct text_trace *text_trace, const struct chunk *chunk,
		       struct slice bytes, struct call_memory *memory);

/* Returns false at the end of the chunk. */
bool line_reader_next(struct line_reader *reader);

/* Takes the next frame of the stack that has just been read. */
bool line_reader_frame(struct line_reader *reader, struct text_value *frame);

static inline uint64_t line_reader_offset(const struct line_reader *reader)
{
	return reader->chunk->start + (uint64_t)(reader->text.at - reader->bytes.at);
}

/* Returns what orders the event: its time, or its offset in the text if it has none. */
static inline int64_t line_reader_moment(const struct line_reader *reader)
{
	return UNLIKELY(reader->line.time == NO_TIME) ? (int64_t)line_reader_offset(reader) : reader->line.time;
}

/* Lines with other columns get other event types, as all events of a type must have the same fields. */
static inline uint64_t key_with_columns(uint64_t key, const struct text_line *line)
{
	return key ^ (uint64_t)line->context.is_known << 63 ^ (uint64_t)(line->process != TASK_UNKNOWN) << 62;
}

/* Passes over a line without parsing it. */
static inline void line_reader_skip(struct line_reader *reader)
{
	slice_cut(&reader->rest, reader->text_trace->line_end);
	reader->lines++;
}
