#include "tui/analysis.h"

#include <stdio.h>

#include "model/times.h"
#include "tui/state.h"

static void *run(void *context, const struct progress *progress)
{
	struct analysis *analysis = context;

	return analysis->run(analysis->context, &analysis->excerpt, progress, &analysis->fault);
}

/* By the anchor, as a filter moves the cursor but should not move the range. */
static struct excerpt excerpt_shown(const struct browser *browser)
{
	struct excerpt excerpt = excerpt_whole(browser->trace, filter_stack_top(browser->filtering.stack));

	if (browser->marks.active)
		marks_range(&browser->marks, &browser->viewport.anchor, &excerpt.from, &excerpt.to);
	return excerpt;
}

static void describe_subject(const struct browser *browser, const struct excerpt *excerpt, struct text *out)
{
	const struct position *ends[] = { &excerpt->from, &excerpt->to };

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
	errand_stop(&analysis->errand);
	if (analysis->errand.result)
		analysis->discard(analysis->context, analysis->errand.result);
	analysis->result = analysis->errand.result = NULL;
	analysis->fault.is_set = false;
	analysis->subject.len = 0;
}

void analysis_let_go(struct analysis *analysis)
{
	if (analysis->errand.is_under_way)
		analysis_forget(analysis);
}

void analysis_free(struct analysis *analysis)
{
	analysis_forget(analysis);
	text_free(&analysis->subject);
}

enum pace analysis_refresh(struct analysis *analysis, bool *is_new)
{
	struct excerpt excerpt = excerpt_shown(analysis->browser);
	SCOPED(text) subject = { 0 };

	*is_new = false;
	if (!analysis->browser->knows_index)
		return PACE_WAITING;
	describe_subject(analysis->browser, &excerpt, &subject);
	if (!span_equal(text_span(&subject), text_span(&analysis->subject))) {
		analysis_forget(analysis);
		text_add(&analysis->subject, text_span(&subject));
		analysis->excerpt = excerpt;
		analysis->errand = (struct errand){ run, analysis };
		errand_start(&analysis->errand);
	}
	if (!errand_poll(&analysis->errand)) {
		snprintf(analysis->excuse.text, sizeof(analysis->excuse.text), "Counting: %d%%",
			 analysis->errand.percent);
		return PACE_WAITING;
	}
	*is_new = analysis->result != analysis->errand.result;
	analysis->result = analysis->errand.result;
	return PACE_DONE;
}

const char *analysis_excuse(const struct analysis *analysis)
{
	if (!analysis->browser->knows_index)
		return "Waiting for the index.";
	return !analysis->errand.is_under_way && analysis->fault.is_set ? analysis->fault.text : analysis->excuse.text;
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
	const struct excerpt *excerpt = &analysis->excerpt;
	bool is_in_ticks = trace_is_in_ticks(browser->trace);
	SCOPED(text) ranged = { 0 };

	if (browser->marks.active) {
		text_printf(&ranged, "(%s) && TIME >= %s && TIME <= %s", filter,
			    time_text(MAX(excerpt->from.time, columns_first_time(browser)), is_in_ticks).text,
			    time_text(excerpt->to.time, is_in_ticks).text);
		filter = text_terminated(&ranged);
	}
	marks_show_filtered(browser, (struct choice){ filter });
	/* The filter holds the range now, and the cursor is about to leave its end. */
	browser->marks.active = '\0';
	viewport_place(&browser->viewport, position ? position : &POSITION_START);
}
