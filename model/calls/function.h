/* A function is its name and its object, as two libraries may each have a static function of one name. */
#pragma once

#include "base/text/text.h"

/* Both are safe to display. */
struct function {
	struct slice name;
	struct slice object; /* empty for the kernel's own functions, and where the recording does not tell */
};

/* Appends " [liba.so]". After a name, this tells the function from others of that name. */
static inline void function_print_object(const struct function *function, struct text *out)
{
	struct slice object = function->object.len ? function->object : slice_of("[kernel]");
	bool has_brackets = object.at[0] == '[';

	text_string(out, has_brackets ? " " : " [");
	text_add(out, object);
	text_string(out, has_brackets ? "" : "]");
}
