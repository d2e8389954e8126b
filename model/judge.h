/* Applying a selection's rule to one block, with as little decoding as will do. */
#pragma once

#include "model/selection.h"

/* The rows of @within that the rule picks. NULL if that depends on blocks that are yet to be indexed. */
const struct picks *judge_block(struct trace *trace, const struct selection_rule *rule, struct block *block,
				const struct picks *within);
