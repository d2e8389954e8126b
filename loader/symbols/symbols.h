/*
 * This is the kernel's symbol table, from the text of /proc/kallsyms. Once it is shared it does not change, so any
 * thread may look up a symbol.
 */
#pragma once

#include "base/text/text.h"

struct symbol {
	struct slice name, module; /* the module is "[name]" or empty; both are printable ASCII with readable slack */
	uint64_t address, size;
	bool is_code; /* a text symbol, other than _etext and _einittext */
};

/* Can an address past its start be taken as part of it? One that seems huge is followed by memory with no symbols. */
static inline bool symbol_is_function(const struct symbol *symbol)
{
	enum { LARGEST_FUNCTION = 128 * 1024 };

	return symbol->is_code && symbol->size <= LARGEST_FUNCTION;
}

struct symbols;

/* Takes over @kallsyms. Lines that make no sense are skipped. */
struct symbols *symbols_parse(struct text kallsyms);
void symbols_free(struct symbols *symbols);

/* A symbol reaches to the next one; the last matches only its own address. */
bool symbols_find(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* @index is below symbols_count(), and counts by address. Returns false if that symbol's name is not printable. */
bool symbols_get(const struct symbols *symbols, size_t index, struct symbol *found);

/* Returns the lowest address of a symbol that is not below @address, or UINT64_MAX if there is none. */
uint64_t symbols_first_from(const struct symbols *symbols, uint64_t address);

/* Returns a hash, by which to tell whether two tables are the same. */
uint64_t symbols_digest(const struct symbols *symbols);

/* This takes a linear search. */
bool symbols_address_of(const struct symbols *symbols, struct slice name, uint64_t *address);

/* This is symbols_find(), except that of several names for one address it gives the last in kallsyms, as perf does. */
bool symbols_find_last_alias(const struct symbols *symbols, uint64_t address, struct symbol *found);

/*
 * These serve to export a part of the table. @marks has an entry for each of the symbols_count() symbols, and
 * symbols_mark() sets that of the symbol which holds @address.
 */
size_t symbols_count(const struct symbols *symbols);
void symbols_mark(const struct symbols *symbols, uint64_t address, bool *marks);
void symbols_mark_aliases(const struct symbols *symbols, uint64_t address, bool *marks); /* a linear search */

/* Writes the marked symbols as kallsyms does. Each is followed by the next symbol, which tells where it ends. */
void symbols_write_marked(const struct symbols *symbols, const bool *marks, unsigned digits, struct text *out);

/*
 * These two change the table, so call them before it is shared. The first drops the symbols of each module, given as
 * "[name]", that fails @test.
 */
void symbols_keep_modules(struct symbols *symbols, bool (*test)(const void *context, struct slice module),
			  const void *context);
void symbols_move(struct symbols *symbols, uint64_t distance);
