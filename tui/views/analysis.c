#include "tui/views/analysis.h"

#include <stdio.h>

#include "model/times.h"
#include "tui/state.h"

static void *run(void *context, const struct progress *progress)
{
	struct analysis *analysis = context;

	return analysis->run(analysis->context, &analysis->event_range, progress, &analysis->fault);
}

/* By the anchor, as a filter moves the cursor but should not move the range. */
static struct event_range event_range_shown(const struct browser *browser)
{
	struct event_range event_range = event_range_whole(browser->trace, filter_stack_top(browser->filtering.stack));

	if (browser->marks.active)
		marks_range(&browser->marks, &browser->viewport.anchor, &event_range.from, &event_range.to);
	return event_range;
}

static void describe_subject(const struct browser *browser, const struct event_range *event_range, struct text *out)
{
	const struct position *ends[] = { &event_range->from, &event_range->to };

	text_char(out, (char)browser->trace->recording->catalog.shows_side_band);
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		text_printf(out, "%u,%u,%u\n", ends[i]->stream, ends[i]->block, ends[i]->row);
	vec_each(layer, browser->filtering.stack->layers) {
		if (!layer->is_off)
			layer_describe(layer, out);
		text_char(out, '\n');
	}
}

void analysis_forget(struct analysis *analysis)
{
	void *result = background_task_reset(&analysis->background_task);

	if (result)
		analysis->discard(analysis->context, result);
	analysis->result = NULL;
	analysis->fault.is_set = false;
	analysis->subject.len = 0;
}

void analysis_let_go(struct analysis *analysis)
{
	if (analysis->background_task.stage == TASK_UNDER_WAY)
		analysis_forget(analysis);
}

void analysis_free(struct analysis *analysis)
{
	analysis_forget(analysis);
	text_free(&analysis->subject);
}

enum pace analysis_refresh(struct analysis *analysis, bool *is_new)
{
	struct event_range event_range = event_range_shown(analysis->browser);
	SCOPED(text) subject = { 0 };

	*is_new = false;
	if (!analysis->browser->knows_index)
		return PACE_WAITING;
	describe_subject(analysis->browser, &event_range, &subject);
	if (!slice_equal(text_slice(&subject), text_slice(&analysis->subject))) {
		analysis_forget(analysis);
		text_add(&analysis->subject, text_slice(&subject));
		analysis->event_range = event_range;
		analysis->background_task = (struct background_task){ .run = run, .context = analysis };
	}
	if (!background_task_poll(&analysis->background_task)) {
		snprintf(analysis->status_text.text, sizeof(analysis->status_text.text), "Counting: %d%%",
			 analysis->background_task.percent);
		return PACE_WAITING;
	}
	*is_new = analysis->result != analysis->background_task.result;
	analysis->result = analysis->background_task.result;
	return PACE_DONE;
}

const char *analysis_status_text(const struct analysis *analysis)
{
	if (!analysis->browser->knows_index)
		return "Waiting for the index.";
	return analysis->background_task.stage == TASK_ENDED && analysis->fault.is_set ? analysis->fault.text
										       : analysis->status_text.text;
}

void analysis_describe_range(const struct analysis *analysis, struct line *out)
{
	struct browser *browser = analysis->browser;

	if (browser->marks.active)
		line_printf(out, ROLE_ACCENT, "  from mark %c to the cursor", browser->marks.active);
}

void analysis_show_events(struct analysis *analysis, const char *filter, const struct position *position)
{
	struct browser *browser = analysis->browser;
	const struct event_range *event_range = &analysis->event_range;
	bool is_in_ticks = trace_is_in_ticks(browser->trace);
	SCOPED(text) ranged = { 0 };

	if (browser->marks.active) {
		text_printf(&ranged, "(%s) && TIME >= %s && TIME <= %s", filter,
			    time_text(MAX(event_range->from.time, columns_first_time(browser)), is_in_ticks).text,
			    time_text(event_range->to.time, is_in_ticks).text);
		filter = text_terminated(&ranged);
	}
	marks_show_filtered(browser, (struct choice){ .text = filter });
	/* The filter holds the range now, and the cursor is about to leave its end. */
	browser->marks.active = '\0';
	viewport_place(&browser->viewport, position ? position : &POSITION_START);
}
