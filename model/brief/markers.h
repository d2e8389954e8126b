/* What a program has written to trace_marker, with Android's notation put into words. */
#pragma once

#include "base/text/text.h"

/* Appends "begin cycle" for "B|220|cycle", and so on. Any other message stays as it is. The result is escaped. */
void marker_print(struct slice message, struct text *out);
