/* This module parses the last two columns of a function graph, which the kernel and trace-cmd draw alike. */
#pragma once

#include "base/text/slice.h"

enum graph_step {
	GRAPH_NONE, /* the text is not a line of a graph */
	GRAPH_OPENS,
	GRAPH_CLOSES,
	GRAPH_LEAF,
	GRAPH_REMARK, /* some other event, as a comment */
	GRAPH_ARROW,  /* into an interrupt or out of it; the handler's calls show that too */
};

struct graph_line {
	enum graph_step step;
	uint32_t depth;
	bool is_squeezed;      /* each run of spaces has become one, as in HTML, so @depth is not told */
	int64_t duration;      /* in nanoseconds; negative if there is none */
	struct slice function; /* may be empty where it closes */
	struct slice arguments, caller, result; /* each may be empty */
	struct slice remark;			/* of GRAPH_REMARK */
};

struct graph_line graph_parse(struct slice text);
