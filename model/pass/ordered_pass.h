/*
 * The ordered pass: time is cut into intervals, the pool turns the rows of each into text or into typed items, and the
 * caller's thread gets those back in the recording's order. It starts as soon as the index's horizon has passed the
 * first interval, and holds a bounded amount of output. Every name and every filter result that it uses is final, so
 * the output never depends on the timing of threads.
 */
#pragma once

#include "model/formatter.h"
#include "model/order/merge.h"
#include "model/pass/event_range.h"

/*
 * Writes one row to @out, on the pool. @previous_time is that of the event before, or NO_TIME; it can be relied on only
 * if the pass sets @needs_previous_time.
 */
typedef void row_callback(const void *context, struct formatter *formatter, const struct row *row,
			  int64_t previous_time, struct text *out);

struct ordered_pass {
	struct event_range range;
	enum print_style style;
	bool includes_losses; /* it adds the gap rows outside the range whose stretches reach into it */
	bool makes_little;    /* rows give little output, so intervals can be longer and fewer */

	/* A pass that makes text sets these. DEFINE_ITEM_PASS() sets them for one that makes items. */
	row_callback *format;
	const void *format_context;
	bool needs_previous_time;
	/* This gets the text in order, on the caller's thread. Returning false stops the pass. */
	bool (*consume)(void *context, struct slice text);
	void *consume_context;
};

/* Reports to @progress after each interval has been consumed. Returns false if the pass was stopped. */
bool ordered_pass_run(const struct ordered_pass *pass, const struct progress *progress);

/*
 * Defines an ordered pass whose output is items of one type:
 *
 *	static bool name(struct ordered_pass pass, context_type *context, const struct progress *progress);
 *
 * On the pool, @read fills in up to @most items for a row, and returns their number. On the caller's thread, @take gets
 * the items of each interval, and stops the pass by returning false:
 *
 *	size_t read(const context_type *context, struct formatter *formatter, const struct row *row, item_type *items);
 *	bool take(context_type *context, const item_type *items, size_t count);
 */
#define DEFINE_ITEM_PASS(name, context_type, item_type, most, read, take)                                              \
	static void name##_format(const void *context, struct formatter *formatter, const struct row *row,             \
				  int64_t previous_time, struct text *out)                                             \
	{                                                                                                              \
		__typeof__(item_type) *items = (void *)text_room(out, (most) * sizeof(item_type));                     \
                                                                                                                       \
		(void)previous_time;                                                                                   \
		out->len += read((const context_type *)context, formatter, row, items) * sizeof(item_type);            \
	}                                                                                                              \
	static bool name##_consume(void *context, struct slice bytes)                                                  \
	{                                                                                                              \
		return take((context_type *)context, (const item_type *)bytes.at, bytes.len / sizeof(item_type));      \
	}                                                                                                              \
	static bool name(struct ordered_pass pass, __typeof__(context_type) *context, const struct progress *progress) \
	{                                                                                                              \
		pass.style = PRINT_ONE_LINE;                                                                           \
		pass.format = name##_format;                                                                           \
		pass.format_context = context;                                                                         \
		pass.consume = name##_consume;                                                                         \
		pass.consume_context = context;                                                                        \
		return ordered_pass_run(&pass, progress);                                                              \
	}
