/* Applying a selection's rule to one block, with as little decoding as will do. */
#pragma once

#include "model/filter/selection.h"

/* When to give up on a block: a pattern can take seconds over one. */
struct deadline {
	int64_t deadline;
	const atomic_bool *is_called_off;
	bool has_run_out;
};

/* The rows of @within that the rule picks. NULL if that depends on blocks yet to be indexed, or patience ran out. */
const struct row_bitmap *filter_block(struct trace *trace, const struct selection_rule *rule, struct block *block,
				      const struct row_bitmap *within, struct deadline *deadline);
