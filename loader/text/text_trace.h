/*
 * A text trace is a file of its own, or a latency tracer's buffer in a trace.dat. A file is read in place.
 *
 * A text declares nothing. So its lines are taken in *batches*, each of which is first prescanned on all CPUs, to find
 * the events, their fields, the tasks' names and each chunk's span of time. A text that does not grow is one batch.
 */
#pragma once

#include "loader/live.h"
#include "loader/reader.h"

struct text_trace;

/* The text is the whole of the source's file. */
struct text_trace *text_trace_of_file(struct source *source);
/* Takes over @text. Its events go to @buffer, whatever their lines say. */
struct text_trace *text_trace_of_buffer(struct buffer *buffer, struct text text);
void text_trace_free(struct text_trace *text_trace);

/* Adds the event types, the streams and their blocks. For a file, it also adds the buffers and the facts. */
bool text_trace_open(struct text_trace *text_trace, struct error *err);

/* Does the same for a source that grows, with the lines that have come. It is also the take() of its growth_ops. */
void text_trace_take(struct intake *intake);

void text_trace_decode(const struct block *block, struct events *out);

/* text_trace_list() lists the lines of one of these kinds, which are not events, with their line numbers. */
enum other_lines { OTHER_COMMENTS, OTHER_STRAYS };
bool text_trace_list(const struct text_trace *text_trace, enum other_lines which, struct text *out, struct error *err);
