/* The table of keys, and the parts of the manual that are made from it. `make docs` rewrites those. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/file.h"
#include "tests/support/check.h"
#include "tui/commands.h"
#include "tui/keys.h"

TEST(every_key_reaches_its_action)
{
	for (enum action action = 0; action < ACT_NONE; action++) {
		for (struct slice rest = slice_of(key_bindings[action].keys); rest.len;) {
			SCOPED(text) key = { 0 };
			enum scope scope = key_bindings[action].scope;
			/* These are in force together at the list, so none may shadow another. */
			unsigned scopes = key_scopes[scope].level == LEVEL_LIST ? scopes_at_list() : 1U << scope;

			text_add(&key, slice_cut(&rest, ' '));
			check(action_of_key(scopes, text_terminated(&key)) == action, "%s is bound twice", key.at);
		}
	}
}

TEST(the_nearest_scope_wins)
{
	assert_int_equal(action_of_key(IN(EVENTS) | IN(MOVING), "Enter"), ACT_DETAILS);
	assert_int_equal(action_of_key(IN(DETAIL) | IN(EVENTS), "Enter"), ACT_ONLY_VALUE);
	assert_int_equal(action_of_key(IN(MOVING), "Enter"), ACT_NONE);
}

enum { MOST_SHARERS = 16 };

/* A meaning is one idea, which each of its actions applies to the things of its own view. */
struct meaning {
	const char *keys, *description;
	enum action actions[MOST_SHARERS + 1];
};

// clang-format off
#define MEANING(its_keys, its_description, ...) \
	{ .keys = (its_keys), .description = (its_description), .actions = { __VA_ARGS__, ACT_NONE } }

