/* Punctuation for a list of words in a sentence, as in "a, b or c". */
#pragma once

#include "base/text/text.h"

/* Appends what comes before item number @index of @count: nothing, a comma, or the @conjunction. */
static inline void text_list_separator(struct text *out, size_t index, size_t count, const char *conjunction)
{
	if (index == 0)
		return;
	if (index + 1 < count)
		text_string(out, ", ");
	else
		text_printf(out, " %s ", conjunction);
}
