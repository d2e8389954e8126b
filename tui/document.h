/*
 * The open trace as the whole browser shares it: what has been worked out about it in the background, and the notice in
 * the status row. It knows no other part of the browser. Like them all, it is for the main thread only.
 */
#pragma once

#include "base/text/number.h"
#include "model/state/history_maker.h"
#include "model/state/snapshot.h"
#include "model/stats/event_counts.h"
#include "tui/renewal.h"
#include "tui/term/line.h"

struct document {
	struct trace *trace;
	struct formatter *formatter;

	bool knows_index;			 /* the loop has seen the index become whole */
	uint64_t rows_version, history_version;	 /* as in renewal.h; the rows have none until the index is whole */
	const struct event_counts *event_counts; /* of the whole recording; NULL until they are ready */
	struct line notice;

	/* Only document.c uses these. */
	struct renewal counting, learning, making_history;
	struct history_maker maker;
	_Atomic(int64_t) wanted_time; /* a view waits for a history that goes beyond this */
	const struct state_history *history;
	struct replay latest_snapshot;
	struct short_text status_text;
	int64_t first_time;
	bool knows_first_time;
};

void document_start(struct document *document, struct trace *trace);
void document_free(struct document *document);

/* Shows a message until the next key. */
void notify(struct document *document, enum role role, const char *format, ...) PRINTF_LIKE(3);
void notify_wrapped(struct document *document, int direction);

/* Call it when the index becomes whole, and again whenever the trace has grown. */
void document_take_in_rows(struct document *document);

/* These go before and after a declaration; see model/live/live.h. */
void document_drop_types(struct document *document);
void document_take_types(struct document *document);

/* Makes the state history, along with the index, and takes in each longer part of it. */
enum pace document_make_history(struct document *document);

/* Begins counting the events once the trace is indexed, and sets @event_counts when that is done. */
enum pace document_count_events(struct document *document);

/* Learns the fields of markers and messages once the trace is indexed, so that a filter can name them. */
enum pace document_learn_messages(struct document *document);

/* Until they are final, @event_counts are replaced from time to time. */
static inline bool document_has_final_counts(const struct document *document)
{
	return renewal_pace(&document->counting, FINAL_VERSION) == PACE_DONE;
}

/* Call it before changing which rows are shown without any filter. They are then counted again. */
void document_forget_counts(struct document *document);

/* Returns the time of the first event, which may still change until the scan has ended. */
int64_t document_first_time(struct document *document);

/*
 * Returns the history so far, which lasts until the next turn of the loop unless it is shared; or NULL if there is none
 * yet. The second returns it only if it can tell the state at @time. For NULL, a view shows document_history_status().
 */
const struct state_history *document_history(const struct document *document);
const struct state_history *document_history_at(struct document *document, int64_t time);

/* A part of a file's history is a copy, so it is made only for a view that asks. Call this to get the next one. */
void document_want_more_history(struct document *document);
const char *document_history_status(struct document *document);

/* Returns the state just after @row, which is valid until the next call. The state history must be ready. */
struct snapshot document_snapshot(struct document *document, const struct position *row, const struct source *source,
				  bool sorts);
