/*
 * A step is one row of a function graph's text, with those parts of its line that need no other row. The pool makes the
 * steps, and graph_text.c puts them together in order.
 */
#pragma once

#include "model/calls/graph.h"
#include "report/graph_text.h"

/* The three parts of its text follow it, and then padding up to the next step. */
struct graph_step {
	struct call_event call; /* for a row that is no entry or exit, only the thread is set */
	struct position position;
	uint32_t columns_len; /* the time, the CPU and the task */
	uint32_t body_len; /* an entry's "name(arguments)", an exit's name, another event's text, or a gap row's line */
	uint32_t remark_len; /* an entry's "<-caller", or an exit's "ret=0x1" */
	bool is_gap_row, is_selected;
};

struct graph_step_reader {
	const struct graph_text *graph;
	struct graph_reader calls;
	const struct field **remarks; /* by type: the field of the return address or of the result, or NULL */
};

struct graph_step_reader graph_step_reader_for(const struct graph_text *graph);
void graph_step_reader_free(struct graph_step_reader *reader);

/* This is the format() of an ordered pass whose context is the reader. It appends at most one step. */
row_callback graph_step_read;

/* Each part is followed by readable slack. */
static inline struct slice graph_step_columns(const struct graph_step *step)
{
	return (struct slice){ (const char *)(step + 1), step->columns_len };
}

static inline struct slice graph_step_body(const struct graph_step *step)
{
	return (struct slice){ (const char *)(step + 1) + step->columns_len, step->body_len };
}

static inline struct slice graph_step_remark(const struct graph_step *step)
{
	return (struct slice){ graph_step_body(step).at + step->body_len, step->remark_len };
}

static inline size_t graph_step_size(const struct graph_step *step)
{
	size_t size = sizeof(*step) + step->columns_len + step->body_len + step->remark_len;

	return (size + _Alignof(struct graph_step) - 1) & ~(_Alignof(struct graph_step) - 1);
}
