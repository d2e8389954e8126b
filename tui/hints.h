/* The hint bar: the most useful keys that fit. */
#pragma once

#include "tui/keys.h"
#include "tui/line.h"

/* The hints of @scopes, but for @left_out, as far as they keep the line within @width. */
void hints_add(unsigned scopes, enum action left_out, int width, struct line *line);

void hint_add(const char *key, const char *label, struct line *line);
