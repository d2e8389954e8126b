/* The idmap is keyed by a string's hash. If another string already has that hash, the next higher key is tried. */
#include "base/containers/string_table.h"

uint32_t string_table_find(const struct string_table *table, struct slice bytes)
{
	uint32_t number;

	for (uint64_t hash = slice_hash(bytes); (number = idmap_find(&table->hashes, hash)) != IDMAP_ABSENT; hash++)
		if (slice_equal(table->all.at[number], bytes))
			break;
	return number;
}

uint32_t string_table_add(struct string_table *table, struct slice bytes)
{
	uint32_t number;

	for (uint64_t hash = slice_hash(bytes); (number = idmap_add(&table->hashes, hash)) < table->all.count; hash++)
		if (slice_equal(table->all.at[number], bytes))
			return number;
	vec_push(table->all, arena_slice(&table->arena, bytes));
	return number;
}

void string_table_free(struct string_table *table)
{
	vec_free(table->all);
	idmap_free(&table->hashes);
	arena_free(&table->arena);
}

void string_table_save(const struct string_table *table, struct text *out)
{
	text_varint(out, table->all.count);
	vec_each(string, table->all)
		text_counted(out, *string);
}

void string_table_load(struct string_table *table, struct varints *in)
{
	for (size_t count = varint_take_count(in, 1), i = 0; i < count && !in->has_failed; i++)
		if (string_table_add(table, varint_take_counted(in)) != i)
			varints_fail(in);
}
