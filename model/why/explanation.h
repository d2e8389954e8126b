/*
 * The answer to "why?", about a wait, a span or a range of time. It is made in two steps: the first settles which range
 * of which task is meant, and the second finds the path through it.
 */
#pragma once

#include "model/spans/span_kinds.h"
#include "model/why/cycles.h"
#include "model/why/noise.h"
#include "model/why/path.h"
#include "model/why/why.h"

struct explanation {
	struct inquiry inquiry;
	const struct source *source;
	int32_t task;
	enum { ABOUT_WAIT, ABOUT_RANGE, ABOUT_SPAN, ABOUT_SAMPLE, ABOUT_CYCLE } about;

	/* These are set if it is about a span. */
	const struct span_kind *span_kind;
	struct span span;
	const char *span_name;

	/* The event that was asked about is one end of such a span, whose other end is not known; or this is NULL. */
	const struct span_kind *broken_span;
	bool awaits_span_end; /* that end lies beyond the history */

	struct cycle_start cycle; /* if it is about a cycle */

	struct noise_sample sample; /* of the timerlat or osnoise tracer; all zeros if the question met none */

	bool has_range; /* false if no wait is known, or the task is none that can wait */
	int64_t begin, end;
	struct why wait; /* the one that was asked about, or else that of the range's main delay */
	struct path path;
	struct schedule *schedule; /* NULL unless it @has_range */
};

/*
 * Takes over @wait. A task that is asleep is explained from its switch out. Otherwise the range begins at the
 * preemption or the waking, or when the task's timer was due, as the sleep before that is no delay.
 */
struct explanation explanation_of_wait(const struct inquiry *inquiry, struct why wait);

struct explanation explanation_of_range(const struct inquiry *inquiry, const struct source *source, int32_t task,
					int64_t begin, int64_t end);

/* The answer borrows @name. */
struct explanation explanation_of_span(const struct inquiry *inquiry, const struct span_kind *kind,
				       const struct span *span, const char *name);

/*
 * An event is about the wait of the task that it wakes or switches in, the span that it begins or ends, or the latency
 * that it is a sample of. A program's message is about the cycle that led up to it, and any other event about the last
 * wait of its own task.
 */
struct explanation explanation_of_event(const struct inquiry *inquiry, const struct position *position);

/* Finds the task's timerlat or osnoise sample that has this time, to the microsecond. */
bool find_sample_of_task(struct trace *trace, const struct source *source, int32_t task, int64_t time,
			 struct noise_sample *sample);

/* This explains the time between two events, for the task that the one at @subject is about. */
struct explanation explanation_between(const struct inquiry *inquiry, const struct position *subject,
				       const struct position *other);

/* This is the second step. Call it once. */
void explanation_find_path(struct explanation *explanation, struct piece_visitor visitor);
/* After both steps: has the history come so far that no later event could change this answer? */
bool explanation_is_settled(const struct explanation *explanation);
void explanation_free(struct explanation *explanation);
