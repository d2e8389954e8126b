/*
 * This module parses one line of a text trace, in any of ftrace's layouts: its kind, and its task, CPU, flags and time.
 */
#pragma once

#include "loader/events.h"
#include "loader/kernel/context_flags.h"

enum { LONGEST_LINE = 60000 }; /* a field's offset in it must fit 16 bits */

enum line_kind {
	LINE_BLANK,
	LINE_COMMENT, /* a heading or a rule, which the tracer wrote */
	LINE_STRAY,   /* nothing that we know */
	LINE_EVENT,
	LINE_GRAPH,	  /* of the function_graph tracer; its body begins with the column of durations */
	LINE_TASK_CHANGE, /* in such a graph: from here on, the CPU runs this task */
	LINE_LOSS,
	LINE_DAMAGE, /* to the text, or to the recording that it was made from; the body says what */
};

struct text_line {
	enum line_kind kind;
	struct slice buffer, name, body; /* the name is the task's, and empty if it is not known */
	bool is_name_cut;		 /* the name may be truncated, as its column is narrow */
	int64_t time;			 /* or NO_TIME */
	uint32_t time_step;		 /* the value of its last digit in nanoseconds; 0 for ticks */
	int32_t task, process;		 /* or TASK_UNKNOWN */
	uint16_t cpu;			 /* or CPU_UNKNOWN */
	struct context_flags context;
	int64_t lost;
};

/* @text must not include the line end. */
void line_parse(struct slice text, struct text_line *line);
void line_damage(struct slice cause, struct text_line *line);

/*
 * Is this the comment that says that a CPU's events begin only here? If so, @line gets the CPU and an uncounted loss.
 */
bool line_take_late_start(struct text_line *line);

/* Returns LF, unless @head has only CRs. */
char line_end_of(struct slice head);

/* Removes what an editor, adb or systrace has left at the end of a line, and an email's ">" at its start. */
struct slice line_trimmed(struct slice text);

/* Takes the arrow off a line that is a frame of a stack. */
bool line_eat_arrow(struct slice *text);
