/* One lane of the timeline as characters, which say it all without colour. */
#pragma once

#include "model/state/timeline.h"
#include "tui/line.h"

/* @here is the column of the cursor, if it is below the scale's count. */
void lane_format(struct trace *trace, const struct lane_of *lane, const struct scale *scale, const struct cell *cells,
		 size_t here, struct line *out);

void lane_format_legend(bool is_of_task, struct line *out);
