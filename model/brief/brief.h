/* An event's short text: what it means, with the most telling part first, and without what its row shows already. */
#pragma once

#include "model/formatter.h"

#define BRIEF_ARROW "\u2192"

/*
 * Appends it, as one line that is safe to display. Returns the length in bytes of its first part, which nothing may
 * cover. If that part ends in a task, as in "S → kworker/3:2-135", the id is last.
 */
size_t brief_text(struct formatter *formatter, const struct row *row, struct text *out);

/* This is brief_text() for those who print every row and cover nothing, and is a little faster. */
void brief_print(struct formatter *formatter, const struct row *row, struct text *out);

/* This serves a search for a word. It may append nothing if the kernel's text has all the words of the short one. */
void brief_print_new_words(struct formatter *formatter, const struct row *row, struct text *out);
