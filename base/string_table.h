/* Numbers each distinct string, in the order in which they come. All zeros is an empty one. Not thread-safe. */
#pragma once

#include "base/arena.h"
#include "base/idmap.h"
#include "base/varint.h"
#include "base/vec.h"

struct string_table {
	VEC(struct span) all; /* each is followed by a NUL and readable slack, and never moves */
	struct idmap hashes;
	struct arena arena;
};

uint64_t span_hash(struct span bytes);

uint32_t string_table_add(struct string_table *table, struct span bytes);
void string_table_free(struct string_table *table);

/* Loading into an empty table gives the same numbers. */
void string_table_save(const struct string_table *table, struct text *out);
void string_table_load(struct string_table *table, struct varints *in);
