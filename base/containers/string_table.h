/* Numbers each distinct string, in the order in which they come. All zeros is an empty one. Not thread-safe. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/idmap.h"
#include "base/containers/vec.h"
#include "base/io/varint.h"

struct string_table {
	VEC(struct slice) all; /* each is followed by a NUL and readable slack, and never moves */
	struct idmap hashes;
	struct arena arena;
};

/* For any @hash it is one-to-one, so keys that differ in just one part never collide. */
static inline uint64_t hash_mixed(uint64_t hash, uint64_t part)
{
	hash = (hash ^ part) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
	return hash ^ hash >> 29;
}

/* The same on every machine. The last word overlaps the one before. */
static inline uint64_t slice_hash(struct slice bytes)
{
	uint64_t hash = bytes.len * 0xc2b2ae3d27d4eb4f, last = 0;

	for (size_t at = 0; at + 8 < bytes.len; at += 8)
		hash = hash_mixed(hash, load_u64(bytes.at + at, HOST_IS_BIG_ENDIAN));
	if (bytes.len >= 8)
		last = load_u64(bytes.at + bytes.len - 8, HOST_IS_BIG_ENDIAN);
	else if (bytes.len >= 4)
		last = (uint64_t)load_u32(bytes.at, HOST_IS_BIG_ENDIAN) << 32 |
		       load_u32(bytes.at + bytes.len - 4, HOST_IS_BIG_ENDIAN);
	else
		for (size_t at = 0; at < bytes.len; at++)
			last = last << 8 | (uint8_t)bytes.at[at];
	return hash_mixed(hash, last);
}

uint32_t string_table_add(struct string_table *table, struct slice bytes);
/* IDMAP_ABSENT if it is not there. Any thread may call it while none adds. */
uint32_t string_table_find(const struct string_table *table, struct slice bytes);
void string_table_free(struct string_table *table);

/* Loading into an empty table gives the same numbers. */
void string_table_save(const struct string_table *table, struct text *out);
void string_table_load(struct string_table *table, struct varints *in);
