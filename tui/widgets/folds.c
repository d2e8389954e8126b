#include "tui/widgets/folds.h"

void folds_free(struct folds *folds)
{
	vec_free(folds->is_folded);
	vec_free(folds->sources);
}

static size_t count_under(const struct property_list *all, size_t row)
{
	size_t end = row + 1;

	while (end < all->rows.count && all->rows.at[end].depth > all->rows.at[row].depth)
		end++;
	return end - row - 1;
}

void folds_apply(struct folds *folds, const struct property_list *all, struct property_list *shown)
{
	property_list_free(shown);
	folds->sources.count = 0;
	while (folds->is_folded.count < all->rows.count)
		vec_push(folds->is_folded, false);
	for (size_t i = 0; i < all->rows.count; i++) {
		struct property row = all->rows.at[i];
		size_t hidden = folds->is_folded.at[i] ? count_under(all, i) : 0;

		if (hidden) {
			SCOPED(text) value = { 0 };

			text_printf(&value, "%s [+%zu]", row.value, hidden);
			row.value = arena_string(&shown->arena, text_slice(&value));
		}
		vec_push(shown->rows, row);
		vec_push(folds->sources, i);
		i += hidden;
	}
}

size_t folds_toggle(struct folds *folds, const struct property_list *all, size_t row)
{
	const size_t *sources = folds->sources.at;
	unsigned depth = all->rows.at[sources[row]].depth;

	if (depth && !count_under(all, sources[row]))
		while (row && all->rows.at[sources[row]].depth >= depth)
			row--;
	folds->is_folded.at[sources[row]] ^= true;
	return row;
}
