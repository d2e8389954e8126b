#include "tui/menu.h"

#include <stdio.h>

#include "tui/commands.h"
#include "tui/views/host.h"

struct menu_entry {
	enum action action; /* ACT_NONE for a command */
	struct key_name key;
	struct action_name name;
	const char *help;
	bool is_view;
};

struct menu {
	struct view view;
	menu_chosen *chosen;
	VEC(struct menu_entry) entries;
	struct text narrowing;
	VEC(size_t) listed;
	int key_width, name_width;
};

static bool has_words(const char *text, struct slice words)
{
	SCOPED(text) word = { 0 };

	for (; words.len; word.len = 0) {
		text_add(&word, slice_cut(&words, ' '));
		if (!strcasestr(text, text_terminated(&word)))
			return false;
	}
	return true;
}

/* Those that have the words in their names come before those that have them only in their help. */
static void list_entries(struct menu *self)
{
	struct slice words = text_slice(&self->narrowing);
	SCOPED(text) whole = { 0 };

	self->listed.count = self->view.cursor = self->view.top = 0;
	for (size_t i = 0; i < self->entries.count; i++)
		if (has_words(self->entries.at[i].name.text, words))
			vec_push(self->listed, i);
	for (size_t i = 0; i < self->entries.count; i++, whole.len = 0) {
		const struct menu_entry *entry = &self->entries.at[i];

		text_printf(&whole, "%s %s", entry->name.text, entry->help);
		if (!has_words(entry->name.text, words) && has_words(text_terminated(&whole), words))
			vec_push(self->listed, i);
	}
	self->key_width = self->name_width = 0;
	vec_each(index, self->listed) {
		self->key_width = MAX(self->key_width, (int)strlen(self->entries.at[*index].key.text));
		self->name_width = MAX(self->name_width, (int)strlen(self->entries.at[*index].name.text));
	}
}

static size_t row_count(const struct view *view)
{
	return ((const struct menu *)view)->listed.count;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct menu *self = (const struct menu *)view;

	line_string(out, ROLE_ACCENT, " Menu");
	line_string(out, ROLE_QUIET, self->narrowing.len ? "  with: " : "  type to narrow");
	line_printf(out, ROLE_ACCENT, "%.*s ", SLICE_ARGS(text_slice(&self->narrowing)));
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct menu *self = (const struct menu *)view;
	const struct menu_entry *entry = &self->entries.at[self->listed.at[row]];

	line_printf(out, ROLE_ACCENT, " %-*s ", self->key_width, entry->key.text);
	line_printf(out, entry->is_view ? ROLE_HEADING : ROLE_TEXT, "%-*s ", self->name_width, entry->name.text);
	line_string(out, ROLE_QUIET, entry->help);
}

static const char *why_empty(const struct view *view)
{
	(void)view;
	return "Nothing has those words.";
}

static void type(struct view *view, char byte)
{
	struct menu *self = (struct menu *)view;

	text_char(&self->narrowing, byte);
	list_entries(self);
}

static bool perform(struct view *view, enum action action)
{
	struct menu *self = (struct menu *)view;

	if (action == ACT_MENU_WIDEN && self->narrowing.len) {
		self->narrowing.len--;
		list_entries(self);
	} else if (action == ACT_MENU_CHOOSE && self->listed.count) {
		struct menu_entry entry = self->entries.at[self->listed.at[view->cursor]];
		struct browser *browser = view->browser;
		menu_chosen *chosen = self->chosen;

		/* This frees the menu. */
		host_close_view(view);
		chosen(browser, entry.action, entry.name.text);
	} else {
		return false;
	}
	return true;
}

static void release(struct view *view)
{
	struct menu *self = (struct menu *)view;

	vec_free(self->entries);
	vec_free(self->listed);
	text_free(&self->narrowing);
}

static struct menu_entry entry_of(enum action action)
{
	return (struct menu_entry){
		.action = action, .key = key_of(action), .name = action_name(action), .help = key_bindings[action].help
	};
}

static void add_actions(struct menu *self, unsigned scopes)
{
	for (enum action action = 0; action < ACT_NONE; action++) {
		bool is_tab = action >= ACT_VIEW_EVENTS && action < ACT_VIEW_EVENTS + TAB_COUNT;

		if ((scopes >> key_bindings[action].scope & 1) && !is_tab && action != ACT_MENU)
			vec_push(self->entries, entry_of(action));
	}
}

struct view *menu_new(struct browser *browser, struct view *const tabs[TAB_COUNT], unsigned scopes, menu_chosen *chosen)
{
	static const struct view_ops ops = {
		.scopes = IN(MENU) | IN(MOVING) | IN(GENERAL),
		.row_count = row_count,
		.format_row = format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.release = release,
		.takes_text = true,
		.type = type,
	};
	struct menu *self = NEW(struct menu);

	*self = (struct menu){ .view = view_for(browser, &ops, "Menu"), .chosen = chosen };
	for (int tab = 0; tab < TAB_COUNT; tab++) {
		vec_push(self->entries, entry_of(ACT_VIEW_EVENTS + tab));
		snprintf(vec_last(self->entries)->name.text, sizeof(struct action_name), "%s", tabs[tab]->title);
		vec_last(self->entries)->is_view = true;
	}
	for (const struct browser_command *command = browser_commands; command->name; command++) {
		vec_push(self->entries,
			 (struct menu_entry){ .action = ACT_NONE, .key = key_of(ACT_COMMAND), .help = command->help });
		snprintf(vec_last(self->entries)->name.text, sizeof(struct action_name), "%s", command->name);
	}
	add_actions(self, scopes & ~scopes_at_list());
	add_actions(self, scopes & scopes_at_list() & ~IN(MOVING));
	add_actions(self, scopes & IN(MOVING));
	list_entries(self);
	return &self->view;
}
