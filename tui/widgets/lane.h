/* One lane of the timeline as characters, which say it all without colour. */
#pragma once

#include "model/timeline/timeline.h"
#include "tui/term/line.h"

/* @here is the column of the cursor, if it is below the scale's count. */
void lane_format(struct trace *trace, const struct lane_of *lane, const struct scale *scale, const struct bin *bins,
		 size_t here, struct line *out);

void lane_format_legend(bool is_of_task, struct line *out);
