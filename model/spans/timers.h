/* Finds the spans from when a sleeper's timer was due until it ran, which is what cyclictest measures. */
#pragma once

#include "model/schedule/schedule.h"
#include "model/spans/span.h"

/* No event marks a span's beginning, so that is NOT_IN_RECORDING. Returns false if it was stopped. */
bool find_timer_spans(const struct state_history *history, const struct span_sink *sink,
		      const struct progress *progress);

/* This is for a caller that visits the schedule anyway. It gives @sink the span that ends with @stretch, if any. */
void find_timer_span_of(struct schedule *schedule, const struct stretch *stretch, const struct span_sink *sink);
