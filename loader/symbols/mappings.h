/*
 * The mappings tell what lay at each address of each process, and of the kernel, at each moment. Changes may be added
 * in any order, by one thread at a time. After mappings_finish(), any thread may look things up.
 *
 * No address space is ever built. The changes are sorted by process and time, and a lookup walks back through those of
 * its process, and from a fork on through those of the parent.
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
	/* These two begin a process's history: with its parent's mappings, or with none. */
	MAPPING_FORKED,
	MAPPING_FRESH,
	/*
	 * These two map nothing either. MAPPING_DOUBT stands where records were lost, after which what the process had
	 * before its latest fork or exec may have been replaced.
	 */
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
	uint32_t serial; /* set by mappings_add(); breaks ties in time */
};

struct mappings {
	struct binary_search search;
	VEC(struct mapping) all;
	VEC(struct binary *) binaries;
	/* The members below are private. */
	VEC(struct mappings_loss) losses;
	struct idmap binary_hashes;
	struct arena arena;
	pthread_mutex_t loading;
};

void mappings_init(struct mappings *mappings);
void mappings_free(struct mappings *mappings);

/* Returns the number of the binary that has this path and the identity of @like, and adds it if it is new. */
uint32_t mappings_binary(struct mappings *mappings, struct slice path, struct slice name, const struct binary *like);
void mappings_add(struct mappings *mappings, struct mapping mapping);
/* Notes that records of changes may have been lost after @from and up to @to. */
void mappings_add_loss(struct mappings *mappings, int64_t from, int64_t to);
void mappings_finish(struct mappings *mappings);

/* Returns the process's latest change up to @moment, or NULL. It stands for all that the process had mapped by then. */
const struct mapping *mappings_state(const struct mappings *mappings, int32_t process, int64_t moment);

/* Returns NULL if nothing is known to be at @address. */
const struct mapping *mappings_find(const struct mappings *mappings, const struct mapping *state, uint64_t address);
