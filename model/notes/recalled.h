/*
 * All the marks of an open recording that are known from before: those that the user stored, and those that it carries.
 */
#pragma once

#include "model/notes/store.h"

struct recalled_mark {
	const struct source *source; /* NULL in one that stands for no mark */
	struct kept_mark kept;
	bool is_carried;
};

/* All zeros is empty. */
struct recalled {
	VEC(struct fingerprint) fingerprints; /* by source */
	/*
	 * Those with the best claim to a letter are first: the user's own before those carried, and the latest of each.
	 */
	VEC(struct recalled_mark) marks;
	struct arena notes;
	struct error fault; /* tells of the first notebook that could not be read */
};

/* The fingerprints must be ready. It reads no events. */
void recalled_load(struct recalled *recalled, struct trace *trace);
void recalled_free(struct recalled *recalled);
