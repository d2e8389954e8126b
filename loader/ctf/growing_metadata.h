/*
 * This module keeps up with metadata files that are being written. One that has grown is parsed whole, and its trace
 * then replaces the earlier one. Event types that are alike are shared, so only the new classes add any.
 */
#pragma once

#include "loader/ctf/ctf.h"

struct growing_folder {
	const char *name; /* within the directory: empty, or with a final slash */
	const char *metadata_path;
	uint32_t trace;	      /* its number; IDMAP_ABSENT while the metadata is of no use */
	struct error failure; /* tells why that is */
	struct stat status;   /* of the metadata when it was last read */

	/* The members below are private. */
	size_t stored_size;
	uint64_t stored_hash;
	struct ctf_trace *parsed; /* waits for a declaration */
};

struct growing_metadata {
	VEC(struct growing_folder) folders;

	/* The members below are private. */
	struct string_table identities;	 /* from a trace's UUID, or else its folder, to its number */
	VEC(struct ctf_trace *) retired; /* blocks and types still refer to these */
};

/* Parses the files that have changed. Returns false if one has done anything but grow. */
bool growing_metadata_look(struct growing_metadata *growing, struct ctf *ctf, struct error *err);

/* Is a declaration worth its cost? That takes new classes, or with @is_last any new text. */
bool growing_metadata_has_news(const struct growing_metadata *growing, const struct ctf *ctf, bool is_last);

/* In a declaration, plans the traces that have news, and puts them in ctf->traces. */
void growing_metadata_declare(struct growing_metadata *growing, struct ctf *ctf, bool is_last, struct error *err);

void growing_metadata_free(struct growing_metadata *growing);
