/*
 * An analysis is what a view works out, in the background, from the events that the filters and the marked range leave.
 * Its result is dropped only when the view is next seen with other filters or another range. So it costs nothing to go
 * to the events and back.
 */
#pragma once

#include "base/text/number.h"

#include "model/pass/event_range.h"
#include "tui/views/view.h"

/* Set the members up to the first gap; the rest starts as zeros. */
struct analysis {
	struct view *view;
	/*
	 * This runs on the background task's thread. It returns NULL if it was stopped, or failed with @err. The result
	 * must not point to the selection, which it may outlast.
	 */
	void *(*run)(void *context, const struct event_range *range, const struct progress *progress,
		     struct error *err);
	void (*discard)(void *context, void *result);
	void *context;
	bool uses_history; /* @run reads @history */
	bool ignores_marked_range;
	bool works_on_part; /* @run does not wait for the index, unless there is a filter */

	void *result;	 /* NULL until it is ready */
	bool is_renewed; /* it has replaced one of fewer events */
	struct error fault;

	/* Only analysis.c changes these. */
	struct renewal renewal;
	const struct state_history *history;
	struct error next_fault;
	int64_t next_until;
	struct event_range range;
	struct text subject; /* what the result or the task is for; empty if neither */
	struct short_text status_text;
};

/*
 * Call it from a view's refresh. It sets @is_new when a result has just arrived. While the user @is_reading a row, the
 * result is replaced only by the final one.
 */
enum pace analysis_refresh(struct analysis *analysis, bool is_reading, bool *is_new);

/* Call it from a view's drop_selection. It stops the work under way, and keeps a result that is ready. */
void analysis_drop_selection(struct analysis *analysis);

/*
 * Stops the work, for a declaration. The result is shown until a new one is ready, so it must need no types for that.
 */
void analysis_stop(struct analysis *analysis);

/* Stops the work and drops the result. Call it before changing anything that @run reads. */
void analysis_forget(struct analysis *analysis);
void analysis_free(struct analysis *analysis);

/* Returns a sentence on why there is no result. */
const char *analysis_status_text(const struct analysis *analysis);

/* Writes the marked range for a caption, if there is one. */
void analysis_describe_range(const struct analysis *analysis, struct line *out);

/* Shows the events that match @filter, with the cursor at @position, or on the first if that is NULL. */
void analysis_show_events(struct analysis *analysis, const char *filter, const struct position *position);
