/*
 * A binary is a program or library that a recording names, or the code that one process compiled as it ran. It gives
 * nothing unless the file on this machine is proven to be the one that was recorded. Each of its parts is read when it
 * is first needed, and any thread may ask.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "loader/binaries/build_id.h"
#include "loader/binaries/function_table.h"
#include "loader/symbols/symbols.h"

#define VDSO_PATH "[vdso]"

/* This says when a recording was made. Both numbers are in nanoseconds. */
struct recording_date {
	enum { DATE_UNKNOWN, DATE_IF_THIS_BOOT, DATE_KNOWN } certainty;
	int64_t time_of_day_offset; /* added to a time in the recording, it gives the time since 1970 */
	int64_t not_after;	    /* since 1970; a copy can be any amount later than the recording */
};

/* This says where to look for files, and how to verify one that has no build id. */
struct binary_search {
	const char *symfs; /* NULL, or a tree that the user says is the target's */
	bool is_same_host;
	struct recording_date date; /* only on the same host */
	pthread_mutex_t lock;	    /* guards the above, what a binary is verified by, and all that is read for one */
};

/* This is why an address in a binary has no name. */
enum namelessness {
	NAMELESS_NONE,
	NAMELESS_ABSENT,
	NAMELESS_REBUILT,
	NAMELESS_UNPROVEN,
	NAMELESS_DAMAGED,
	NAMELESS_STRIPPED,
	NAMELESS_UNLISTED, /* it has a whole table, but nothing at that address */
	NAMELESS_NO_MAP,
	NAMELESS_FOREIGN_MAP,
	NAMELESS_COUNT
};

struct segment {
	uint64_t offset, size, address;
};

struct binary {
	const char *path;
	struct slice name; /* safe to display, with readable slack */
	struct build_id build_id;
	bool is_id_listed;     /* the id is from the recording's list of paths, and not from the mapping's own record */
	bool is_jit;	       /* the path is that of a perf-PID.map, and an offset is an address */
	bool counts_in_memory; /* an offset is from where its first byte was loaded, and not in the file */
	bool is_older;	       /* it was mapped before the recording began */
	uint64_t inode, generation; /* 0 if not recorded */
	int64_t first_mapped;	    /* a time in the recording; 0 if it has none */
	struct binary_search *search;
	atomic_bool has_lacked_name; /* some lookup has failed, for the reason in @namelessness */
	enum namelessness namelessness;

	/* The members below are private to this folder. */
	atomic_bool is_loaded;
	VEC(struct segment) segments;
	struct function_table functions;
	struct unwind_table *unwind_table;
	struct debug_info *debug_info;
};

/* Gives the address that the file's own tables have for file offset @offset. Returns false if there is none. */
bool binary_address(struct binary *binary, uint64_t offset, uint64_t *address);

/* Finds the function at file offset @offset. The address in @found is a file offset too. */
bool binary_find(struct binary *binary, uint64_t offset, struct symbol *found);
void binary_free(struct binary *binary);
