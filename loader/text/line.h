/* One line of a trace's text, in any of ftrace's layouts: what kind it is, and its who, where and when. */
#pragma once

#include "loader/events.h"
#include "loader/kernel/context_flags.h"

enum { LONGEST_LINE = 60000 }; /* a field's place in it must fit 16 bits */

enum line_kind {
	LINE_BLANK,
	LINE_COMMENT, /* a heading or a rule, which the tracer wrote */
	LINE_STRAY,   /* nothing that we know */
	LINE_EVENT,
	LINE_GRAPH,	  /* of the function_graph tracer; its body begins with the column of durations */
	LINE_TASK_CHANGE, /* in such a graph: from here on, the CPU runs this task */
	LINE_LOSS,
	LINE_DAMAGE, /* to the text, or by a report's word to its recording; the body says what */
};

struct text_line {
	enum line_kind kind;
	struct slice buffer, name, body; /* the name is the task's, and empty if it is not known */
	bool is_name_cut;		 /* or may be, as its column is narrow */
	int64_t time;			 /* or NO_TIME */
	uint32_t time_step;		 /* the worth of its last digit in nanoseconds; 0 for ticks */
	int32_t task, process;		 /* or TASK_UNKNOWN */
	uint16_t cpu;			 /* or CPU_UNKNOWN */
	struct context_flags context;
	int64_t lost;
};

/* @text has no line end. */
void line_parse(struct slice text, struct text_line *line);
void line_damage(struct slice cause, struct text_line *line);

/* Whether a comment tells that a CPU's events begin only here. If so, @line gets the CPU and an unknown loss. */
bool line_take_late_start(struct text_line *line);

/* LF, unless @head has CR alone. */
char line_end_of(struct slice head);

/* Without what an editor, adb or systrace has left at its end, or a quotation at its start. */
struct slice line_trimmed(struct slice text);

/* Takes the arrow off a line that is a frame of a stack. */
bool line_eat_arrow(struct slice *text);
