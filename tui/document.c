#include "tui/document.h"

#include <stdio.h>

#include "model/messages.h"
#include "model/order/merge.h"
#include "model/state/saved_history.h"

static void *count_events(void *trace, const struct progress *progress)
{
	return event_counts_gather(trace, NULL, progress);
}

static void discard_counts(void *trace, void *counts)
{
	(void)trace;
	event_counts_free(counts);
}

static void *learn_messages(void *trace, const struct progress *progress)
{
	return messages_learn(trace, progress) ? trace : NULL;
}

/* What has been learnt is kept by the trace. */
static void discard_nothing(void *trace, void *result)
{
	(void)trace;
	(void)result;
}

/* Each round is as long as all before it, up to a size that keeps the views moving. */
static void *make_history(void *context, const struct progress *progress)
{
	enum { LEAST_ROWS = 1 << 19, MOST_ROWS = 1 << 25 };
	struct document *document = context;
	struct history_maker *maker = &document->maker;
	bool is_first = !history_maker_rows(maker), grows = trace_grows(maker->trace);
	struct state_history *history = is_first ? state_history_load(maker->trace) : NULL;

	while (!history &&
	       history_maker_advance(
		       maker, grows ? UINT64_MAX : CLAMP(history_maker_rows(maker), LEAST_ROWS, MOST_ROWS), progress)) {
		if (is_first || grows || history_maker_until(maker) >= document->wanted_time) {
			document->wanted_time = INT64_MAX;
			history = history_maker_take(maker);
		}
	}
	if (history && state_history_is_whole(history))
		history_maker_free(maker);
	return history;
}

static void discard_history(void *document, void *history)
{
	(void)document;
	state_history_free(history);
}

static struct formatter *borrow_own_formatter(struct trace *trace)
{
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	formatter->printer.cannot_wait = true;
	return formatter;
}

void document_start(struct document *document, struct trace *trace)
{
	*document = (struct document){
		.trace = trace,
		.formatter = borrow_own_formatter(trace),
		.counting = { .task = { .run = count_events, .context = trace, .is_background = true },
			      .discard = discard_counts },
		.learning = { .task = { .run = learn_messages, .context = trace, .is_background = true },
			      .discard = discard_nothing },
		.making_history = { .task = { .run = make_history, .context = document, .is_background = true },
				    .discard = discard_history },
		.wanted_time = INT64_MAX,
		.maker = { .trace = trace, .options = { .period = WHOLE_PERIOD, .wants_bins = true } },
	};
}

static void use_history(struct document *document, const struct state_history *history)
{
	replay_free(&document->latest_snapshot);
	state_history_free(document->history);
	document->history = state_history_share(history);
}

static void forget_history(struct document *document)
{
	use_history(document, NULL);
	renewal_forget(&document->making_history);
	history_maker_free(&document->maker);
}

void document_free(struct document *document)
{
	background_task_interrupt(&document->making_history.task);
	document_forget_counts(document);
	renewal_forget(&document->learning);
	forget_history(document);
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

void document_drop_types(struct document *document)
{
	forget_history(document);
	renewal_stop(&document->counting);
	renewal_forget(&document->learning);
	formatter_return(document->formatter);
}

void document_take_types(struct document *document)
{
	document->formatter = borrow_own_formatter(document->trace);
}

void document_take_in_rows(struct document *document)
{
	/* A formatter forgets the names that may have changed when it is borrowed. */
	formatter_return(document->formatter);
	document_take_types(document);
	document->knows_first_time = false;
	document->knows_index = true;
	document->rows_version = trace_grows(document->trace) ? document->rows_version + 1 : FINAL_VERSION;
}

enum pace document_make_history(struct document *document)
{
	struct renewal *making = &document->making_history;
	bool grows = trace_grows(document->trace);

	if (document->history_version == FINAL_VERSION)
		return PACE_DONE;
	making->is_restless = !grows;
	if (renewal_poll(making)) {
		use_history(document, making->result);
		document->history_version =
			state_history_is_whole(document->history) ? FINAL_VERSION : document->history_version + 1;
		if (document->history_version == FINAL_VERSION)
			return PACE_DONE;
	}
	/* A file always has more for the next round. */
	uint64_t wanted = grows ? document->rows_version : making->version + 1;

	if ((!grows || trace_known_until(document->trace) != INT64_MIN) && renewal_is_due(making, wanted))
		renewal_begin(making, wanted);
	if (grows && !renewal_is_under_way(making) && !making->result)
		return PACE_DONE;
	return grows ? renewal_pace(making, wanted) : PACE_WAITING;
}

enum pace document_count_events(struct document *document)
{
	renewal_keep_up(&document->counting, document->rows_version);
	document->event_counts = document->counting.result;
	return renewal_pace(&document->counting, document->rows_version);
}

enum pace document_learn_messages(struct document *document)
{
	renewal_keep_up(&document->learning, document->rows_version);
	return renewal_pace(&document->learning, document->rows_version);
}

void document_forget_counts(struct document *document)
{
	renewal_forget(&document->counting);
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

const struct state_history *document_history(const struct document *document)
{
	return document->history;
}

const struct state_history *document_history_at(struct document *document, int64_t time)
{
	if (document->history && time <= document->history->settled_until)
		return document->history;
	if (time < document->wanted_time)
		document->wanted_time = time;
	return NULL;
}

void document_want_more_history(struct document *document)
{
	document->wanted_time = INT64_MIN;
}

const char *document_history_status(struct document *document)
{
	snprintf(document->status_text.text, sizeof(document->status_text.text), "Following tasks: %d%%",
		 document->making_history.task.percent);
	return document->status_text.text;
}

struct snapshot document_snapshot(struct document *document, const struct position *row, const struct source *source,
				  bool sorts)
{
	const struct state_history *history = document_history(document);
	struct position after = position_after(*row);

	state_history_seek(history, &document->latest_snapshot, &after);
	return snapshot_take(history, &document->latest_snapshot, source, sorts);
}
