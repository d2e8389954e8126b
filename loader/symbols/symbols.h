/* The kernel's symbols, from the text of /proc/kallsyms. Immutable, so any thread may look one up. */
#pragma once

#include "base/text/text.h"

struct symbol {
	struct slice name, module; /* the module is "[name]" or empty; both are printable ASCII with readable slack */
	uint64_t address, size;
	bool is_code; /* and not just where some code ends */
};

struct symbols;

/* Takes over @kallsyms. Lines that make no sense are skipped. */
struct symbols *symbols_parse(struct text kallsyms);
void symbols_free(struct symbols *symbols);

/* A symbol reaches to the next one; the last matches only its own address. */
bool symbols_find(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* Differs, all but surely, between tables that differ. */
uint64_t symbols_digest(const struct symbols *symbols);

/* A linear search. */
bool symbols_address_of(const struct symbols *symbols, struct slice name, uint64_t *address);

/* As symbols_find(), but of several names for one address it gives the last in the list, as perf does. */
bool symbols_find_last_alias(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* For keeping a part of the list. @marks has one for each symbol, and this sets that of the one at @address, if any. */
size_t symbols_count(const struct symbols *symbols);
void symbols_mark(const struct symbols *symbols, uint64_t address, bool *marks);
void symbols_mark_aliases(const struct symbols *symbols, uint64_t address, bool *marks); /* a linear search */

/* As kallsyms: those that are marked, and the ones that tell where they end. */
void symbols_write_marked(const struct symbols *symbols, const bool *marks, unsigned digits, struct text *out);

/* These two are for before it is shared. The first drops the symbols of the modules, as "[name]", that fail the test.
 */
void symbols_keep_modules(struct symbols *symbols, bool (*test)(const void *context, struct slice module),
			  const void *context);
void symbols_move(struct symbols *symbols, uint64_t distance);
