/*
 * A line reader walks over the lines of one chunk. The prescan and the decoder both use it, so they see the same
 * events. One step takes all the lines of an event that has frames or was wrapped, and a graph's leaf call takes two
 * steps: its entry and its exit.
 */
#pragma once

#include "loader/text/calls.h"

/* A zeroed struct can be started, and so can one that has been used. */
struct line_reader {
	const struct text_trace *text_trace;
	const struct chunk *chunk;
	struct call_memory *memory;
	struct slice bytes, rest;

	/* These describe the step that was just taken. */
	struct slice whole; /* its first line, as it is in @bytes */
	uint32_t lines;	    /* so far */
	struct text_line line;
	struct parsed_event parsed; /* for LINE_EVENT, which a graph's lines become; its values are not read yet */
	enum flaw flaw;		    /* for LINE_DAMAGE, if the line itself is what is damaged */
	bool is_of_graph, is_joined;
	int64_t leaf_duration; /* for the exit of a leaf call; otherwise negative */

	/* The members below are private. */
	struct slice own_frame, frames; /* on the event's own line, and on those after it */
	struct text joined, rewritten, frame_name;
	struct graph_line graph;
	bool has_pending_exit;
	bool has_frame_with_object, has_frame_without;
};

void line_reader_start(struct line_reader *reader, const struct text_trace *text_trace, const struct chunk *chunk,
		       struct slice bytes, struct call_memory *memory);

void line_reader_free(struct line_reader *reader);

/* Returns false at the end of the chunk. */
bool line_reader_next(struct line_reader *reader);

static inline bool line_reader_has_frames(const struct line_reader *reader)
{
	return reader->parsed.known->syntax == SYNTAX_STACK || reader->line.has_chain;
}

/* The kernel ends a synthetic event's line at a field that is a stack. Its frames and the other fields follow. */
static inline bool has_stack_field(struct slice body)
{
	return peek_last(body) == ':' && eat_last(&body, "=STACK:");
}

/* Takes the next frame of the event that has just been read. Its name is valid until the next call. */
bool line_reader_frame(struct line_reader *reader, struct text_value *frame);

static inline uint64_t line_reader_offset(const struct line_reader *reader)
{
	return reader->chunk->start + (uint64_t)(reader->whole.at - reader->bytes.at);
}

/* A run of zeros has replaced some text, so the line joins the start of one line to the end of another. */
static inline bool line_reader_has_hole(const struct line_reader *reader, struct slice line)
{
	return UNLIKELY(reader->chunk->has_zeros) && memchr(line.at, 0, line.len);
}

/* An excerpt may end anywhere, and no span reaches across its end. */
static inline bool line_reader_is_at_end(const struct line_reader *reader)
{
	return !reader->rest.len && reader->chunk->ends_batch;
}

/* Returns what orders the event: its time, or its offset in the text if it has none. */
static inline int64_t line_reader_moment(const struct line_reader *reader)
{
	return UNLIKELY(reader->line.time == NO_TIME) ? (int64_t)line_reader_offset(reader) : reader->line.time;
}

/* Lines with other columns get other event types, as all events of a type must have the same fields. */
static inline uint64_t key_with_columns(uint64_t key, const struct text_line *line)
{
	if (UNLIKELY(line->system.len))
		key ^= hash_mixed(slice_hash(line->system), 1);
	return key ^ (uint64_t)line->has_chain << 60 ^ (uint64_t)line->lacks_preempt_count << 61 ^
	       (uint64_t)line->context.is_known << 63 ^ (uint64_t)(line->process != TASK_UNKNOWN) << 62;
}

/* Passes over an event without parsing it. Its @size in bytes is 0 if it has just one line. */
static inline void line_reader_skip(struct line_reader *reader, size_t size)
{
	if (UNLIKELY(size))
		reader->rest = slice_from(reader->rest, size);
	else
		slice_cut(&reader->rest, reader->text_trace->line_end);
}
