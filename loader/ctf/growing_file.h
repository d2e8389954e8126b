/* This module keeps track of one stream file that is being written, and finds how much of it can be listed. */
#pragma once

#include "loader/ctf/ctf.h"

struct growing_file {
	struct ctf_file *file; /* once it is taken, its size is that of the packets which can be listed */
	size_t folder;
	bool is_taken;
	bool has_news; /* in it or in its metadata; the caller clears this */

	/* The members below are private. */
	struct stat written;
	size_t head_size;
	uint64_t head_hash;
};

/*
 * Looks at the file again. Returns false if it is no longer what it was; its blocks then cannot be read once renewed.
 */
bool growing_file_look(struct growing_file *growing, struct error *err);

/* Takes the file for a stream, if its first packet tells for which. With @is_last, a damaged one is taken too. */
void growing_file_take(struct growing_file *growing, struct ctf *ctf, bool is_last);

/*
 * Extends the file's size over the packets that are whole, and whose events the metadata describes. With @is_last it
 * waits for nothing, and leaves out only a last packet that is unfinished.
 */
void growing_file_advance(struct growing_file *growing, bool is_last);
