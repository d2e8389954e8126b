#include "tui/hints.h"

enum { RANK_COUNT = 16 };

void hint_add(const char *key, const char *label, struct line *line)
{
	line_printf(line, ROLE_ACCENT, "%s%s", line->width ? "  " : " ", key);
	line_printf(line, ROLE_TEXT, " %s", label);
}

void hints_add(unsigned scopes, enum action left_out, int width, struct line *line)
{
	for (int rank = 0; rank < RANK_COUNT; rank++) {
		for (enum action action = 0; action < ACT_NONE; action++) {
			const struct key_binding *binding = &key_bindings[action];

			if (!binding->hint || binding->hint_rank != rank || action == left_out ||
			    action_of_key(scopes, key_of(action).text) != action)
				continue;
			if (line->width + (int)(strlen(key_of(action).text) + strlen(binding->hint)) + 3 > width)
				return;
			hint_add(key_of(action).text, binding->hint, line);
		}
	}
}
