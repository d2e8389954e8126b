#include "tui/input.h"

#include "tui/commands.h"
#include "tui/filter_prompt.h"
#include "tui/saving.h"
#include "tui/state.h"
#include "tui/widgets/list.h"

enum { WHEEL_STEPS = 3 };

/* What the user is waiting for. */
static bool stop_awaited(struct browser *browser)
{
	if (graph_rows_stop(&browser->graph))
		return true;
	if (browser->jump.kind == JUMP_NONE)
		return saving_stop(browser->saving);
	if (browser->jump.kind == JUMP_MATCH)
		counting_stop(browser, &browser->search.counting, browser->search.selection);
	jump_cancel(&browser->jump);
	notify(browser, ROLE_TEXT, "stopped");
	return true;
}

static bool stop_scans(struct browser *browser)
{
	bool was_searching = counting_stop(browser, &browser->search.counting, browser->search.selection);
	bool was_filtering =
		counting_stop(browser, &browser->filtering.counting, filter_stack_top(browser->filtering.stack));
	bool was_filling = !browser->is_fill_stopped && viewport_fill(&browser->viewport, 0) != PACE_DONE;

	if (!was_searching && !was_filtering && !was_filling)
		return false;
	browser->is_fill_stopped |= was_filling;
	browser->viewport.steps_owed = 0;
	notify(browser, ROLE_TEXT, "stopped");
	return true;
}

static void go_back(struct browser *browser)
{
	if (stop_awaited(browser) || screen_close(&browser->screen) || stop_scans(browser))
		return;
	if (browser->filtering.is_peeking)
		filtering_toggle_peek(browser);
	else if (!search_clear(browser))
		browser->marks.active = '\0';
}

static void toggle_side_panes(struct browser *browser)
{
	struct screen *screen = &browser->screen;

	screen->hides_panes = !screen->hides_panes;
	notify(browser, ROLE_TEXT, screen->hides_panes ? "side panes are off" : "side panes are on, from 120 columns");
}

/* The help and the filters open once, and their key closes them again. */
static void toggle_view(struct screen *screen, struct view *view)
{
	if (screen_focus(screen)->ops == view->ops) {
		view_free(view);
		screen_pop(screen);
	} else {
		screen_push(screen, view);
	}
}

static void perform_anywhere(struct browser *browser, enum action action)
{
	struct screen *screen = &browser->screen;

	/* A pane that covers the list would hide what a new filter does. */
	if ((action == ACT_FILTER || action == ACT_PICK) &&
	    (screen_focus(screen)->ops->scopes & IN(PANE) ||
	     (screen->stack.count && screen_focus(screen)->ops->scopes & (IN(STATE) | IN(TIMELINE)))))
		screen_show_events(screen);
	switch (action) {
	case ACT_FILTER:
		filter_prompt_open(browser, browser->filtering.chosen.list.count);
		break;
	case ACT_PICK:
		picker_view_open(browser, DIMENSION_EVENT);
		break;
	case ACT_FILTER_PANEL:
		toggle_view(screen, filters_view_new(browser));
		break;
	case ACT_UNDO:
		filtering_undo(browser);
		break;
	case ACT_CLEAR_FILTERS:
		if (browser->filtering.chosen.list.count)
			filtering_choose_or_notify(browser, &(struct choices){ 0 });
		break;
	case ACT_SIDE_BAND:
		filtering_toggle_side_band(browser);
		break;
	case ACT_VIEW_EVENTS ... ACT_VIEW_EVENTS + TAB_COUNT - 1:
		screen_show_tab(screen, (enum tab)(action - ACT_VIEW_EVENTS));
		break;
	case ACT_STATE_PANE:
		screen->aside = screen->aside == screen->tabs[TAB_STATE] && !screen->stack.count
					? NULL
					: screen->tabs[TAB_STATE];
		screen_reveal_events(screen);
		break;
	case ACT_TIMELINE_PANE:
		screen->shows_timeline = !screen->shows_timeline || screen->stack.count;
		screen_reveal_events(screen);
		break;
	case ACT_NEXT_PANE:
	case ACT_PREVIOUS_PANE:
		screen_move_focus(screen, action == ACT_NEXT_PANE ? FORWARD : BACKWARD);
		break;
	case ACT_SIDE_PANES:
		toggle_side_panes(browser);
		break;
	case ACT_COMMAND:
		commands_open_prompt(browser);
		break;
	case ACT_BACK:
		go_back(browser);
		break;
	case ACT_INTERRUPT:
		browser->is_quitting = !stop_awaited(browser) && !stop_scans(browser);
		break;
	case ACT_REDRAW:
		canvas_forget();
		break;
	case ACT_HELP:
		toggle_view(screen, help_view_new(browser, screen_focus(screen)->ops->scopes));
		break;
	case ACT_CLOSE:
		if (!screen_can_close(screen) && browser->filtering.is_peeking)
			filtering_toggle_peek(browser);
		else
			browser->is_quitting = !screen_close(screen);
		break;
	case ACT_QUIT:
		browser->is_quitting = true;
		break;
	default:
		break;
	}
}

