/* The stretches of time in which any CPU of a source has events missing. All zeros is an empty set. */
#pragma once

#include "model/trace.h"

struct stretch {
	uint16_t source;
	int64_t from, to;
};

struct gaps {
	VEC(struct stretch) stretches;
	bool has_news;
	int64_t earliest_news;
};

void gaps_free(struct gaps *gaps);

void gaps_add(struct gaps *gaps, uint16_t source, int64_t from, int64_t to);

/* From the last event of its CPU before the mark of a loss or of damage. */
void gaps_add_mark(struct gaps *gaps, struct trace *trace, const struct position *mark, uint16_t cpu);

/* Between adding and asking. Returns the earliest start of those added since the last time, or INT64_MAX. */
int64_t gaps_settle(struct gaps *gaps);

/* Is any gap partly between the two times? */
bool gaps_cross(const struct gaps *gaps, uint16_t source, int64_t from, int64_t to);
