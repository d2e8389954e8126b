/* All that the parts of the browser share. Only the main thread touches it. */
#pragma once

#include "model/census.h"
#include "tui/chronicling.h"
#include "tui/columns.h"
#include "tui/durations.h"
#include "tui/filtering.h"
#include "tui/graph_rows.h"
#include "tui/jump.h"
#include "tui/marks.h"
#include "tui/prompt.h"
#include "tui/screen.h"
#include "tui/search.h"
#include "tui/status.h"
#include "tui/strip.h"

struct browser {
	struct trace *trace;
	struct scribe *scribe;
	struct census *census; /* of the whole recording */
	const char *opening; /* if set, the trace is only the beginning of a recording, and this says how far that is */
	bool knows_index;    /* it has seen the index become whole */

	struct filtering filtering;
	struct viewport viewport;
	struct jump jump;
	struct graph_rows graph;
	struct search search;
	struct marks marks;
	struct chronicling chronicling;
	struct durations durations;
	struct saving *saving; /* NULL if nothing is being copied or written */

	struct screen screen;
	struct columns columns;
	struct strip strip;
	struct status_row status;
	struct prompt prompt;

	enum action wants_letter; /* the action that the next key completes, or ACT_NONE */
	bool is_fill_stopped, is_quitting;
};

/* Show a message until the next key. */
void notify(struct browser *browser, enum role role, const char *format, ...) PRINTF_LIKE(3);
