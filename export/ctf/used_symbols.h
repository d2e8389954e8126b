/* CTF has no table of symbols, so those of the kernel that an export's events point at go in comments. */
#pragma once

#include "model/formatter.h"

/* NULL, which the other calls accept, unless one table serves all the recording. */
struct used_symbols *used_symbols_new(const struct recording *recording);
void used_symbols_free(struct used_symbols *used);

/* Any thread may call it. */
void used_symbols_add(struct used_symbols *used, struct formatter *formatter, const struct row *row);

/* As lines of TSDL; none if no symbol was used. */
void used_symbols_write(const struct used_symbols *used, struct text *out);
