/*
 * A trace as text: a file of its own, or a latency tracer's buffer in a trace.dat. It is read where it lies.
 *
 * A text declares nothing, and event types may not change once a recording is open. So opening makes a survey of all
 * the lines, on all CPUs, which finds the events, their fields, the tasks' names and each piece's span of time.
 */
#pragma once

#include "loader/reader.h"

struct transcript;

/* Of all the source's file. */
struct transcript *transcript_of_file(struct source *source);
/* Takes over @text. Its events go to @buffer, whatever their lines say. */
struct transcript *transcript_of_buffer(struct buffer *buffer, struct text text);
void transcript_free(struct transcript *transcript);

/* Adds the event types, the streams and their blocks; and for a file, its buffers and facts. */
bool transcript_open(struct transcript *transcript, struct error *err);

void transcript_decode(const struct block *block, struct events *out);

/* The lines that are no events, with their numbers. */
enum other_lines { OTHER_COMMENTS, OTHER_STRAYS };
bool transcript_list(const struct transcript *transcript, enum other_lines which, struct text *out, struct error *err);
