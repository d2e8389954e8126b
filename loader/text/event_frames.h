/* This is the part of a line reader that gives an event the frames which follow its line. */
#pragma once

#include "loader/text/line_reader.h"

/* Consumes the lines of frames that come next, with any blank lines among and after them. Returns the first frame. */
struct slice frames_take_lines(struct line_reader *reader);

/*
 * Takes the call chain of an event of perf's. A sample with none has its place on its own line, and that is then a
 * chain of one frame. Returns false if the chain is not whole.
 */
bool frames_take_chain(struct line_reader *reader);

/* Puts a synthetic event's lines together as "pid=7 stack=f+0x1/0x9 <- g+0x2/0x9 who=sh", as its recording is shown. */
void frames_take_stack_fields(struct line_reader *reader);
