/* The browser's side of views/host.h: the answers to what its views may ask. */
#include "tui/browser_parts.h"
#include "tui/keeping.h"
#include "tui/views/host.h"
#include "tui/views/timeline_view.h"
#include "tui/views/why_view.h"

static struct navigation *navigation_of(const struct view *view)
{
	return &view->browser->list.navigation;
}

static struct screen *screen_of(const struct view *view)
{
	return &view->browser->screen;
}

struct view view_for(struct browser *browser, const struct view_ops *ops, const char *title)
{
	return (struct view){
		.ops = ops, .browser = browser, .document = &browser->document, .title = title, .known_until = INT64_MAX
	};
}

const struct position *host_cursor(const struct view *view)
{
	return navigation_cursor(navigation_of(view));
}

struct event_range host_range(const struct view *view)
{
	const struct navigation *navigation = navigation_of(view);
	struct event_range range =
		event_range_whole(view->document->trace, filter_stack_top(navigation->filtering->stack));

	/* The range ends at the anchor, as a filter moves the cursor but should not move the range. */
	if (navigation->marks.active)
		marks_range(&navigation->marks, &navigation->viewport.anchor, &range.from, &range.to);
	return range;
}

const struct marks *host_marks(const struct view *view)
{
	return &navigation_of(view)->marks;
}

struct filtering *host_filtering(const struct view *view)
{
	return &view->browser->filtering;
}

struct prompt *host_prompt(const struct view *view)
{
	return &view->browser->prompt;
}

void host_show_event(struct view *view, const struct position *position)
{
	struct screen *screen = screen_of(view);

	navigation_show_event(navigation_of(view), position);
	screen_reveal_events(screen);
	screen->focus = screen->tabs[TAB_EVENTS];
}

void host_show_list(struct view *view)
{
	screen_show_events(screen_of(view));
}

void host_show_filtered(struct view *view, struct choice choice)
{
	navigation_add_filter(navigation_of(view), choice);
	host_show_list(view);
}

void host_show_range(struct view *view, const char *filter, const struct position *position)
{
	struct navigation *navigation = navigation_of(view);

	host_show_filtered(view, (struct choice){ .text = filter });
	/* The filter holds the range now, and the cursor is about to leave its end. */
	navigation->marks.active = '\0';
	viewport_place(&navigation->viewport, position);
}

void host_go_back(struct view *view)
{
	enum tab tab = navigation_go_back(navigation_of(view));

	if (tab != TAB_EVENTS)
		screen_show_tab(screen_of(view), tab);
}

void host_step_to_time(struct view *view, int64_t time, int direction)
{
	navigation_jump_to_edge(navigation_of(view), position_at_time(time), direction);
	navigation_of(view)->jump.is_a_step = true;
}

bool host_pass_to_list(struct view *view, enum action action)
{
	struct view *events = screen_of(view)->tabs[TAB_EVENTS];

	return events->ops->perform(events, action);
}

void host_open_view(struct view *view, struct view *other)
{
	screen_push(screen_of(view), other);
}

void host_close_view(struct view *view)
{
	screen_pop(screen_of(view));
}

void host_show_aside(struct view *view)
{
	screen_show_aside(screen_of(view), view);
}

void host_explain(struct view *view, struct question question)
{
	why_view_ask(screen_of(view)->why, question);
}

void host_explain_span(struct view *view, const struct span_kind *kind, const struct span *span, const char *name)
{
	host_explain(view,
		     (struct question){ .asks = ASK_SPAN,
					.position = span->begin.stream == NOT_IN_RECORDING ? span->end : span->begin,
					.span_kind = kind,
					.span = *span,
					.span_name = name });
}

void host_show_path(struct view *view, const struct source *source, const struct path *path,
		    const struct path_trail *trail)
{
	timeline_view_show_path(screen_of(view)->tabs[TAB_TIMELINE], source, path, trail);
	screen_show_tab(screen_of(view), TAB_TIMELINE);
}

void host_toggle_lane(struct view *view, const struct source *source, int32_t task, const struct position *position)
{
	timeline_view_toggle_lane(screen_of(view)->tabs[TAB_TIMELINE], source, task, position);
}

void host_show_plot(struct view *view, struct plot_spec *spec)
{
	timeline_view_add_plot(screen_of(view)->tabs[TAB_TIMELINE], spec, LEVEL_NONE);
	screen_show_tab(screen_of(view), TAB_TIMELINE);
}

void host_edit_note(struct view *view, const struct user_mark *mark)
{
	keeping_edit_note(view->browser, mark->serial);
}

void host_delete_mark(struct view *view, size_t number)
{
	struct marks *marks = &navigation_of(view)->marks;

	if (number < marks->all.count)
		marks_delete(marks, &marks->all.at[number]);
	else
		marks_delete_stray(marks, number - marks->all.count);
}

struct event_list *host_event_list(const struct view *view)
{
	return &view->browser->list;
}

void host_show_details(struct view *view)
{
	host_show_aside(screen_of(view)->detail);
}

void host_await_letter(struct view *view, enum action action)
{
	view->browser->wants_letter = action;
}
