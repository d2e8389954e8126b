/*
 * An ordered pass: time is cut into intervals, the pool turns each into text, and the caller's thread gets them back
 * in order. It starts as soon as the index's horizon has passed the first interval, and holds a bounded amount of text.
 * Every name and every filter result in it is final, so the text never depends on thread timing.
 */
#pragma once

#include "model/formatter.h"
#include "model/order/merge.h"

/* On the pool. @previous_time is that of the event before, or NO_TIME, and is known only if asked for. */
typedef void row_callback(const void *context, struct formatter *formatter, const struct row *row,
			  int64_t previous_time, struct text *out);

struct ordered_pass {
	struct trace *trace;
	struct selection *selection;
	struct position from, to; /* @to is left out */
	enum print_style style;

	row_callback *format;
	const void *format_context;
	bool needs_previous_time;
	bool makes_little;  /* of each row, so that intervals can be longer, and less time goes on starting them */
	bool is_background; /* any other work goes first */

	/* On the caller's thread; @progress is from 0 to 1. Returning false stops the ordered pass. */
	bool (*consume)(void *context, struct slice text, double progress);
	void *consume_context;
};

/* False if it was stopped. */
bool ordered_pass_run(const struct ordered_pass *ordered_pass);

/*
 * The same, with the gap rows outside its range whose stretches reach into it. Unless it has all, it needs the index.
 */
bool ordered_pass_run_with_losses(const struct ordered_pass *ordered_pass);
