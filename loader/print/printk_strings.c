#include "loader/print/printk_strings.h"

/* The kernel escapes only these three, and leaves a backslash as it is. */
static struct slice unescape(struct slice quoted, struct arena *arena)
{
	char *plain = arena_alloc(arena, quoted.len + 1);
	size_t len = 0;

	while (quoted.len) {
		if (slice_eat(&quoted, "\\n")) {
			plain[len++] = '\n';
		} else if (slice_eat(&quoted, "\\t")) {
			plain[len++] = '\t';
		} else if (slice_eat(&quoted, "\\\"")) {
			plain[len++] = '"';
		} else {
			plain[len++] = quoted.at[0];
			quoted = slice_from(quoted, 1);
		}
	}
	return (struct slice){ plain, len };
}

bool printk_strings_read_line(struct slice *line, uint64_t *address)
{
	if (!slice_eat_number(line, 0, address) || !slice_eat(line, " : \"") || !line->len)
		return false;
	line->len -= line->at[line->len - 1] == '"';
	return true;
}

void printk_strings_parse(struct printk_strings *strings, struct slice text, struct arena *arena)
{
	while (text.len) {
		struct slice line = slice_cut(&text, '\n');
		uint64_t address;

		if (!printk_strings_read_line(&line, &address))
			continue;
		if (idmap_add(&strings->addresses, address) < strings->all.count)
			continue;
		struct printk_string *string = ARENA_NEW(arena, struct printk_string);

		string->text = unescape(line, arena);
		string->address = address;
		vec_push(strings->all, string);
	}
}

void printk_strings_free(struct printk_strings *strings)
{
	idmap_free(&strings->addresses);
	vec_free(strings->all);
}

struct printk_string *printk_strings_find(const struct printk_strings *strings, uint64_t address)
{
	uint32_t id = idmap_find(&strings->addresses, address);

	return id == IDMAP_ABSENT ? NULL : strings->all.at[id];
}
