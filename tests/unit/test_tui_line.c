/* Lines are measured in columns, and nothing in them can steer the terminal. */
#include <locale.h>

#include "tests/support/check.h"
#include "tui/term/line.h"

static void use_locale(const char *name)
{
	assert_non_null(setlocale(LC_CTYPE, name));
	style_choose_characters(false);
}

static void check_line(struct line *line, const char *text, int width)
{
	assert_string_equal(text_terminated(&line->text), text);
	assert_int_equal(line->width, width);
	assert_int_equal(line->roles.len, line->text.len);
}

TEST(control_bytes_and_bad_utf8_are_escaped)
{
	SCOPED(line) line = { 0 };

	use_locale("C.UTF-8");
	line_string(&line, ROLE_TEXT, "\033[2J\xff\xc2\x9b");
	check_line(&line, "\\x1b[2J\\xff\\u009b", 17);
}

TEST(a_plain_locale_shows_other_characters_as_escapes)
{
	SCOPED(line) line = { 0 };

	use_locale("C");
	line_string(&line, ROLE_TEXT, "é🙂");
	check_line(&line, "\\u00e9\\U0001f642", 16);
	line_cut(&line, 4);
	check_line(&line, "\\u0>", 4);
}

TEST(a_wide_character_is_never_split)
{
	SCOPED(line) line = { 0 };

	use_locale("C.UTF-8");
	line_string(&line, ROLE_TEXT, "ab漢字漢字cd");
	check_line(&line, "ab漢字漢字cd", 12);
	line_shift(&line, 2, 2);
	check_line(&line, "ab… 漢字cd", 10);
	line_cut(&line, 8);
	check_line(&line, "ab… 漢 …", 8);
}

TEST(every_match_is_marked_and_empty_ones_end)
{
	struct pattern *pattern = pattern_compile(slice_of("b*"), PATTERN_REGEX, &(struct error){ 0 });
	char roles[6] = { 0 };

	mark_matches(pattern, slice_of("abbaBa"), roles);
	assert_memory_equal(roles, "\0\x80\x80\0\x80\0", sizeof(roles));
	pattern_free(pattern);
}

TEST(the_mark_of_a_cut_shows_a_match_behind_it)
{
	SCOPED(line) line = { 0 };

	use_locale("C");
	line_string(&line, ROLE_TEXT, "abcdefghijkl");
	line.roles.at[2] = line.roles.at[8] = (char)ROLE_MATCH_BIT;
	line_cut(&line, 11);
	assert_false(line.roles.at[10] & ROLE_MATCH_BIT);
	line_cut(&line, 8);
	line_shift(&line, 1, 2);
	check_line(&line, "a<efg>", 6);
	assert_true(line.roles.at[1] & line.roles.at[5] & ROLE_MATCH_BIT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(control_bytes_and_bad_utf8_are_escaped),
		cmocka_unit_test(a_plain_locale_shows_other_characters_as_escapes),
		cmocka_unit_test(a_wide_character_is_never_split),
		cmocka_unit_test(every_match_is_marked_and_empty_ones_end),
		cmocka_unit_test(the_mark_of_a_cut_shows_a_match_behind_it),
	};

	return cmocka_run_group_tests_name("line", tests, NULL, NULL);
}
