/*
 * What a view works out, in the background, from the events that the filters and the marked range leave. The result
 * is kept for as long as they come back to what they were, so that going to its events and back costs nothing.
 */
#pragma once

#include "base/text/number.h"
#include "base/threads/background_task.h"
#include "model/pass/event_range.h"
#include "tui/views/view.h"

/* Set the first four members; the rest starts as zeros. */
struct analysis {
	struct view *view;
	/*
	 * On the background task's thread. NULL if it was stopped, or failed with @err. The result must not use the
	 * selection.
	 */
	void *(*run)(void *context, const struct event_range *event_range, const struct progress *progress,
		     struct error *err);
	void (*discard)(void *context, void *result);
	void *context;

	void *result; /* NULL until it is ready */
	struct error fault;

	/* The analysis's own. */
	struct background_task background_task;
	struct event_range event_range;
	struct text subject; /* of the result or the background task; empty if there is neither */
	struct short_text status_text;
};

/* For a view's refresh. @is_new is set when the result has just arrived. */
enum pace analysis_refresh(struct analysis *analysis, bool *is_new);

/* For a view's let_go. */
void analysis_let_go(struct analysis *analysis);

/* Drop the result, before changing what is asked. */
void analysis_forget(struct analysis *analysis);
void analysis_free(struct analysis *analysis);

/* Why there is no result. */
const char *analysis_status_text(const struct analysis *analysis);

/* For a caption: the marked range, if there is one. */
void analysis_describe_range(const struct analysis *analysis, struct line *out);

/* Show the events that match @filter, from @position, or else the first. */
void analysis_show_events(struct analysis *analysis, const char *filter, const struct position *position);
