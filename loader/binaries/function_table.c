#include "loader/binaries/function_table.h"

#include "loader/binaries/demangle.h"

/* The best name of an address comes first. */
static int compare_functions(const void *left, const void *right)
{
	const struct code_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	return COMPARE(a->index, b->index);
}

void function_table_sort(struct function_table *table)
{
	size_t kept = 0;

	vec_sort(table->all, compare_functions);
	vec_each(function, table->all) {
		struct code_symbol *before = kept ? &table->all.at[kept - 1] : NULL;
		uint64_t distance = before ? function->address - before->address : 0;

		if (before && (!distance || (function->is_label && !before->is_label && distance < before->size)))
			continue;
		if (before && before->is_label)
			before->size = MIN(before->size, distance);
		table->all.at[kept++] = *function;
	}
	table->all.count = kept;
}

void function_table_free(struct function_table *table)
{
	vec_free(table->all);
	arena_free(&table->arena);
}

struct code_symbol *function_table_find(const struct function_table *table, uint64_t address)
{
	size_t below = vec_count_leading(one, table->all, one->address <= address);
	struct code_symbol *function = below ? &table->all.at[below - 1] : NULL;

	return function && address - function->address < function->size ? function : NULL;
}

struct slice function_shown_name(struct function_table *table, struct code_symbol *function, pthread_mutex_t *lock)
{
	SCOPED(text) text = { 0 };

	if (function->shown)
		return *function->shown;
	demangle_for_display(function->name, &text);
	if (function->is_plt) {
		struct slice version = text_slice(&text);

		text.len = slice_cut(&version, '@').len;
		text_string(&text, "@plt");
	}
	text_string(&text, function->is_unsure ? " (reused address)" : "");
	pthread_mutex_lock(lock);
	if (!function->shown) {
		struct slice shown = arena_slice(&table->arena, text_slice(&text));

		function->shown = arena_copy(&table->arena, &shown, sizeof(shown));
	}
	pthread_mutex_unlock(lock);
	return *function->shown;
}
