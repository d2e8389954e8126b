/* Folds the rows of a property list away under the row that they are indented beneath. */
#pragma once

#include "base/containers/property_list.h"

/* All zeros folds nothing. */
struct folds {
	VEC(bool) is_folded; /* by row of the whole list */
	VEC(size_t) sources; /* for each row that is shown, its number in the whole list */
};

void folds_free(struct folds *folds);

/* Fills @shown afresh with the rows of @all that are not folded away. It borrows their text. */
void folds_apply(struct folds *folds, const struct property_list *all, struct property_list *shown);

/*
 * Folds or unfolds the shown @row; or, if nothing is under it, folds the row that it is under. Returns the number of
 * that row, among those shown.
 */
size_t folds_toggle(struct folds *folds, const struct property_list *all, size_t row);
