/*
 * The mappings tell what lay at each address of each process, and of the kernel, at each moment. Changes may be added
 * in any order, by one thread at a time, and count once they are published. Any thread may look things up after
 * mappings_finish(), and meanwhile too if the mappings grow.
 *
 * No address space is ever built. The changes are sorted by process and time, and a lookup walks back through those of
 * its process, and from a fork on through those of the parent.
 */
#pragma once

#include "base/containers/idmap.h"
#include "loader/binaries/binary.h"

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
	VEC(struct mapping) added; /* since the last publication */
	VEC(struct binary *) binaries;
	atomic_bool grows; /* set it before any lookup that may meet a publication */

	/* The members below are private. */
	VEC(struct mapping) all;
	uint32_t next_serial, publications;
	VEC(struct mappings_loss) losses;
	bool have_losses_changed;
	struct idmap binary_hashes;
	struct arena arena;
	pthread_mutex_t lock; /* guards @all, @binaries and @publications while they grow */
};

void mappings_init(struct mappings *mappings);
void mappings_free(struct mappings *mappings);

/* Returns the number of the binary that has this path and the identity of @like, and adds it if it is new. */
uint32_t mappings_binary(struct mappings *mappings, struct slice path, struct slice name, const struct binary *like);
void mappings_add(struct mappings *mappings, struct mapping mapping);
/* Notes that records of changes may have been lost after @from and up to @to. */
void mappings_add_loss(struct mappings *mappings, int64_t from, int64_t to);
void mappings_forget_losses(struct mappings *mappings);

/* These cost a pass over all changes. The second is the last publication. */
void mappings_publish(struct mappings *mappings);
void mappings_finish(struct mappings *mappings);

/* Returns a number that stands for all that the process had mapped at @moment, or 0 if nothing is known of it. */
uint64_t mappings_state(struct mappings *mappings, int32_t process, int64_t moment);

/* Gives what lay at @address, and returns its binary. Returns NULL if nothing is known to have been there. */
struct binary *mappings_find(struct mappings *mappings, int32_t process, int64_t moment, uint64_t address,
			     struct mapping *found);

/* Calls @visit on each binary in which an address has been looked up in vain. */
void mappings_visit_nameless(struct mappings *mappings, void (*visit)(void *context, const struct binary *binary),
			     void *context);
