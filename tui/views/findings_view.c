/* What is wrong in the events that the filters and the marked range leave: a sentence for each finding. */
#include "report/findings.h"
#include "tui/views/analysis.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"

enum { MOST_FINDINGS = 100 };

struct findings_view {
	struct property_view shown;
	struct analysis analysis;
	bool is_real_time_only;
	int width;
};

struct findings {
	const struct state_history *history;
	struct diagnosis diagnosis;
	struct property_list rows;
};

static void discard(void *context, void *result)
{
	struct findings *findings = result;

	(void)context;
	diagnosis_free(&findings->diagnosis);
	property_list_free(&findings->rows);
	state_history_free(findings->history);
	free(findings);
}

static void *diagnose(void *context, const struct event_range *range, const struct progress *progress,
		      struct error *err)
{
	const struct findings_view *self = context;
	struct diagnosis_query query = { .events = *range, .tasks = { .is_real_time_only = self->is_real_time_only } };
	struct findings *findings = NEW(struct findings);

	(void)err;
	findings->history = state_history_share(self->analysis.history);
	if ((range->selection && !selection_wait_counted(range->trace, range->selection, progress)) ||
	    !diagnosis_make(&findings->diagnosis, findings->history, &query, progress)) {
		discard(context, findings);
		return NULL;
	}
	findings_describe(&findings->diagnosis, MOST_FINDINGS, &findings->rows);
	diagnosis_drop_schedules(&findings->diagnosis);
	return findings;
}

static enum pace refresh(struct view *view)
{
	struct findings_view *self = (struct findings_view *)view;
	bool is_new;
	enum pace pace = analysis_refresh(&self->analysis, view->cursor, &is_new);
	const struct findings *findings = self->analysis.result;

	if (!findings)
		self->shown.lines.count = view->cursor = 0;
	else if (is_new || self->width != view->area.width)
		property_view_show(&self->shown, &findings->rows, true);
	self->width = view->area.width;
	return pace;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct findings_view *self = (const struct findings_view *)view;
	const struct findings *findings = self->analysis.result;
	size_t count = findings ? findings->diagnosis.findings.count : 0;

	line_string(out, ROLE_ACCENT, " Diagnose");
	if (findings)
		line_printf(out, ROLE_TEXT, " %s finding%s", grouped(count).text, plural(count));
	if (self->is_real_time_only)
		line_string(out, ROLE_ACCENT, "  only real-time tasks");
	analysis_describe_range(&self->analysis, out);
	line_string(out, ROLE_TEXT, " ");
}

static const char *why_empty(const struct view *view)
{
	const struct findings_view *self = (const struct findings_view *)view;

	return analysis_status_text(&self->analysis);
}

static void explain(struct findings_view *self)
{
	struct view *view = &self->shown.view;
	const struct property *row = property_view_current(&self->shown);
	const struct findings *findings = self->analysis.result;

	if (!row || row->link != LINK_FINDING) {
		notify(view->document, ROLE_TEXT,
		       findings ? "no finding is behind this row" : "the findings are not ready yet");
		return;
	}
	const struct delay_case *worst = &findings->diagnosis.findings.at[row->number].worst;

	if (worst->evidence.stream != NOT_IN_RECORDING)
		host_show_event(view, &worst->evidence);
	if (worst->kind == CASE_SAMPLE)
		host_explain(view, (struct question){ .asks = ASK_EVENT, .position = worst->evidence });
	else if (worst->task)
		host_explain(view,
			     (struct question){ .asks = ASK_RANGE,
						.position = worst->evidence,
						.source = view->document->trace->recording->sources.at[worst->source],
						.task = worst->task,
						.begin = worst->begin,
						.end = worst->end });
}

static void step_to_heading(struct property_view *shown, int direction)
{
	for (size_t line = shown->view.cursor + (size_t)direction; line < shown->lines.count;
	     line += (size_t)direction) {
		if (shown->properties->rows.at[shown->lines.at[line].row].tone == TONE_HEADING) {
			shown->view.cursor = shown->view.top = line;
			return;
		}
	}
}

static bool perform(struct view *view, enum action action)
{
	struct findings_view *self = (struct findings_view *)view;

	if (action == ACT_FINDING_WHY) {
		explain(self);
	} else if (action == ACT_NEXT_FINDING || action == ACT_PREVIOUS_FINDING) {
		step_to_heading(&self->shown, action == ACT_NEXT_FINDING ? FORWARD : BACKWARD);
	} else if (action == ACT_FINDINGS_REAL_TIME) {
		analysis_forget(&self->analysis);
		self->shown.lines.count = 0;
		self->is_real_time_only = !self->is_real_time_only;
	} else {
		return false;
	}
	return true;
}

static void drop_types(struct view *view)
{
	analysis_stop(&((struct findings_view *)view)->analysis);
}

static void drop_selection(struct view *view)
{
	analysis_drop_selection(&((struct findings_view *)view)->analysis);
}

static void release(struct view *view)
{
	analysis_free(&((struct findings_view *)view)->analysis);
	property_view_release(view);
}

struct view *findings_view_new(struct browser *browser)
{
	static const struct view_ops ops = {
		.scopes = IN(FINDINGS) | IN(MOVING) | IN(NARROWING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = property_view_row_count,
		.format_row = property_view_format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.drop_selection = drop_selection,
		.drop_types = drop_types,
		.release = release,
		.holds_keys = true,
	};
	struct findings_view *self = NEW(struct findings_view);

	self->shown.view = view_for(browser, &ops, "Diagnose");
	self->analysis = (struct analysis){ .view = &self->shown.view,
					    .run = diagnose,
					    .discard = discard,
					    .context = self,
					    .uses_history = true,
					    .works_on_part = true };
	return &self->shown.view;
}
