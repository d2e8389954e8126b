/* An error says what is wrong and where. The layer that finds it sets it, callers add context, the top shows it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define NO_OFFSET UINT64_MAX

struct error {
	bool is_set;
	uint64_t offset; /* byte in the recording, or character in what the user typed; may be NO_OFFSET */
	char text[320];
};

/* Both return false, so that `return error_set(...)` works. The first error_set() wins. */
bool error_set(struct error *err, uint64_t offset, const char *format, ...) PRINTF_LIKE(3);
bool error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2);
