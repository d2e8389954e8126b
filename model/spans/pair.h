/* A span is a beginning that has been paired with its end. It is a `pair` here, as a `span` is a run of bytes. */
#pragma once

#include "model/state/replay.h"
#include "model/times.h"

enum span_kind {
	SPAN_WAKEUP,
	SPAN_SYSCALL,
	SPAN_IRQ,
	SPAN_WORK,
	SPAN_BLOCK,
	SPAN_FUNCTION,
	SPAN_MARKER,
	SPAN_CUSTOM,
	SPAN_KIND_COUNT
};

enum { PART_UNKNOWN = -1 };

struct pair {
	struct position begin, end; /* the first may be BEFORE_THE_CUT */
	int64_t part;		    /* a system call's time off the CPU, or a function's own time */
	int64_t result;		    /* of a system call */
	int32_t task;
	uint32_t label;
	uint16_t cpu, source; /* of its end */
	uint8_t mode;	      /* of an interrupt */
};

static inline int64_t pair_duration(const struct pair *pair)
{
	return time_difference(pair->end.time, pair->begin.time);
}

enum doubt { DOUBT_CROSSES_GAP, DOUBT_NO_END, DOUBT_NO_BEGINNING, DOUBT_COUNT };

/* Where a pass puts what it finds. An event that found no partner is both the beginning and the end of its pair. */
struct pair_sink {
	/* It @needs_all_cpus unless it is known to have stayed on one, whose own losses would have ended it. */
	void (*take)(void *context, const struct pair *pair, bool needs_all_cpus);
	void (*set_apart)(void *context, const struct pair *pair, enum doubt doubt);
	void *context;
	struct gaps *gaps; /* gets those that the pass finds */
};
