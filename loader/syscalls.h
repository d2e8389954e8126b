/* The names of system calls and of their errors, which depend on the architecture. */
#pragma once

#include "loader/recording.h"

/* False, with nothing written, if the architecture or the number is not known. */
bool syscall_name(const struct source *source, int64_t number, struct text *out);

/* "ENOENT" for -2; NULL if that is no error. */
const char *syscall_error_name(const struct source *source, int64_t result);

/* True if the source is known to be of a machine that has another meaning for this errno than ours. */
bool errno_may_differ(const struct source *source, int number);
