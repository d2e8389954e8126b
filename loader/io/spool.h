/* A temporary file, already unlinked, for what cannot be read twice or from the middle: pipes and compressed streams.
 */
#pragma once

#include <pthread.h>

#include "base/containers/vec.h"
#include "base/io/file.h"

struct spool {
	struct file file;
	_Atomic(uint64_t) end;

	pthread_mutex_t lock; /* guards the rest, and what the pieces hold */
	VEC(struct spool_piece *) pieces;
	size_t bytes_held;
};

/* In $TMPDIR, or else /var/tmp. One that was never opened has a descriptor of -1, and may be closed too. */
bool spool_open(struct spool *spool, struct error *err);
void spool_close(struct spool *spool);

/*
 * Any thread may call these. A piece stays in memory for its first reader to compress and write, so that the one
 * thread that reads the source need not; but if the readers fall behind, it does. The first empties @bytes.
 */
struct spool_piece *spool_put(struct spool *spool, struct text *bytes, struct error *err);
bool spool_get(struct spool *spool, struct spool_piece *piece, struct text *out, struct error *err);

/* For a plain copy, which has no pieces: add to it, and at last put it in the place of the original, whose status
 * stays. */
bool spool_append(struct spool *spool, struct slice bytes, uint64_t *offset, struct error *err);
void spool_replace(const struct spool *copy, struct file *original);
