/* The menu lists by name every view, every command, and the keys of the view under it. Typing narrows it. */
#pragma once

#include "tui/views/view.h"

/* @chosen is called when the menu has closed, with an action; or with ACT_NONE and the name of a command. */
typedef void menu_chosen(struct browser *browser, enum action action, const char *command);

struct view *menu_new(struct browser *browser, struct view *const tabs[TAB_COUNT], unsigned scopes,
		      menu_chosen *chosen);
