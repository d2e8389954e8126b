/* Adds up the weights of equal stacks, in bounded memory: when that is full, it writes them and begins again. */
#pragma once

#include "export/writer.h"

struct stack_total {
	struct span stack;
	uint64_t weight;
};

/* Set the first member; the rest starts as zeros. */
struct stack_totals {
	struct export *export;
	struct idmap numbers; /* by a hash of the stack */
	VEC(struct stack_total) totals;
	struct arena arena;
	size_t bytes;
};

/* Both return false if the export cannot go on. */
bool stack_totals_add(struct stack_totals *totals, struct span stack, uint64_t weight);
bool stack_totals_flush(struct stack_totals *totals);

void stack_totals_free(struct stack_totals *totals);
