/* Takes each key or mouse event to the prompt, to the view that has the focus, or to the shared actions. */
#include <stdio.h>

#include "tui/browser_parts.h"
#include "tui/commands.h"
#include "tui/filter_prompt.h"
#include "tui/keeping.h"
#include "tui/menu.h"
#include "tui/views/list.h"

enum { WHEEL_STEPS = 3 };

/* Stops the jump or the saving that the user is waiting for. Returns false if there is none. */
static bool stop_awaited(struct browser *browser)
{
	return event_list_stop_jump(&browser->list) || saving_stop(browser->saving);
}

static void go_back(struct browser *browser)
{
	if (stop_awaited(browser) || screen_close(&browser->screen) || event_list_stop_scans(&browser->list))
		return;
	if (browser->filtering.is_peeking)
		navigation_toggle_peek(&browser->list.navigation);
	else if (!search_clear(&browser->list.search))
		browser->list.navigation.marks.active = '\0';
}

static void toggle_side_panes(struct browser *browser)
{
	struct screen *screen = &browser->screen;

	screen->hides_panes = !screen->hides_panes;
	screen_lay_out(screen);
	if (!screen_shows_panes(screen) && !screen->hides_panes)
		notify(&browser->document, ROLE_TEXT,
		       "the panes are on, but have no room here; %s, %s and %s show them", key_of(ACT_VIEW_HEADER).text,
		       key_of(ACT_VIEW_OPTIONS).text, key_of(ACT_VIEW_BUFFERS).text);
	else if (screen->hides_panes)
		notify(&browser->document, ROLE_TEXT, "the panes are off");
}

static bool has_side_band(const struct catalog *catalog)
{
	vec_each(type, catalog->types)
		if ((*type)->is_side_band)
			return true;
	return false;
}

static void toggle_side_band(struct browser *browser)
{
	const struct catalog *catalog = &browser->document.trace->recording->catalog;

	if (!has_side_band(catalog) || browser->saving) {
		notify(&browser->document, ROLE_TEXT,
		       browser->saving ? "not while saving" : "only perf's recordings have a side band");
		return;
	}
	/* Every count and picture is of the rows that are shown, so all are made again. */
	screen_reveal_events(&browser->screen);
	strip_free(&browser->list.strip);
	filtering_toggle_side_band(&browser->filtering);
	notify(&browser->document, ROLE_TEXT, "the side band is %s", catalog->shows_side_band ? "shown" : "hidden");
}

/* A view that covers the list would hide what a new filter does. */
static void make_way_for_filter(struct screen *screen)
{
	enum on_filter on_filter = screen_focus(screen)->ops->on_filter;

	if (on_filter == ON_FILTER_CLOSES || (on_filter == ON_FILTER_CLOSES_IF_COVERING && screen->stack.count))
		screen_show_events(screen);
}

/* The help, the menu and the list of filters open only once: their key closes them again. */
static void toggle_view(struct screen *screen, struct view *view)
{
	if (screen_focus(screen)->ops == view->ops) {
		view_free(view);
		screen_pop(screen);
	} else {
		screen_push(screen, view);
	}
}

static void take_choice(struct browser *browser, enum action action, const char *command);

static void perform_anywhere(struct browser *browser, enum action action)
{
	struct screen *screen = &browser->screen;

	switch (action) {
	case ACT_FILTER:
		make_way_for_filter(screen);
		filter_prompt_open(&browser->prompt, &browser->filtering, browser->filtering.chosen.list.count);
		break;
	case ACT_PICK:
		make_way_for_filter(screen);
		screen_push(screen, picker_view_new(browser, DIMENSION_EVENT));
		break;
	case ACT_FILTER_PANEL:
		toggle_view(screen, filters_view_new(browser));
		break;
	case ACT_UNDO:
		filtering_undo(&browser->filtering);
		break;
	case ACT_CLEAR_FILTERS:
		if (browser->filtering.chosen.list.count)
			filtering_choose_or_notify(&browser->filtering, &(struct choices){ 0 });
		break;
	case ACT_SIDE_BAND:
		toggle_side_band(browser);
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
	case ACT_MENU:
		toggle_view(screen, menu_new(browser, screen->tabs, screen_focus(screen)->ops->scopes, take_choice));
		break;
	case ACT_COMMAND:
		commands_open_prompt(browser);
		break;
	case ACT_CUT:
		commands_begin_cut(browser);
		break;
	case ACT_BACK:
		go_back(browser);
		break;
	case ACT_INTERRUPT:
		browser->is_quitting = !stop_awaited(browser) && !reading_stop(browser) &&
				       !event_list_stop_scans(&browser->list) && reading_lets_quit(browser);
		break;
	case ACT_STOP_READING:
		if (!reading_stop(browser) && reading_cause_of_stop(browser))
			notify(&browser->document, ROLE_TROUBLE, "reading has stopped: %s",
			       reading_cause_of_stop(browser));
		break;
	case ACT_REDRAW:
		canvas_forget();
		break;
	case ACT_HELP:
		toggle_view(screen, help_view_new(browser, screen_focus(screen)->ops->scopes));
		break;
	case ACT_CLOSE:
		if (!screen_can_close(screen) && browser->filtering.is_peeking)
			navigation_toggle_peek(&browser->list.navigation);
		else
			browser->is_quitting = !screen_close(screen) && reading_lets_quit(browser);
		break;
	case ACT_QUIT:
		browser->is_quitting = true;
		break;
	default:
		break;
	}
}

