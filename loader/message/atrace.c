#include "loader/message/atrace.h"

bool atrace_parse(struct slice message, struct atrace_marker *marker)
{
	while (message.len && message.at[message.len - 1] == '\n')
		message.len--;
	struct slice letter = slice_cut(&message, '|');

	if (letter.len != 1 || letter.at[0] < 'A' || letter.at[0] > 'Z')
		return false;
	*marker = (struct atrace_marker){ .letter = letter.at[0] };
	marker->has_process =
		slice_eat_number(&message, 10, &marker->process) && (!message.len || slice_eat(&message, "|"));
	marker->body = marker->name = message;
	const char *bar = memrchr(message.at, '|', message.len);

	if (bar) {
		marker->has_last = true;
		marker->name.len = (size_t)(bar - message.at);
		marker->last = slice_from(message, marker->name.len + 1);
	}
	return true;
}
