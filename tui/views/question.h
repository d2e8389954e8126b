/* What a view may ask to have explained. */
#pragma once

#include "model/spans/span_kinds.h"

struct question {
	enum {
		ASK_EVENT,   /* what the event at @position is about */
		ASK_BETWEEN, /* the time from @other to @position, for the task that the latter is about */
		ASK_SPAN,
		ASK_WAIT,   /* the wait that @task is in at @position, or its last one */
		ASK_WAKEUP, /* its last wakeup before @position */
		ASK_RANGE,  /* its time from @begin to @end */
	} asks;
	struct position position, other;
	const struct source *source;
	int32_t task;
	int64_t begin, end;

	const struct span_kind *span_kind;
	struct span span;
	const char *span_name; /* it is copied */
};
