/* The formats, symbols, strings, BTF and task names that some events need, so that a cut can leave out the rest. */
#pragma once

#include "export/dat/container.h"
#include "loader/btf/subset.h"
#include "loader/print/printer.h"

struct used_task {
	int32_t id;
	struct task_name name;
	bool is_renamed;
};

struct usage {
	struct source *source;
	const struct symbols *symbols;
	uint8_t *strides; /* by type: the step between the offsets where an address may be; 0 if it is unused */
	bool *is_symbol_used, *is_string_used;
	uint64_t *words_seen;	/* a cache of the words that have been looked up */
	struct printer printer; /* finds the prototypes of functions */
	struct btf_subset btf;
	struct idmap task_numbers;
	VEC(struct used_task) tasks;
};

struct usage usage_for(struct source *source);
void usage_free(struct usage *usage);

void usage_add_event(struct usage *usage, const struct buffer *buffer, uint16_t type, struct slice payload);

/* An empty name is one that is not known. */
void usage_add_task(struct usage *usage, int32_t task, const struct task_name *name);

/* The first narrows the plan's formats, symbols and strings to those in use. The second sets its saved names. */
void usage_narrow_plan(struct usage *usage, struct dat_plan *plan);
void usage_save_names(const struct usage *usage, struct dat_plan *plan);

/* Gives the plan the part of the BTF that is in use, if there is any. Returns false if that part is damaged. */
bool usage_save_btf(struct usage *usage, struct dat_plan *plan);
