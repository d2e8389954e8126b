/* Finds the spans from when a sleeper's timer was due until it ran, which is what cyclictest measures. */
#pragma once

#include "model/spans/span.h"
#include "model/state/state_history.h"

/* No event marks a span's beginning, so that is NOT_IN_RECORDING. Returns false if it was stopped. */
bool find_timer_spans(const struct state_history *history, const struct span_sink *sink,
		      const struct progress *progress);
