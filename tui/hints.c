/* The hint row: the keys that are most useful just now, as many as fit. */
#include "report/overview.h"
#include "tui/browser_parts.h"
#include "tui/keeping.h"
#include "tui/views/timeline_view.h"
#include "tui/views/why_view.h"

enum { RANK_COUNT = 16 };

static void add_hint(const char *key, const char *label, struct line *line)
{
	line_printf(line, ROLE_ACCENT, "%s%s", line->width ? "  " : " ", key);
	line_printf(line, ROLE_TEXT, " %s", label);
}

/* A recording of nothing but samples has its answers in the calls. */
static bool is_profile(const struct document *document)
{
	uint64_t samples = 0;

	if (!document->event_counts)
		return false;
	vec_each(entry, document->event_counts->entries[DIMENSION_EVENT])
		if (recording_type(document->trace->recording, (uint16_t)entry->value)->role == ROLE_SAMPLE)
			samples += entry->events;
	return samples && samples == document->event_counts->events;
}

/* The notes that came with a file are why it was sent. */
static bool has_carried_notes(const struct marks *marks)
{
	vec_each(mark, marks->all)
		if (mark->note && mark->saved.is_carried)
			return true;
	return false;
}

/* It is when the user has found something, or has events that exist nowhere else. */
static bool is_time_to_cut(struct browser *browser)
{
	const struct screen *screen = &browser->screen;
	const struct position *cursor = navigation_cursor(&browser->list.navigation);
	const struct user_mark *mark = cursor ? marks_at(&browser->list.navigation.marks, cursor) : NULL;

	if (!cursor || screen->stack.count)
		return false;
	return screen_focus(screen) == screen->why || (mark && mark->note && !mark->saved.is_carried) ||
	       (reading_has_only_copy(browser) && !navigation_is_following(&browser->list.navigation));
}

static bool is_useful(struct browser *browser, enum action action)
{
	const struct navigation *navigation = &browser->list.navigation;
	const struct screen *screen = &browser->screen;
	bool is_at_list = !screen->stack.count && !screen->aside;

	switch (action) {
	case ACT_COMPLETE:
		return browser->prompt.ops->complete;
	case ACT_UNDO:
	case ACT_PEEK:
	case ACT_FILTER_PANEL:
		return browser->filtering.chosen.list.count;
	case ACT_NEXT_MATCH:
		return screen_focus(screen)->pattern ||
		       (screen_focus(screen) == screen->tabs[TAB_EVENTS] && browser->list.search.query.filter);
	case ACT_NEXT_LOSS:
		return trace_totals(browser->document.trace).losses || overview_damage_count(browser->document.trace);
	case ACT_GO_BACK:
	case ACT_WHY_GO_BACK:
		return navigation->trail.count && vec_last(navigation->trail)->tab != TAB_EVENTS;
	case ACT_FOLD:
	case ACT_LONGEST_CALLEE:
		return browser->document.event_counts && graph_rows_may_occur(&browser->list.graph);
	case ACT_STATE_PANE:
		return !screen->stack.count && screen->aside != screen->tabs[TAB_STATE];
	case ACT_TIMELINE_PANE:
		return !screen->stack.count && !screen->shows_timeline;
	case ACT_VIEW_LATENCY:
		return screen_focus(screen) != screen->tabs[TAB_LATENCY];
	case ACT_SIDE_PANES:
		return screen_shows_panes(screen);
	case ACT_STOP_READING:
		return reading_goes_on(browser);
	case ACT_LAST:
		return reading_goes_on(browser) && screen_focus(screen) == screen->tabs[TAB_EVENTS] &&
		       !navigation_is_following(navigation);
	case ACT_RESUME:
		return keeping_can_resume(browser);
	case ACT_VIEW_DIFF:
		return is_at_list && (recording_has_several(browser->document.trace->recording) ||
				      marks_find(&navigation->marks, 'd'));
	case ACT_VIEW_FINDINGS:
		return is_at_list && !is_profile(&browser->document);
	case ACT_WHY:
		return !is_profile(&browser->document);
	case ACT_VIEW_CALLS:
		return is_at_list && is_profile(&browser->document);
	case ACT_VIEW_MARKS:
		return is_at_list && has_carried_notes(&navigation->marks);
	case ACT_CUT:
		return is_time_to_cut(browser);
	case ACT_WHY_WOKEN:
		return why_view_has_stepped(screen->why);
	default:
		return key_bindings[action].scope != SCOPE_TIMELINE ||
		       timeline_view_has_use_for(screen->tabs[TAB_TIMELINE], action);
	}
}

static void add_hints(struct browser *browser, unsigned scopes, int width, struct line *line)
{
	for (int rank = 0; rank < RANK_COUNT; rank++) {
		for (enum action action = 0; action < ACT_NONE; action++) {
			const struct key_binding *binding = &key_bindings[action];

			if (!binding->hint || binding->hint_rank != rank ||
			    action_of_key(scopes, key_of(action).text) != action || !is_useful(browser, action))
				continue;
			if (line->width + (int)(strlen(key_of(action).text) + strlen(binding->hint)) + 3 > width)
				return;
			add_hint(key_of(action).text, binding->hint, line);
		}
	}
}

static void add_ways_out(const struct screen *screen, struct line *line)
{
	bool takes_text = screen_focus(screen)->ops->takes_text;

	add_hint((takes_text ? untyped_key_of : key_of)(ACT_HELP).text, "help", line);
	add_hint(takes_text ? untyped_key_of(ACT_BACK).text : key_of(ACT_CLOSE).text,
		 screen_can_close(screen) ? "back" : "quit", line);
}

void hints_format(struct browser *browser, int width, struct line *line)
{
	const struct view_ops *ops = screen_focus(&browser->screen)->ops;
	SCOPED(line) ways_out = { 0 };

	add_ways_out(&browser->screen, &ways_out);
	add_hints(browser, ops->takes_text ? ops->scopes & ~scopes_at_list() : ops->scopes, width - ways_out.width - 1,
		  line);
	add_ways_out(&browser->screen, line);
}

void hints_add_for_prompt(struct browser *browser, int width, struct line *line)
{
	add_hints(browser, IN(PROMPT), width, line);
}
