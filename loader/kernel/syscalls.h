/* This module names system calls and their errors, whose numbers depend on the architecture. */
#pragma once

#include "loader/recording.h"

/* A 32-bit program on a 64-bit kernel has numbers of its own. */
enum syscall_table { SYSCALLS_NATIVE, SYSCALLS_COMPAT };

bool syscall_table_exists(const struct source *source, enum syscall_table table);

/* Returns false, and writes nothing, if the architecture or the number is not known. */
bool syscall_name(const struct source *source, enum syscall_table table, int64_t number, struct text *out);

/* Returns "ENOENT" for -2, or NULL if @result is not a known error. */
const char *syscall_error_name(const struct source *source, int64_t result);

/* Returns true if the source is from an architecture where this errno may mean something else than it does here. */
bool errno_may_differ(const struct source *source, int number);
