#include "model/brief/markers.h"

#include "base/text/escape.h"

static const struct notation {
	const char *letter;
	const char *before_name;
	const char *before_number; /* NULL if no number follows the name */
} notations[] = {
	{ .letter = "B", .before_name = "begin " },
	{ .letter = "E", .before_name = "end " },
	{ .letter = "S", .before_name = "begin ", .before_number = ", async " },
	{ .letter = "F", .before_name = "end ", .before_number = ", async " },
	{ .letter = "C", .before_name = "", .before_number = " = " },
};

static bool print_in_notation(const struct notation *notation, struct slice name, struct text *out)
{
	const char *bar = notation->before_number ? memrchr(name.at, '|', name.len) : NULL;
	size_t name_len = bar ? (size_t)(bar - name.at) : name.len;

	if (notation->before_number && !bar)
		return false;
	text_string(out, notation->before_name);
	escape_for_display(out, (struct slice){ .at = name.at, .len = name_len });
	if (bar) {
		text_string(out, notation->before_number);
		escape_for_display(out, slice_from(name, name_len + 1));
	}
	return true;
}

void marker_print(struct slice message, struct text *out)
{
	message.len -= message.len && message.at[message.len - 1] == '\n';
	struct slice rest = message;
	struct slice letter = slice_cut(&rest, '|');
	uint64_t process;
	bool has_process = slice_eat_number(&rest, 10, &process) && (!rest.len || slice_eat(&rest, "|"));

	if (slice_is(letter, "E") && !rest.len) {
		text_string(out, "end");
		return;
	}
	for (size_t i = 0; has_process && rest.len && i < COUNT_OF(notations); i++)
		if (slice_is(letter, notations[i].letter) && print_in_notation(&notations[i], rest, out))
			return;
	escape_for_display(out, message);
}
