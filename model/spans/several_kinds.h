/* Finds several kinds of the state's spans in one pass, where by_state.h would take a pass for each. */
#pragma once

#include "model/spans/span_kinds.h"
#include "model/state/state_history.h"

struct wanted_spans {
	const struct span_kind *kind;
	struct span_sink sink; /* it may have no keys, and is told neither of reused ids nor of spans that stay open */
};

/* Waits get no label. The history's coverage tells which spans are sound. Returns false if it was stopped. */
bool find_spans_of_kinds(const struct state_history *history, const struct source *source,
			 const struct wanted_spans *wanted, size_t count, const struct progress *progress);
