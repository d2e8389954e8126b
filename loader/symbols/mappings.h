/*
 * What lay at each address of each process, and of the kernel, at each moment. It is told of changes in any order, by
 * one thread at a time; once it is finished, any thread may look things up.
 */
#pragma once

#include "base/containers/idmap.h"
#include "loader/symbols/elf_symbols.h"

enum { KERNEL_PROCESS = -1 };

enum mapping_kind {
	MAPPING_FILE,
	MAPPING_KERNEL,
	MAPPING_MODULE,
	MAPPING_FUNCTION, /* code that the kernel has made, such as a BPF program */
	MAPPING_UNNAMED,
	/* Not mappings, but where a process's history begins. */
	MAPPING_FORKED,
	MAPPING_FRESH,
	/* Nor are these. After a doubt, what the process had before its latest fork or exec may have been replaced. */
	MAPPING_EXECUTED,
	MAPPING_DOUBT,
};

struct mapping {
	int32_t process;
	enum mapping_kind kind;
	int64_t moment;
	uint64_t start, size;
	uint64_t offset; /* of its start in the file; for a fork, the parent */
	uint32_t binary;
	uint32_t serial; /* the mappings' own */
};

struct mappings {
	struct binary_search search;
	VEC(struct mapping) all;
	VEC(struct binary *) binaries;
	/* The mappings' own. */
	VEC(struct mappings_hole) holes;
	struct idmap binary_hashes;
	struct arena arena;
	pthread_mutex_t loading;
};

void mappings_init(struct mappings *mappings);
void mappings_free(struct mappings *mappings);

/* The number of the binary that has this path and the identity of @like, added if it is new. */
uint32_t mappings_binary(struct mappings *mappings, struct slice path, struct slice name, const struct binary *like);
void mappings_add(struct mappings *mappings, struct mapping mapping);
/* Changes may have gone untold after @from and up to @to. */
void mappings_add_hole(struct mappings *mappings, int64_t from, int64_t to);
void mappings_finish(struct mappings *mappings);

/* The latest change to the process by then, which stands for all that it has mapped. NULL if there is none. */
const struct mapping *mappings_state(const struct mappings *mappings, int32_t process, int64_t moment);

/* NULL if nothing is known to be there. */
const struct mapping *mappings_find(const struct mappings *mappings, const struct mapping *state, uint64_t address);
