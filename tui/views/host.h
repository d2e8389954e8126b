/* All that a view may ask of the browser that shows it. Views see no more of it than this; tui/view_host.c answers. */
#pragma once

#include "model/pass/event_range.h"
#include "model/plot/spec.h"
#include "model/spans/span_kinds.h"
#include "model/why/path_trail.h"
#include "tui/events/marks.h"
#include "tui/filtering.h"
#include "tui/views/question.h"
#include "tui/views/view.h"
#include "tui/widgets/prompt.h"

/* Returns the struct view that a new view has as its first member. */
struct view view_for(struct browser *browser, const struct view_ops *ops, const char *title);

/* Returns the row under the event list's cursor, or NULL if it has no rows. */
const struct position *host_cursor(const struct view *view);

/* Returns the events that the filters and the marked range leave. */
struct event_range host_range(const struct view *view);

const struct marks *host_marks(const struct view *view);
struct filtering *host_filtering(const struct view *view);
struct prompt *host_prompt(const struct view *view);

/* Brings the event list to the front, with the cursor on this event, and peeks past the filters if they hide it. */
void host_show_event(struct view *view, const struct position *position);

/*
 * Both close all that covers the list or is beside it. The second adds a filter too, in a way that going back undoes.
 */
void host_show_list(struct view *view);
void host_show_filtered(struct view *view, struct choice choice);

/* Does the same for a filter that includes the marked range. It ends that range, and puts the cursor at @position. */
void host_show_range(struct view *view, const char *filter, const struct position *position);

/* Returns to the cursor's last place, and to the tab that was in front there. */
void host_go_back(struct view *view);

/* Moves the list's cursor to the nearest event from @time in @direction, and leaves no trail. */
void host_step_to_time(struct view *view, int64_t time, int direction);

/* Has the event list perform an action. Returns false if it has no use for it. */
bool host_pass_to_list(struct view *view, enum action action);

/* The browser takes over @other, which covers all else until it is closed. host_close_view() frees such a view. */
void host_open_view(struct view *view, struct view *other);
void host_close_view(struct view *view);

/* Puts the view beside the list or under it, and gives it the focus. */
void host_show_aside(struct view *view);

/* Both open an explanation. */
void host_explain(struct view *view, struct question question);
void host_explain_span(struct view *view, const struct span_kind *kind, const struct span *span, const char *name);

/* Gives a task a lane in the timeline, under the name that it has at @position; or takes that lane away. */
void host_toggle_lane(struct view *view, const struct source *source, int32_t task, const struct position *position);

/* Brings the timeline to the front, with a lane for each of the path's main tasks. It takes a copy of @trail. */
void host_show_path(struct view *view, const struct source *source, const struct path *path,
		    const struct path_trail *trail);

/* Brings the timeline to the front, with a lane for the plot. It takes over @spec. */
void host_show_plot(struct view *view, struct plot_spec *spec);

/* Opens the prompt for the mark's note. */
void host_edit_note(struct view *view, const struct user_mark *mark);

/* The @number counts the marks, and then the strays. */
void host_delete_mark(struct view *view, size_t number);

/* The rest is for the event list's own view. */
struct event_list *host_event_list(const struct view *view);
void host_show_details(struct view *view);

/* The next key is to be the letter that completes @action. */
void host_await_letter(struct view *view, enum action action);
