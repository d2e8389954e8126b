/* Shortens the names of functions, which in C++ and Rust are often wider than the screen. */
#pragma once

#include "base/text/text.h"

/*
 * Appends @name in at most @width characters. It gives up the template arguments, innermost first; then directories and
 * namespaces, outermost first; and only then the end of the function's own name. @mark stands for what is left
 * out. It has no bracket, and is counted as one character.
 */
void short_name(struct slice name, size_t width, const char *mark, struct text *out);
