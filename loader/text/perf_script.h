/*
 * This module parses the lines of `perf script`, which are "name  120/123 [002]  13.960086:  1000 event: text". The
 * process, the CPU, the time and the period may each be missing. A call chain follows, with a line for each frame.
 */
#pragma once

#include "loader/text/line.h"

/* A frame is "ffffffff81520a10 schedule+0x27 ([kernel.kallsyms])". */
struct perf_frame {
	struct slice address; /* with its padding; it is converted only where it is needed */
	uint64_t offset;
	struct slice symbol, object; /* each is empty if it is not known */
};

/* perf's id of a task that has exited is -1. Does @text end in that, which is much like ftrace's task 1? */
static inline bool perf_script_has_exited_task(struct slice text)
{
	return eat_last(&text, "-1") && (is_space(peek_last(text)) || peek_last(text) == '/');
}

/* @before and @after are the line on either side of the CPU's brackets. */
bool perf_script_parse_around_cpu(struct slice before, struct slice after, struct text_line *line);
bool perf_script_parse_without_cpu(struct slice text, struct text_line *line);

bool perf_script_is_frame(struct slice text);

/* With the field srcline, a frame is followed by "  file.c:12", or by "  object[address]". */
bool perf_script_is_source_line(struct slice text);

/* Without the field trace, a tracepoint's name is followed by nothing, or by a frame. */
bool perf_script_lacks_fields(struct slice body);
struct perf_frame perf_script_frame(struct slice text);
uint64_t perf_frame_address(const struct perf_frame *frame);

/*
 * With the field addr, a sample's name is followed by a data address, and perhaps its symbol. This takes them off
 * @place, which is all that follows the name, and returns them. The result is empty if there are none.
 */
struct slice perf_script_take_data_address(struct slice *place, bool has_chain);

/* Writes a sample's body as other events have theirs: its name, and name=value. Only @name may not be empty. */
void perf_script_write_sample(struct slice name, uint64_t period, struct slice data_address, struct slice place,
			      struct text *out);
