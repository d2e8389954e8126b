/* Draws one lane of the timeline, in characters that can be read without colour. */
#pragma once

#include "model/timeline/timeline.h"
#include "model/why/path_trail.h"
#include "tui/term/line.h"

/* A column of the scale's count, or more, is out of sight. */
struct lane_picture {
	struct trace *trace;
	const struct lane_spec *lane;
	const struct scale *scale;
	const struct bin *bins;
	const struct bin *queue;	/* only for a CPU */
	const struct path_trail *trail; /* a task's lane marks where it is on this; may be NULL */
	size_t here;			/* the column of the cursor */
	size_t waker;			/* the column in which this lane woke the task that is asked about */
};

void lane_format(const struct lane_picture *picture, struct line *out);

/* Adds a task's label in @width columns at most. Its name is cut before its id. */
void lane_add_task_label(struct slice label, enum role role, int width, struct line *out);

/* Adds a sign and its meaning to a legend. */
void legend_add(struct line *out, enum role role, const char *sign, const char *meaning);

/* Each of these fits 80 columns. */
void lane_format_cpu_legend(int width, struct line *out);
void lane_format_task_legend(struct line *out);
void lane_format_path_legend(struct line *out);
