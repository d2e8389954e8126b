#include "model/diff/group_names.h"

#include <ctype.h>

void group_names_free(struct group_names *names)
{
	string_table_free(&names->keys);
	vec_free(names->members);
}

static bool is_digit_at(struct slice name, size_t at)
{
	return at < name.len && isdigit((unsigned char)name.at[at]);
}

/* Returns the length of the number that @rest begins with. A kernel worker's "3:1" is one number. */
static size_t number_length(struct slice rest, enum numbers_ignored ignored)
{
	size_t len = 0;

	if (ignored != IGNORES_NO_NUMBERS && rest.len > 2 && rest.at[0] == '0' && rest.at[1] == 'x')
		for (len = 2; len < rest.len && isxdigit((unsigned char)rest.at[len]);)
			len++;
	while (ignored == IGNORES_ALL_NUMBERS &&
	       (is_digit_at(rest, len) || (len && is_digit_at(rest, len + 1) && rest.at[len] == ':')))
		len++;
	return len;
}

void group_name_write(struct slice name, enum numbers_ignored ignored, struct text *out)
{
	while (name.len) {
		size_t len = number_length(name, ignored);

		if (len)
			text_string(out, len > 2 && name.at[1] == 'x' ? "0x*" : "*");
		else
			text_char(out, name.at[0]);
		name = slice_from(name, MAX(len, 1));
	}
}

uint32_t group_names_add(struct group_names *names, struct slice name, enum numbers_ignored ignored)
{
	SCOPED(text) key = { 0 };

	if (!names->members.count) {
		string_table_add(&names->keys, slice_of(""));
		vec_push(names->members, "");
	}
	group_name_write(name, ignored, &key);
	uint32_t group = string_table_add(&names->keys, text_slice(&key));

	if (group == names->members.count)
		vec_push(names->members, arena_string(&names->keys.arena, name));
	else if (names->members.at[group] && !slice_is(name, names->members.at[group]))
		names->members.at[group] = NULL;
	return group;
}
