#include "tui/views/analysis.h"

#include <stdio.h>

#include "model/times.h"
#include "tui/views/host.h"

static void *run(void *context, const struct progress *progress)
{
	struct analysis *analysis = context;

	return analysis->run(analysis->context, &analysis->range, progress, &analysis->fault);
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
	void *result = background_task_reset(&analysis->task);

	if (result)
		analysis->discard(analysis->context, result);
	analysis->result = NULL;
	analysis->fault.is_set = false;
	analysis->subject.len = 0;
}

void analysis_drop_selection(struct analysis *analysis)
{
	if (analysis->task.stage == TASK_UNDER_WAY)
		analysis_forget(analysis);
}

void analysis_free(struct analysis *analysis)
{
	analysis_forget(analysis);
	text_free(&analysis->subject);
}

enum pace analysis_refresh(struct analysis *analysis, bool *is_new)
{
	struct event_range range = host_range(analysis->view);
	SCOPED(text) subject = { 0 };

	*is_new = false;
	if (!analysis->view->document->knows_index)
		return PACE_WAITING;
	describe_subject(analysis->view, &range, &subject);
	if (!slice_equal(text_slice(&subject), text_slice(&analysis->subject))) {
		analysis_forget(analysis);
		text_add(&analysis->subject, text_slice(&subject));
		analysis->range = range;
		analysis->task = (struct background_task){ .run = run, .context = analysis };
	}
	if (!background_task_poll(&analysis->task)) {
		snprintf(analysis->status_text.text, sizeof(analysis->status_text.text), "Counting: %d%%",
			 analysis->task.percent);
		return PACE_WAITING;
	}
	*is_new = analysis->result != analysis->task.result;
	analysis->result = analysis->task.result;
	return PACE_DONE;
}

const char *analysis_status_text(const struct analysis *analysis)
{
	if (!analysis->view->document->knows_index)
		return "Waiting for the index.";
	return analysis->task.stage == TASK_ENDED && analysis->fault.is_set ? analysis->fault.text
									    : analysis->status_text.text;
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