static const struct meaning meanings[] = {
	MEANING("Enter", "Open or choose what is under the cursor", ACT_DETAILS, ACT_ONLY_VALUE, ACT_OPEN,
		ACT_LANE_CAUSE, ACT_MARK_EVENT, ACT_MENU_CHOOSE, ACT_STATE_CAUSE, ACT_TASK_EVENTS, ACT_SPAN_BEGIN,
		ACT_WHY_CAUSE, ACT_FINDING_WHY, ACT_DIFF_WORST, ACT_GROUP_EVENTS, ACT_BRANCH_EXAMPLE, ACT_EDIT_FILTER,
		ACT_SHOW_TICKED),
	MEANING("w", "Explain it; in an explanation, go on to the waker", ACT_WHY, ACT_MARK_WHY, ACT_TASK_WHY,
		ACT_SPAN_WHY, ACT_WHY_WAKER, ACT_FINDING_WHY, ACT_DIFF_WHY),
	MEANING("@", "Go to the waker", ACT_LANE_WAKER, ACT_WHY_WAKER),
	MEANING("L", "Go to the longest callee", ACT_LONGEST_CALLEE, ACT_HEAVIEST_PATH),
	MEANING("P", "Give it a lane in the timeline", ACT_PIN_TASK, ACT_LANE_TASK, ACT_TASK_LANE, ACT_WHY_LANES),
	MEANING("V", "Plot it", ACT_PLOT_FIELD, ACT_PLOT_ASK, ACT_PLOT_SPANS, ACT_PLOT_GROUP),
	MEANING("A", "Write a note on it", ACT_NOTE, ACT_EDIT_NOTE, ACT_WHY_NOTE),
	MEANING("o", "Show only its own events", ACT_ONLY_OWN, ACT_BRANCH_EVENTS),
	MEANING("= -", "Narrow the view to it; widen the view again", ACT_ONLY_VALUE, ACT_ZOOM_IN, ACT_SPAN_ONLY,
		ACT_FLAME_ZOOM_IN, ACT_ZOOM_OUT, ACT_SPAN_ALL, ACT_FLAME_ZOOM_OUT),
	MEANING("+", "Zoom in on it", ACT_ZOOM_IN, ACT_FLAME_ZOOM_IN),
	MEANING("!", "Show all but it", ACT_HIDE_VALUE, ACT_INVERT_FILTER),
	MEANING("z Z", "Fold it; unfold all", ACT_FOLD, ACT_WHY_FOLD, ACT_UNFOLD_ALL, ACT_WHY_UNFOLD),
	MEANING("Del", "Delete it", ACT_DELETE_MARK, ACT_DELETE_FILTER),
	MEANING("h l Left Right", "Go left or right", ACT_LEFT, ACT_COLUMN_LEFT, ACT_CLOSE_BRANCH, ACT_FLAME_LEFT,
		ACT_PREVIOUS_FACET, ACT_RIGHT, ACT_COLUMN_RIGHT, ACT_OPEN_BRANCH, ACT_FLAME_RIGHT, ACT_NEXT_FACET),
	MEANING("J K", "Go to the next or previous event", ACT_NEXT_EVENT, ACT_EVENT_RIGHT, ACT_STATE_AFTER_NEXT,
		ACT_PREVIOUS_EVENT, ACT_EVENT_LEFT, ACT_STATE_AFTER_PREVIOUS),
	MEANING("] [", "Go to the next or previous one of a series: a task's events, kinds of span, findings",
		ACT_NEXT_OF_TASK, ACT_NEXT_KIND, ACT_NEXT_FINDING, ACT_DIFF_NEXT, ACT_PREVIOUS_OF_TASK,
		ACT_PREVIOUS_KIND, ACT_PREVIOUS_FINDING, ACT_DIFF_PREVIOUS),
	MEANING("Tab S-Tab", "Go to the next or previous page or pane", ACT_NEXT_PANE, ACT_NEXT_PAGE,
		ACT_DIFF_NEXT_PAGE, ACT_NEXT_GROUPING, ACT_FLAME, ACT_NEXT_FACET, ACT_PREVIOUS_PANE, ACT_PREVIOUS_PAGE,
		ACT_DIFF_PREVIOUS_PAGE, ACT_PREVIOUS_FACET),
	MEANING("^O", "Go back to where you were", ACT_GO_BACK, ACT_WHY_GO_BACK),
	MEANING("Backspace", "Take back the last step", ACT_MENU_WIDEN, ACT_SPAN_ALL, ACT_WHY_WOKEN, ACT_WIDEN),
	MEANING("B", "Choose what to group by", ACT_SPAN_GROUP_BY, ACT_GROUP_BY),
	MEANING("O", "Choose what to measure or rank by", ACT_FIGURES_OF, ACT_NEXT_WEIGHING, ACT_LANE_CHOICE),
	MEANING("r", "Reverse the order", ACT_TURN_CALLS, ACT_SORT_REVERSE),
	MEANING("^R", "Keep only real-time tasks", ACT_TASKS_REAL_TIME, ACT_SPAN_REAL_TIME, ACT_FINDINGS_REAL_TIME),
};

/* Release 1.0.0 gave these keys a second meaning, which has to stay. The first action of each is that release's. */
static const struct meaning exceptions[] = {
	MEANING("L", "In the timeline, pan right", ACT_PAN_RIGHT),
	MEANING("z", "In the timeline, zoom to fit", ACT_ZOOM_FIT),
	MEANING("c", "In the latencies, join two filters", ACT_SPAN_JOIN),
	MEANING("e", "In the latencies, go to the span's end", ACT_SPAN_END),
	MEANING("e", "In a tree of calls or a flame graph, show the next profile", ACT_NEXT_PROFILE, ACT_DIFF_PROFILE),
	MEANING("t", "In the calls, keep tasks apart", ACT_CALLS_BY_TASK),
	MEANING("e", "In the list of filters, edit", ACT_EDIT_FILTER),
	MEANING("i", "In the list of filters, invert", ACT_INVERT_FILTER),
	MEANING("d", "In the lists of filters and marks, delete", ACT_DELETE_FILTER, ACT_DELETE_MARK),
	MEANING("Space", "In the list of filters and the picker, tick", ACT_TOGGLE_FILTER, ACT_TICK),
};
// clang-format on

