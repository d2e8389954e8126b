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

TEST(the_timeline_and_an_explanation_agree_on_the_waker)
{
	assert_string_equal(key_of(ACT_LANE_WAKER).text, key_of(ACT_WHY_WAKER).text);
	assert_int_equal(action_of_key(IN(TIMELINE) | scopes_at_list(), key_of(ACT_WHY_WOKEN).text), ACT_NONE);
}

struct page {
	const char *path, *marker;
	const char *heading, *key, *commands_heading, *command; /* formats */
	const char *special, *escaped;				/* a character in an entry, and how to write it */
};

static void add_entry(const struct page *page, const char *name, const char *help, const char *action, struct text *out)
{
	SCOPED(text) escaped = { 0 };

	for (; *name; name++)
		text_add(&escaped, *name == page->special[0] ? slice_of(page->escaped) : (struct slice){ name, 1 });
	text_printf(out, action ? page->key : page->command, text_terminated(&escaped), help, action);
}

static void generate(const struct page *page, struct text *out)
{
	SCOPED(text) usage = { 0 };

	for (size_t i = 0; i < SCOPE_COUNT; i++) {
		text_printf(out, page->heading, key_scopes[i].title);
		for (const struct key_binding *binding = key_bindings; binding < key_bindings + ACT_NONE; binding++)
			if (binding->scope == i)
				add_entry(page, binding->keys, binding->help, action_name(binding - key_bindings).text,
					  out);
	}
	text_string(out, page->commands_heading);
	for (const struct browser_command *command = browser_commands; command->name; command++) {
		usage.len = 0;
		command_usage(command, &usage);
		add_entry(page, text_terminated(&usage), command->help, NULL, out);
	}
}

/* What is generated stands between two copies of the page's marker. */
static void check_page(const struct page *page)
{
	SCOPED(text) old = { 0 };
	SCOPED(text) fresh = { 0 };
	struct error err = { 0 };
	struct file file;

	check(file_open(&file, page->path, &err) && file_append(&file, 0, file.size, &old, &err), "%s", err.text);
	file_close(&file);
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
				   .commands_heading = ".SS Commands\n",
				   .command = ".TP 16\n.B %s\n%s\n",
				   .special = "'",
				   .escaped = "\\(aq" });
}

TEST(the_manual_has_the_keys)
{
	check_page(&(struct page){ .path = "docs/keys.md",
				   .marker = "\n<!-- Made by `make docs` from tui/keys.h -->\n",
				   .heading = "\n## %s\n\n| Type | For | Action |\n|---|---|---|\n",
				   .key = "| `%s` | %s | `%s` |\n",
				   .commands_heading = "\n## Commands\n\n| Type | For |\n|---|---|\n",
				   .command = "| `%s` | %s |\n",
				   .special = "|",
				   .escaped = "\\|" });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_reaches_its_action),
		cmocka_unit_test(the_nearest_scope_wins),
		cmocka_unit_test(the_timeline_and_an_explanation_agree_on_the_waker),
		cmocka_unit_test(the_man_page_has_the_keys),
		cmocka_unit_test(the_manual_has_the_keys),
	};

	return cmocka_run_group_tests_name("keys", tests, NULL, NULL);
}
