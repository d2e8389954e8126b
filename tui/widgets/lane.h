/* Draws one lane of the timeline, in characters that can be read without colour. */
#pragma once

#include "model/timeline/timeline.h"
#include "model/why/path_trail.h"
#include "tui/term/line.h"

/* @here is the column of the cursor. The scale's count, or more, means that the cursor is out of sight. A task's lane
 * marks where it is on the @trail, which may be NULL. */
void lane_format(struct trace *trace, const struct lane_spec *lane, const struct scale *scale, const struct bin *bins,
		 const struct path_trail *trail, size_t here, struct line *out);

void lane_format_legend(bool is_of_task, struct line *out);

void lane_format_path_legend(struct line *out);
