/* CTF has no table of symbols, so those of the kernel that an export's events point at go in comments. */
#pragma once

#include "model/formatter.h"

/* Returns NULL unless one table of symbols serves the whole recording. The other calls accept NULL. */
struct used_symbols *used_symbols_new(const struct recording *recording);
void used_symbols_free(struct used_symbols *used);

/* Notes the symbols that the row points at. Any thread may call it. */
void used_symbols_add(struct used_symbols *used, struct formatter *formatter, const struct row *row);

/* Appends a TSDL comment for each symbol that was used. */
void used_symbols_write(const struct used_symbols *used, struct text *out);