static void perform(struct browser *browser, enum action action)
{
	struct view *view = screen_focus(&browser->screen);
	const struct view_ops *ops = view->ops;

	if (!(ops->perform && ops->perform(view, action)) && (ops->has_no_rows || !list_perform(view, action)) &&
	    !keeping_perform(browser, action))
		perform_anywhere(browser, action);
}

static void take_choice(struct browser *browser, enum action action, const char *command)
{
	if (action != ACT_NONE) {
		perform(browser, action);
		return;
	}
	commands_open_prompt(browser);
	prompt_insert(&browser->prompt, command);
	prompt_insert(&browser->prompt, " ");
}

static void take_key(struct browser *browser, const struct input *input)
{
	struct view *view = screen_focus(&browser->screen);
	const struct view_ops *ops = view->ops;
	enum action action = action_of_key(ops->scopes, input->name);

	if (ops->takes_text && input->byte &&
	    (action == ACT_NONE || key_scopes[key_bindings[action].scope].level != LEVEL_VIEW)) {
		ops->type(view, input->byte);
	} else if (action != ACT_NONE) {
		browser->latest_action = action;
		snprintf(browser->latest_key.text, sizeof(browser->latest_key.text), "%.11s", input->name);
		perform(browser, action);
	} else {
		notify(&browser->document, ROLE_TEXT, "%s is no key here; %s lists those that are", input->name,
		       (ops->takes_text ? untyped_key_of : key_of)(ACT_HELP).text);
	}
}

static void take_prompt_key(struct browser *browser, const struct input *input)
{
	struct error unsaved = { 0 };

	prompt_take_key(&browser->prompt, input, &unsaved);
	if (unsaved.is_set)
		notify(&browser->document, ROLE_QUIET, "%s", unsaved.text);
}

static void take_mouse(struct browser *browser, const struct input *input)
{
	struct screen *screen = &browser->screen;
	struct view *view = screen_view_at(screen, input->y, input->x);

	if (input->kind != INPUT_CLICK) {
		view = view ?: screen_focus(screen);
		(view->ops->step ?: list_step)(view, input->kind == INPUT_WHEEL_UP ? -WHEEL_STEPS : WHEEL_STEPS, true);
	} else if (view) {
		const struct viewport *viewport = &browser->list.navigation.viewport;
		size_t line =
			view == screen->tabs[TAB_EVENTS] ? viewport->cursor - viewport->top : view->cursor - view->top;

		if (!screen->stack.count)
			screen->focus = view;
		if (input->y > view->area.y)
			(view->ops->step ?: list_step)(view, input->y - view->area.y - 1 - (int64_t)line, false);
		if (view->ops->click)
			view->ops->click(view, input->x, input->y - view->area.y - 1);
	} else if (rect_has(&browser->list.strip.area, input->y, input->x)) {
		int64_t time;

		if (strip_time_at(&browser->list.strip, input->x, &time))
			navigation_jump_to_edge(&browser->list.navigation, position_at_time(time), FORWARD);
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
	if (strcmp(input->name, "^C") == 0)
		reading_note_interrupt(browser);
	line_clear(&browser->document.notice);
	browser->wants_letter = browser->latest_action = ACT_NONE;
	if (input->kind != INPUT_KEY)
		take_mouse(browser, input);
	else if (browser->prompt.ops)
		take_prompt_key(browser, input);
	else if (unfinished == ACT_NONE)
		take_key(browser, input);
	else if (input->byte)
		(unfinished == ACT_SET_MARK ? navigation_set_mark : navigation_go_to_mark)(&browser->list.navigation,
											   input->byte);
}

void input_tell_of_idle_key(struct browser *browser)
{
	enum action action = browser->latest_action;

	if (action == ACT_NONE || action == ACT_REDRAW || browser->document.notice.width || browser->prompt.ops ||
	    browser->saving)
		return;
	if (action >= ACT_DOWN && action <= ACT_RIGHT)
		notify(&browser->document, ROLE_QUIET, "there is no more that way");
	else
		notify(&browser->document, ROLE_QUIET, "%s has nothing to do just now", browser->latest_key.text);
}
