#include "model/brief/markers.h"

#include "base/text/escape.h"
#include "loader/message/atrace.h"

static const struct notation {
	char letter;
	const char *before_name;
	const char *before_number; /* NULL if no number follows the name */
} notations[] = {
	{ .letter = 'B', .before_name = "begin " },
	{ .letter = 'E', .before_name = "end " },
	{ .letter = 'S', .before_name = "begin ", .before_number = ", async " },
	{ .letter = 'F', .before_name = "end ", .before_number = ", async " },
	{ .letter = 'C', .before_name = "", .before_number = " = " },
};

static bool print_in_notation(const struct notation *notation, const struct atrace_marker *marker, struct text *out)
{
	if (notation->before_number && !marker->has_last)
		return false;
	text_string(out, notation->before_name);
	escape_for_display(out, notation->before_number ? marker->name : marker->body);
	/* The end of a track event has no name, so the space before that goes. */
	if (notation->letter == 'F' && !marker->name.len)
		out->len--;
	if (notation->before_number) {
		text_string(out, notation->before_number);
		escape_for_display(out, marker->last);
	}
	return true;
}

void marker_print(struct slice message, struct text *out)
{
	struct atrace_marker marker;
	bool is_in_notation = atrace_parse(message, &marker);

	if (is_in_notation && marker.letter == 'E' && !marker.body.len) {
		text_string(out, "end");
		return;
	}
	for (size_t i = 0; is_in_notation && marker.has_process && marker.body.len && i < COUNT_OF(notations); i++)
		if (marker.letter == notations[i].letter && print_in_notation(&notations[i], &marker, out))
			return;
	message.len -= message.len && message.at[message.len - 1] == '\n';
	escape_for_display(out, message);
}
