/*
 * A string table numbers distinct strings in the order in which they are added. A zeroed struct is an empty table. It
 * is not thread-safe.
 */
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

/* For a given @hash this is one-to-one, so keys that differ in just one part never collide. */
static inline uint64_t hash_mixed(uint64_t hash, uint64_t part)
{
	hash = (hash ^ part) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
	return hash ^ hash >> 29;
}

/*
 * The hash is the same on every machine. The last word overlaps the one before it, which avoids a loop over the tail.
 */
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
/* Returns IDMAP_ABSENT if the string is not there. Any thread may call it while no thread adds. */
uint32_t string_table_find(const struct string_table *table, struct slice bytes);
void string_table_free(struct string_table *table);

/* Loading a saved table into an empty one gives each string the same number again. */
void string_table_save(const struct string_table *table, struct text *out);
void string_table_load(struct string_table *table, struct varints *in);
