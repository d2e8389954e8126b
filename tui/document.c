#include "tui/document.h"

#include <stdio.h>

#include "model/order/merge.h"
#include "model/state/saved_history.h"

static void *count_events(void *trace, const struct progress *progress)
{
	return event_counts_gather(trace, NULL, progress);
}

static void *make_history(void *trace, const struct progress *progress)
{
	return state_history_get(trace, progress);
}

void document_start(struct document *document, struct trace *trace)
{
	*document = (struct document){
		.trace = trace,
		.formatter = formatter_borrow(trace, PRINT_ONE_LINE),
		.counting = { .run = count_events, .context = trace, .is_background = true },
		.making_history = { .run = make_history, .context = trace, .is_background = true },
	};
}

void document_free(struct document *document)
{
	background_task_interrupt(&document->making_history);
	document_forget_counts(document);
	replay_free(&document->latest_snapshot);
	state_history_free(background_task_reset(&document->making_history));
	line_free(&document->notice);
	formatter_return(document->formatter);
}

void notify(struct document *document, enum role role, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	line_clear(&document->notice);
	line_add(&document->notice, role, text_slice(&text));
}

void notify_wrapped(struct document *document, int direction)
{
	notify(document, ROLE_ACCENT, "search wrapped to the %s", direction == FORWARD ? "start" : "end");
}

void document_take_in_index(struct document *document)
{
	document->knows_index = true;
	background_task_poll(&document->making_history);
}

enum pace document_count_events(struct document *document)
{
	if (!trace_is_indexed(document->trace) || !background_task_poll(&document->counting))
		return PACE_WAITING;
	document->event_counts = document->counting.result;
	return PACE_DONE;
}

void document_forget_counts(struct document *document)
{
	event_counts_free(background_task_reset(&document->counting));
	document->event_counts = NULL;
}

int64_t document_first_time(struct document *document)
{
	if (!document->knows_first_time) {
		document->knows_first_time = recording_is_scanned(document->trace->recording);
		document->first_time = trace_first_time(document->trace);
	}
	return document->first_time;
}

const struct state_history *document_history(struct document *document)
{
	if (document->knows_index)
		background_task_poll(&document->making_history);
	return document->making_history.result;
}

const char *document_history_status(struct document *document)
{
	snprintf(document->status_text.text, sizeof(document->status_text.text), "Following tasks: %d%%",
		 document->making_history.percent);
	return document->knows_index ? document->status_text.text : "Waiting for the index.";
}

struct snapshot document_snapshot(struct document *document, const struct position *row, const struct source *source,
				  bool sorts)
{
	const struct state_history *history = document_history(document);
	struct position after = position_after(*row);

	state_history_seek(history, &document->latest_snapshot, &after);
	return snapshot_take(history, &document->latest_snapshot, source, sorts);
}