static bool has_word(struct slice words, struct slice word)
{
	while (words.len)
		if (slice_equal(slice_cut(&words, ' '), word))
			return true;
	return false;
}

static const struct meaning *find_meaning(const struct meaning *all, size_t count, struct slice key, enum action action)
{
	for (const struct meaning *meaning = all; meaning < all + count; meaning++)
		for (const enum action *sharer = meaning->actions; *sharer != ACT_NONE; sharer++)
			if (*sharer == action && has_word(slice_of(meaning->keys), key))
				return meaning;
	return NULL;
}

/* A prompt has the shell's keys for editing a line, and no others work there. */
static bool has_as_a_rule(enum action action, struct slice key)
{
	return key_bindings[action].scope != SCOPE_PROMPT && has_word(slice_of(key_bindings[action].keys), key) &&
	       !find_meaning(exceptions, COUNT_OF(exceptions), key, action);
}

static void check_sharers(enum action action, struct slice key)
{
	const struct meaning *meaning = find_meaning(meanings, COUNT_OF(meanings), key, action);

	for (enum action other = 0; other < ACT_NONE; other++)
		if (other != action && has_as_a_rule(other, key))
			check(meaning && meaning == find_meaning(meanings, COUNT_OF(meanings), key, other),
			      "%.*s is %s in one view and %s in another; give one another key, or list them as one "
			      "idea",
			      SLICE_ARGS(key), action_name(action).text, action_name(other).text);
}

TEST(a_key_means_the_same_in_every_view)
{
	for (enum action action = 0; action < ACT_NONE; action++) {
		for (struct slice rest = slice_of(key_bindings[action].keys); rest.len;) {
			struct slice key = slice_cut(&rest, ' ');

			if (has_as_a_rule(action, key))
				check_sharers(action, key);
		}
	}
}

static void read_file(const char *path, struct text *out)
{
	struct error err = { 0 };
	struct file file;

	check(file_open(&file, path, &err) && file_append(&file, 0, file.size, out, &err), "%s", err.text);
	file_close(&file);
}

/* Returns nothing for an action that release 1.0.0 did not have. */
static struct slice keys_in_first_release(struct text *config, enum action action)
{
	SCOPED(text) start = { 0 };

	text_printf(&start, "\n%s = ", action_name(action).text);
	const char *line = strstr(text_terminated(config), text_terminated(&start));
	struct slice rest = slice_of(line ? line + start.len : "");

	return slice_cut(&rest, '\n');
}

TEST(the_first_release_keeps_its_keys_and_forces_each_exception)
{
	SCOPED(text) config = { 0 };

	read_file("tests/program/first_release.config", &config);
	for (enum action action = 0; action < ACT_NONE; action++)
		for (struct slice rest = keys_in_first_release(&config, action); rest.len;)
			check(has_word(slice_of(key_bindings[action].keys), slice_cut(&rest, ' ')), "%s has lost a key",
			      action_name(action).text);
	for (const struct meaning *exception = exceptions; exception < exceptions + COUNT_OF(exceptions); exception++)
		check(has_word(keys_in_first_release(&config, exception->actions[0]), slice_of(exception->keys)),
		      "nothing forces the exception \"%s\"", exception->description);
}

struct page {
	const char *path, *marker;
	const char *heading, *key, *plain_heading, *plain; /* formats */
	const char *special, *escaped;			   /* a character in an entry, and how to write it */
};

static void add_entry(const struct page *page, const char *name, const char *help, const char *action, struct text *out)
{
	SCOPED(text) escaped = { 0 };

	for (; *name; name++)
		text_add(&escaped, *name == page->special[0] ? slice_of(page->escaped) : (struct slice){ name, 1 });
	text_printf(out, action ? page->key : page->plain, text_terminated(&escaped), help, action);
}

