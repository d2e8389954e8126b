/*
 * This module parses one line of a text trace, in any layout of ftrace's or of perf script's, and behind any prefix:
 * its kind, and its task, CPU, flags and time.
 */
#pragma once

#include "base/text/tokens.h"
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
	struct slice text;		 /* all of the line after its prefixes */
	struct slice buffer, name, body; /* the name is the task's, and empty if it is not known */
	bool is_name_cut;		 /* the name may be truncated, as its column is narrow */
	bool has_odd_lead;		 /* something that is not understood comes before the first column */
	bool lacks_preempt_count;
	bool is_sample;	       /* perf's, and not of a tracepoint */
	bool has_chain;	       /* the line reader has found a call chain for it */
	int64_t time;	       /* or NO_TIME */
	uint32_t time_step;    /* the value of its last digit in nanoseconds; 0 for ticks */
	int32_t task, process; /* or TASK_UNKNOWN */
	uint16_t cpu;	       /* or CPU_UNKNOWN */
	struct context_flags context;
	int64_t lost;
	struct slice system; /* only perf script tells it, for a tracepoint */
	uint64_t period;     /* set only with @system or @is_sample; 0 if it is not told */
};

static inline bool line_is_of_perf(const struct text_line *line)
{
	return line->system.len || line->is_sample;
}

/* @text must not include the line end. */
void line_parse(struct slice text, struct text_line *line);
void line_damage(struct slice cause, struct text_line *line);

/*
 * Is this the comment that says that a CPU's events begin only here? If so, @line gets the CPU and an uncounted loss.
 */
bool line_take_late_start(struct text_line *line);

/* Returns LF, unless @head has only CRs. */
char line_end_of(struct slice head);

/* Removes what an editor, adb or systrace has left at the end of a line. */
static inline struct slice line_trimmed(struct slice text)
{
	while (text.len && (uint8_t)peek_last(text) <= ' ')
		text.len--;
	/* The oldest systrace stores each line as part of a JavaScript string. */
	eat_last(&text, "\\n\\");
	return text;
}
