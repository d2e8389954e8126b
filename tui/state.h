/* All that the parts of the browser share. Only the main thread touches it. */
#pragma once

#include "model/stats/event_counts.h"
#include "tui/events/columns.h"
#include "tui/events/durations.h"
#include "tui/events/graph_rows.h"
#include "tui/events/jump.h"
#include "tui/events/marks.h"
#include "tui/events/search.h"
#include "tui/filtering.h"
#include "tui/history_task.h"
#include "tui/screen.h"
#include "tui/status.h"
#include "tui/widgets/prompt.h"
#include "tui/widgets/strip.h"

struct browser {
	struct trace *trace;
	struct formatter *formatter;
	struct event_counts *event_counts; /* of the whole recording */
	const char *opening; /* if set, the trace is only the beginning of a recording, and this says how far that is */
	bool knows_index;    /* it has seen the index become whole */

	struct filtering filtering;
	struct viewport viewport;
	struct jump jump;
	struct graph_rows graph;
	struct search search;
	struct marks marks;
	struct history_task history_task;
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
