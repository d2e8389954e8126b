/* The source line of an address, and the functions that are inlined there. */
#pragma once

#include "loader/binaries/binary.h"

/*
 * Appends a line for each inlined function, innermost first, as "FILE:LINE in inlined NAME", and then "FILE:LINE" for
 * the function itself. The text is escaped. It appends nothing if the binary has no DWARF for this file offset.
 */
void source_lines_print(struct binary *binary, uint64_t offset, size_t name_width, struct text *out);
