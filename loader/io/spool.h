/*
 * A spool is an unlinked temporary file for data that cannot be read twice or from the middle: pipes and compressed
 * streams.
 */
#pragma once

#include <pthread.h>

#include "base/containers/vec.h"
#include "base/io/file.h"

struct spool {
	struct file file;
	_Atomic(uint64_t) end;

	pthread_mutex_t lock; /* guards the members below, and the chunks */
	VEC(struct spool_chunk *) chunks;
	size_t bytes_held;
};

/*
 * The file is made in $TMPDIR, or else /var/tmp. A spool whose descriptor is -1 was never opened, and may be closed
 * too.
 */
bool spool_open(struct spool *spool, struct error *err);
void spool_close(struct spool *spool);

/*
 * Any thread may call these two. spool_put() takes over @bytes, and leaves it empty. A chunk stays in memory until its
 * first reader compresses and writes it, which spares the one thread that reads the source. If the readers fall behind,
 * spool_put() writes the chunk itself.
 */
struct spool_chunk *spool_put(struct spool *spool, struct text *bytes, struct error *err);
bool spool_get(struct spool *spool, struct spool_chunk *chunk, struct text *out, struct error *err);

/*
 * These two make a plain copy, which has no chunks. Append to it, and then let it replace the original file, whose
 * stat() result is kept.
 */
bool spool_append(struct spool *spool, struct slice bytes, uint64_t *offset, struct error *err);
void spool_replace(const struct spool *copy, struct file *original);
