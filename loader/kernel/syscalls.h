/* The names of system calls and of their errors, which depend on the architecture. */
#pragma once

#include "loader/recording.h"

/* A 32-bit program on a 64-bit kernel has numbers of its own. */
enum syscall_table { SYSCALLS_NATIVE, SYSCALLS_COMPAT };

bool syscall_table_exists(const struct source *source, enum syscall_table table);

/* False, with nothing written, if the architecture or the number is not known. */
bool syscall_name(const struct source *source, enum syscall_table table, int64_t number, struct text *out);

/* "ENOENT" for -2; NULL if that is no error. */
const char *syscall_error_name(const struct source *source, int64_t result);

/* True if the source is known to be of a machine that has another meaning for this errno than ours. */
bool errno_may_differ(const struct source *source, int number);
