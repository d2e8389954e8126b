/* The short text of a system call's entry or exit, as strace would write it. */
#pragma once

#include "model/formatter.h"

/* Returns false, having written nothing, if the row is neither. @first_part is as brief_text() returns it. */
bool brief_syscall(struct formatter *formatter, const struct row *row, struct text *out, size_t *first_part);
