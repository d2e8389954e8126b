/* The names of C++ and Rust functions, as their source has them. libiberty does the work. */
#pragma once

#include "base/text/text.h"

/* Appends the name with no parameters, as perf shows it, and escaped. Any other symbol is only escaped. */
void demangle_for_display(const char *symbol, struct text *out);
