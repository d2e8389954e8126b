/*
 * Splits a sample of the timerlat or osnoise tracer into the parts that rtla names, from the tracer's own events. It
 * needs no scheduler events and no state. A part is made only from an event; what no event explains is left as one
 * unexplained part.
 */
#pragma once

#include "base/threads/progress.h"
#include "model/trace.h"
#include "model/why/cause.h"

enum noise_sample_kind {
	NOISE_TIMERLAT_IRQ, /* only where its thread's sample does not follow */
	NOISE_TIMERLAT_THREAD,
	NOISE_TIMERLAT_USER, /* taken when a user's thread comes back to wait for the next period */
	NOISE_OSNOISE_SAMPLE,
	NOISE_OSNOISE_PERIOD, /* the tracer's summary, whose latency is all the noise of one period */
};

enum noise_part_kind {
	/* Only timerlat has these. */
	NOISE_IRQ_DELAY,   /* from when the timer was due until its interrupt's handler began */
	NOISE_IRQ_LATENCY, /* the same until the IRQ's sample, where the handler's beginning is not known */
	NOISE_TIMER_IRQ,
	NOISE_BLOCKING_THREAD, /* the task that the timer interrupted, until it left the CPU */
	NOISE_USER_SPACE,
	/* These are interference. */
	NOISE_NMI,
	NOISE_IRQ,
	NOISE_SOFTIRQ,
	NOISE_THREAD,
	/* These have no event of their own. */
	NOISE_HARDWARE, /* osnoise counted no interference at all */
	NOISE_UNEXPLAINED,
};

/* Each is a bit, and a reason why more is unexplained than need be. */
enum noise_lack {
	NOISE_LACKS_IRQ_SAMPLE = 1 << 0,
	NOISE_LACKS_THREAD_SAMPLE = 1 << 1,
	NOISE_LACKS_IRQ_NOISE = 1 << 2,
	NOISE_LACKS_THREAD_NOISE = 1 << 3,
	NOISE_LACKS_INTERFERENCE = 1 << 4, /* osnoise counted more than there are events for */
	NOISE_LACKS_THRESHOLDS = 1 << 5,   /* a period's sample_threshold events do not add up to its noise */
	NOISE_LACKS_LOST_EVENTS = 1 << 6,
	NOISE_LACKS_CLOCK = 1 << 7,	/* the recording's times are not nanoseconds, so begin and end are the same */
	NOISE_LACKS_AGREEMENT = 1 << 8, /* the events add up to more than the latency, so none is believed */
	NOISE_LACKS_FIRST_PERIOD = 1 << 9, /* timerlat measures interference only from its second period on */
};

enum { NOISE_NAME_SIZE = 48 };

/* All the events of one task, or of one interrupt, are one part. */
struct noise_part {
	enum noise_part_kind kind;
	enum cause cause;
	int64_t time;	/* without whatever interrupted it */
	uint64_t count; /* of its events */
	/* For the IRQ's delay or latency, this is the task that was interrupted. It need not be to blame. */
	int32_t task;		    /* TASK_UNKNOWN if there is none */
	char name[NOISE_NAME_SIZE]; /* of the thread, interrupt or softirq; may be empty, and is not escaped */
	bool is_leaving_idle;
	struct position evidence; /* its longest event, or else the sample */
};

/* Returns the task that is to blame for the part, or 0. */
static inline int32_t noise_part_culprit(const struct noise_part *part)
{
	return cause_has_holder(part->cause) && part->task > 0 ? part->task : 0;
}

struct noise_sample {
	struct trace *trace;
	enum noise_sample_kind kind;
	const struct source *source;
	uint16_t cpu;
	int32_t task; /* the tracer's thread; TASK_UNKNOWN for NOISE_TIMERLAT_IRQ */
	struct position position;
	int64_t latency;	      /* always in nanoseconds */
	int64_t begin, end;	      /* on the recording's clock; a period's are further apart than its latency */
	unsigned lacks;		      /* noise_lack bits */
	VEC(struct noise_part) parts; /* the longest first; their times add up to the latency */
	/* The longest interrupt in the IRQ's delay. Its time is within that part's, and is 0 if there was none. */
	struct noise_part earlier_irq;
};

/*
 * Returns false unless the row at @position is a sample. An IRQ's sample gives that of its thread, if that follows. It
 * reads only that CPU's rows in and just round the sample. The recording must have been scanned.
 */
bool noise_sample_at(struct trace *trace, const struct position *position, struct noise_sample *sample);
void noise_sample_free(struct noise_sample *sample);

/* The sample is valid only during the call. */
typedef void noise_sample_visitor(void *context, const struct noise_sample *sample);

/*
 * Visits, in order, each timerlat thread's sample and each sample_threshold event whose row is from @from to @to, both
 * included. A sample that several buffers hold is visited once. It waits for the index, and decodes nothing if there
 * are no samples. Returns false if @progress stopped it.
 */
bool noise_samples_visit(struct trace *trace, int64_t from, int64_t to, int64_t least_latency,
			 noise_sample_visitor *visit, void *context, const struct progress *progress);
