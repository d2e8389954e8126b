/* The functions of one binary, by address. A name is demangled only when it is first shown, as few ever are. */
#pragma once

#include <pthread.h>

#include "base/containers/arena.h"
#include "base/containers/vec.h"

struct code_symbol {
	uint64_t address, size;
	const char *name; /* as the file has it, in the table's arena */
	_Atomic(const struct slice *) shown;
	int rank, index;       /* the highest rank wins an address, and then the lowest index */
	bool is_label;	       /* the file gives no size, so @size is only the most that it can be */
	bool is_plt;	       /* it only jumps to the function of that name */
	bool is_unsure;	       /* other code had these addresses at another time */
	uint32_t bytes_before; /* of the same function, if this is only a piece of it */
};

struct function_table {
	VEC(struct code_symbol) all;
	struct arena arena;
};

/* Call it after adding functions and before finding any. It keeps one for each address. */
void function_table_sort(struct function_table *table);
void function_table_free(struct function_table *table);

/* Returns NULL if no function holds the address. */
struct code_symbol *function_table_find(const struct function_table *table, uint64_t address);

/* The name is safe to display, has readable slack, and never moves. All callers must pass the same @lock. */
struct slice function_shown_name(struct function_table *table, struct code_symbol *function, pthread_mutex_t *lock);
