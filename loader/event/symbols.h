/* The kernel's symbols, from the text of /proc/kallsyms. Immutable, so any thread may look one up. */
#pragma once

#include "base/text.h"

struct symbol {
	struct span name, module; /* the module is "[name]" or empty; both are printable ASCII with readable slack */
	uint64_t address, size;
	bool is_code; /* and not just where some code ends */
};

struct symbols;

/* Takes over @kallsyms. Lines that make no sense are skipped. */
struct symbols *symbols_parse(struct text kallsyms);
void symbols_free(struct symbols *symbols);

/* A symbol reaches to the next one; the last matches only its own address. */
bool symbols_find(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* A linear search. */
bool symbols_address_of(const struct symbols *symbols, struct span name, uint64_t *address);

/* As symbols_find(), but of several names for one address it gives the last in the list, as perf does. */
bool symbols_find_last_alias(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* These two are for before it is shared. The first drops the symbols of the modules, as "[name]", that fail the test.
 */
void symbols_keep_modules(struct symbols *symbols, bool (*test)(const void *context, struct span module),
			  const void *context);
void symbols_move(struct symbols *symbols, uint64_t distance);
