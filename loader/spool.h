/* A temporary file, already unlinked, for what cannot be read twice or from the middle: pipes and compressed streams.
 */
#pragma once

#include "base/file.h"

struct spool {
	struct file file;
	_Atomic(uint64_t) end;
};

/* In $TMPDIR, or else /var/tmp. Close it with file_close(). */
bool spool_open(struct spool *spool, struct error *err);

/* Any thread may call these. A piece is compressed, lightly. */
bool spool_put(struct spool *spool, struct span bytes, uint64_t *offset, uint32_t *size, struct error *err);
bool spool_get(const struct spool *spool, uint64_t offset, uint32_t size, uint32_t plain_size, struct text *out,
	       struct error *err);

/* Make @pipe a plain temporary copy of @head and all that is still to come from it. */
bool spool_whole(struct file *pipe, struct span head, struct error *err);