static void add_meanings(const struct page *page, const char *title, const struct meaning *all, size_t count,
			 struct text *out)
{
	text_printf(out, page->plain_heading, title);
	for (size_t i = 0; i < count; i++)
		add_entry(page, all[i].keys, all[i].description, NULL, out);
}

static void generate(const struct page *page, struct text *out)
{
	SCOPED(text) usage = { 0 };

	for (size_t i = 0; i < SCOPE_COUNT; i++) {
		text_printf(out, page->heading, key_scopes[i].title);
		for (const struct key_binding *binding = key_bindings; binding < key_bindings + ACT_NONE; binding++)
			if (binding->scope == i)
				add_entry(page, binding->keys[0] ? binding->keys : NO_KEY, binding->help,
					  action_name(binding - key_bindings).text, out);
	}
	text_printf(out, page->plain_heading, "Commands");
	for (const struct browser_command *command = browser_commands; command->name; command++) {
		usage.len = 0;
		command_usage(command, &usage);
		add_entry(page, text_terminated(&usage), command->help, NULL, out);
	}
	add_meanings(page, "Keys that mean the same in several views", meanings, COUNT_OF(meanings), out);
	add_meanings(page, "Keys that have a second meaning", exceptions, COUNT_OF(exceptions), out);
}

/* What is generated stands between two copies of the page's marker. */
static void check_page(const struct page *page)
{
	SCOPED(text) old = { 0 };
	SCOPED(text) fresh = { 0 };

	read_file(page->path, &old);
	const char *start = strstr(text_terminated(&old), page->marker);
	const char *end = start ? strstr(start + 1, page->marker) : NULL;

	if (!end) {
		fail_msg("%s lacks its markers", page->path);
		return;
	}
	text_add(&fresh, (struct slice){ old.at, (size_t)(start - old.at) + strlen(page->marker) });
	generate(page, &fresh);
	text_string(&fresh, end);
	if (getenv("UPDATE_DOCS")) {
		int fd = open(page->path, O_WRONLY | O_TRUNC);

		assert_true(fd >= 0 && file_write(fd, text_slice(&fresh)) && close(fd) == 0);
	} else {
		check(slice_equal(text_slice(&old), text_slice(&fresh)), "%s is stale; run `make docs`", page->path);
	}
}

TEST(the_man_page_has_the_keys)
{
	check_page(&(struct page){ .path = "docs/trnav.1",
				   .marker = ".\\\" Made by `make docs` from tui/keys.h\n",
				   .heading = ".SS %s\n",
				   .key = ".TP 16\n.B %s\n%s\n.RI ( %s )\n",
				   .plain_heading = ".SS %s\n",
				   .plain = ".TP 16\n.B %s\n%s\n",
				   .special = "'",
				   .escaped = "\\(aq" });
}

TEST(the_manual_has_the_keys)
{
	check_page(&(struct page){ .path = "docs/keys.md",
				   .marker = "\n<!-- Made by `make docs` from tui/keys.h -->\n",
				   .heading = "\n## %s\n\n| Type | For | Action |\n|---|---|---|\n",
				   .key = "| `%s` | %s | `%s` |\n",
				   .plain_heading = "\n## %s\n\n| Type | For |\n|---|---|\n",
				   .plain = "| `%s` | %s |\n",
				   .special = "|",
				   .escaped = "\\|" });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_reaches_its_action),
		cmocka_unit_test(the_nearest_scope_wins),
		cmocka_unit_test(a_key_means_the_same_in_every_view),
		cmocka_unit_test(the_first_release_keeps_its_keys_and_forces_each_exception),
		cmocka_unit_test(the_man_page_has_the_keys),
		cmocka_unit_test(the_manual_has_the_keys),
	};

	return cmocka_run_group_tests_name("keys", tests, NULL, NULL);
}
