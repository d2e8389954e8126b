/* Android's notation for what a program writes to trace_marker: a letter, a process id and more, with bars between. */
#pragma once

#include "base/text/slice.h"

struct atrace_marker {
	char letter;
	bool has_process;
	uint64_t process;
	struct slice body; /* all that follows the process id */
	/* These split the body at its last bar. @last is a counter's value, or the cookie of an S or an F. */
	struct slice name, last;
	bool has_last;
};

/* Returns false unless the message begins with one capital letter and a bar, or is only that letter. */
bool atrace_parse(struct slice message, struct atrace_marker *marker);
