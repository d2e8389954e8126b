/* This is the part of a line reader that acts on the verdict about a mangled batch; see mangling.h. */
#pragma once

#include "loader/text/line_reader.h"

/* Joins the line that has just been parsed to its other parts, if it was wrapped. Returns the flaw that it is left
 * with. */
enum flaw mend_line(struct line_reader *reader);
