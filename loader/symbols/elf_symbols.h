/* The functions of a program or library that a recording names. None is given unless the file is proven to be the one.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "loader/symbols/symbols.h"

enum { LONGEST_BUILD_ID = 20 };

/* Padded with zeros, as old recordings do not tell its length. */
struct build_id {
	uint8_t bytes[LONGEST_BUILD_ID];
	uint8_t len; /* 0 if there is none */
};

struct build_id build_id_from(struct slice bytes);
bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* From ELF notes in this machine's byte order. */
struct build_id build_id_in_notes(struct slice notes);

/* Both numbers are nanoseconds. */
struct recording_date {
	enum { DATE_UNKNOWN, DATE_IF_THIS_BOOT, DATE_KNOWN } certainty;
	int64_t time_of_day_offset; /* added to a time in the recording, it gives the time since 1970 */
	int64_t not_after;	    /* since 1970; a copy can be any amount later than the recording */
};

/* Where files may be looked for, and what can vouch for one that has no build id. */
struct binary_search {
	const char *symfs; /* NULL, or a tree that the user says is the target's */
	bool is_same_host;
	struct recording_date date; /* only on the same host */
};

struct binary {
	const char *path;
	struct slice name; /* safe to display, with readable slack */
	struct build_id build_id;
	uint64_t inode, generation; /* 0 if not recorded */
	int64_t first_mapped;	    /* a time in the recording; 0 if it has none */

	/* The binary's own. */
	atomic_bool is_loaded;
	VEC(struct segment) segments;
	VEC(struct function) functions;
	struct arena names;
};

/* Any thread may call it, with one @lock for all. @offset is in the file; the symbol's address is one too. */
bool binary_find(struct binary *binary, const struct binary_search *search, pthread_mutex_t *lock, uint64_t offset,
		 struct symbol *found);
void binary_free(struct binary *binary);
