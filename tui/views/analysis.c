#include "tui/views/analysis.h"

#include <stdio.h>

#include "model/times.h"
#include "tui/views/host.h"

static void *run(void *context, const struct progress *progress)
{
	struct analysis *analysis = context;

	struct event_range range = analysis->range;

	/* The rows of a trace that grows must stay the same from one pass to the next. */
	if (trace_grows(range.trace))
		range.to = position_min(range.to, position_after_time(analysis->next_until));
	return analysis->run(analysis->context, &range, progress, &analysis->next_fault);
}

static void discard(void *context, void *result)
{
	struct analysis *analysis = context;

	analysis->discard(analysis->context, result);
}

/*
 * Writes the filters and the range as a text. Equal texts mean equal events, even after filters have gone and come
 * back.
 */
static void describe_subject(const struct view *view, const struct event_range *range, struct text *out)
{
	const struct position *ends[] = { &range->from, &range->to };

	text_char(out, (char)view->document->trace->recording->catalog.shows_side_band);
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		text_printf(out, "%u,%u,%u\n", ends[i]->stream, ends[i]->block, ends[i]->row);
	vec_each(layer, host_filtering(view)->stack->layers) {
		if (!layer->is_off)
			layer_describe(layer, out);
		text_char(out, '\n');
	}
}

void analysis_forget(struct analysis *analysis)
{
	renewal_forget(&analysis->renewal);
	state_history_free(analysis->history);
	analysis->history = NULL;
	analysis->result = NULL;
	analysis->fault.is_set = false;
	analysis->subject.len = 0;
	analysis->view->known_until = INT64_MAX;
}

void analysis_stop(struct analysis *analysis)
{
	renewal_stop(&analysis->renewal);
}

void analysis_drop_selection(struct analysis *analysis)
{
	if (!analysis->result)
		analysis_forget(analysis);
	analysis_stop(analysis);
}

void analysis_free(struct analysis *analysis)
{
	analysis_forget(analysis);
	text_free(&analysis->subject);
}

/* Returns the version of what the analysis would be made of now. */
static uint64_t version_of_input(const struct analysis *analysis, const struct event_range *range)
{
	const struct document *document = analysis->view->document;

	if (trace_known_until(document->trace) == INT64_MIN && trace_grows(document->trace))
		return 0;
	if (!document->knows_index && (!analysis->works_on_part || range->selection)) {
		indexer_hurry(&document->trace->indexer);
		return 0;
	}
	/* A result of a part would soon be dropped, as more types come. */
	if (trace_is_in_parts(document->trace) && !analysis->works_on_part)
		return 0;
	if (analysis->uses_history && !document_history(document))
		return 0;
	return analysis->uses_history || !document->knows_index ? document->history_version : document->rows_version;
}

static void begin(struct analysis *analysis, const struct event_range *range, uint64_t version)
{
	const struct document *document = analysis->view->document;

	state_history_free(analysis->history);
	analysis->history = analysis->uses_history ? state_history_share(document_history(document)) : NULL;
	analysis->next_until =
		analysis->history ? analysis->history->event_map->until : trace_known_until(document->trace);
	analysis->next_fault.is_set = false;
	analysis->range = *range;
	renewal_begin(&analysis->renewal, version);
}

enum pace analysis_refresh(struct analysis *analysis, bool is_reading, bool *is_new)
{
	struct renewal *renewal = &analysis->renewal;
	struct event_range range = host_range(analysis->view);
	uint64_t version = version_of_input(analysis, &range);
	SCOPED(text) subject = { 0 };

	if (analysis->ignores_marked_range)
		range = event_range_whole(range.trace, range.selection);
	if (analysis->works_on_part)
		document_want_more_history(analysis->view->document);
	describe_subject(analysis->view, &range, &subject);
	if (!slice_equal(text_slice(&subject), text_slice(&analysis->subject))) {
		analysis_forget(analysis);
		text_add(&analysis->subject, text_slice(&subject));
		*renewal = (struct renewal){ .task = { .run = run, .context = analysis }, .discard = discard };
	}
	*is_new = false;
	if (is_reading && analysis->result && version != FINAL_VERSION) {
		renewal_stop(renewal);
		return PACE_DONE;
	}
	if (renewal_poll(renewal)) {
		analysis->is_renewed = analysis->result;
		analysis->result = renewal->result;
		*is_new = analysis->result;
		analysis->fault = analysis->next_fault;
		analysis->view->known_until = analysis->next_until;
	}
	if (renewal_is_due(renewal, version))
		begin(analysis, &range, version);
	snprintf(analysis->status_text.text, sizeof(analysis->status_text.text), "Counting: %d%%",
		 renewal->task.percent);
	return renewal_pace(renewal, version);
}

const char *analysis_status_text(const struct analysis *analysis)
{
	if (analysis->fault.is_set)
		return analysis->fault.text;
	if (analysis->renewal.version)
		return analysis->status_text.text;
	return analysis->uses_history ? document_history_status(analysis->view->document) : "Waiting for the index.";
}

void analysis_describe_range(const struct analysis *analysis, struct line *out)
{
	struct view *view = analysis->view;

	if (host_marks(view)->active)
		line_printf(out, ROLE_ACCENT, "  from mark %c to the cursor", host_marks(view)->active);
}

void analysis_show_events(struct analysis *analysis, const char *filter, const struct position *position)
{
	struct view *view = analysis->view;
	const struct event_range *range = &analysis->range;
	bool is_in_ticks = trace_is_in_ticks(view->document->trace);
	SCOPED(text) ranged = { 0 };

	if (host_marks(view)->active) {
		text_printf(&ranged, "(%s) && TIME >= %s && TIME <= %s", filter,
			    time_text(MAX(range->from.time, document_first_time(view->document)), is_in_ticks).text,
			    time_text(range->to.time, is_in_ticks).text);
		filter = text_terminated(&ranged);
	}
	host_show_range(view, filter, position ? position : &POSITION_START);
}
