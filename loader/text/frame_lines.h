/* This module reads the lines that hold the frames of a stack: ftrace's "=> schedule", and those of perf's chains. */
#pragma once

#include "base/text/text.h"
#include "loader/text/parsed_event.h"

/* Is the trimmed @line a frame? If it @may_have_prefixes and is one, they are taken off. */
bool frame_line_find(struct slice *line, bool is_of_perf, bool may_have_prefixes);

/* @line is from frame_line_find(). A name that is not in the line is written to @scratch, which it replaces. */
struct text_value frame_line_parse(struct slice line, bool is_of_perf, struct text *scratch);