static void take_key(struct browser *browser, const struct input *input)
{
	struct view *view = screen_focus(&browser->screen);
	const struct view_ops *ops = view->ops;
	enum action action = action_of_key(ops->scopes, input->name);

	if (ops->type && input->byte && (action == ACT_NONE || key_bindings[action].scope != SCOPE_PICKER))
		ops->type(view, input->byte);
	else if (action != ACT_NONE && !(ops->perform && ops->perform(view, action)) &&
		 !(ops->row_count && list_perform(view, action)))
		perform_anywhere(browser, action);
}

static void take_mouse(struct browser *browser, const struct input *input)
{
	struct screen *screen = &browser->screen;
	struct view *view = screen_view_at(screen, input->y, input->x);

	if (input->kind != INPUT_CLICK) {
		view = view ?: screen_focus(screen);
		(view->ops->step ?: list_step)(view, input->kind == INPUT_WHEEL_UP ? -WHEEL_STEPS : WHEEL_STEPS, true);
	} else if (view) {
		const struct viewport *viewport = &browser->viewport;
		size_t line = view == screen->events ? viewport->cursor - viewport->top : view->cursor - view->top;

		if (!screen->stack.count)
			screen->focus = view;
		if (input->y > view->area.y)
			(view->ops->step ?: list_step)(view, input->y - view->area.y - 1 - (int64_t)line, false);
		if (view->ops->click)
			view->ops->click(view, input->x, input->y - view->area.y - 1);
	} else if (rect_has(&browser->strip.area, input->y, input->x)) {
		strip_click(browser, input->x);
	}
}

void input_take(struct browser *browser, const struct input *input)
{
	enum action unfinished = browser->wants_letter;

	if (input->kind != INPUT_KEY && browser->prompt.ops)
		return;
	/* Only a prompt has keys with Alt. Elsewhere they are Esc and a key, which a slow link has run together. */
	if (!browser->prompt.ops && strncmp(input->name, "M-", 2) == 0) {
		input_take(browser, &(struct input){ .kind = INPUT_KEY, .name = "Esc" });
		if (!input->name[3])
			input_take(browser, &(struct input){ .kind = INPUT_KEY,
							     .name = { input->name[2] },
							     .byte = input->name[2] });
		return;
	}
	line_clear(&browser->status.notice);
	browser->wants_letter = ACT_NONE;
	if (input->kind != INPUT_KEY)
		take_mouse(browser, input);
	else if (browser->prompt.ops)
		prompt_take_key(browser, input);
	else if (unfinished == ACT_NONE)
		take_key(browser, input);
	else if (input->byte)
		(unfinished == ACT_SET_MARK ? marks_set : marks_go)(browser, input->byte);
}
