/* Applying a selection's rule to one block, with as little decoding as will do. */
#pragma once

#include "model/selection.h"

/* When to give up on a block: a pattern can take seconds over one. */
struct patience {
	int64_t deadline;
	const atomic_bool *is_called_off;
	bool has_run_out;
};

/* The rows of @within that the rule picks. NULL if that depends on blocks yet to be indexed, or patience ran out. */
const struct picks *judge_block(struct trace *trace, const struct selection_rule *rule, struct block *block,
				const struct picks *within, struct patience *patience);
