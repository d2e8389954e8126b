/* Shortens the names of functions, which in C++ and Rust are often wider than the screen. */
#pragma once

#include "base/text/text.h"

/*
 * Appends @name in at most @width characters. It gives up the template arguments, innermost first; then directories and
 * namespaces, outermost first; and only then the end of the function's own name. @mark is one character, and no
 * bracket, which stands for what is left out.
 */
void short_name(struct slice name, size_t width, const char *mark, struct text *out);
