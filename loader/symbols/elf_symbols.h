/*
 * This module reads the function symbols of a program or library that a recording names. It gives none unless the file
 * on this machine is proven to be the one that was recorded.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "loader/symbols/symbols.h"

enum { LONGEST_BUILD_ID = 20 };

/* The bytes are padded with zeros, as old recordings do not give the length. */
struct build_id {
	uint8_t bytes[LONGEST_BUILD_ID];
	uint8_t len; /* 0 if there is none */
};

struct build_id build_id_from(struct slice bytes);
bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* @notes are ELF notes in this machine's byte order. */
struct build_id build_id_in_notes(struct slice notes);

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
};

struct binary {
	const char *path;
	struct slice name; /* safe to display, with readable slack */
	struct build_id build_id;
	bool is_id_listed; /* the id is from the recording's list of paths, and not from the mapping's own record */
	uint64_t inode, generation; /* 0 if not recorded */
	int64_t first_mapped;	    /* a time in the recording; 0 if it has none */

	/* The members below are private. */
	atomic_bool is_loaded;
	VEC(struct segment) segments;
	VEC(struct function) functions;
	struct arena names;
};

/*
 * Finds the function at file offset @offset, and loads the symbols on first use. The address in @found is a file offset
 * too. Any thread may call it, but all must pass the same @lock.
 */
bool binary_find(struct binary *binary, const struct binary_search *search, pthread_mutex_t *lock, uint64_t offset,
		 struct symbol *found);
void binary_free(struct binary *binary);
