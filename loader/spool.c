#include "loader/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/codec.h"

enum { COPY_SIZE = 1 << 20 };

static const char *folder(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && chosen[0] ? chosen : "/var/tmp";
}

static bool fail(struct error *err)
{
	return error_set(err, NO_OFFSET, "cannot keep a temporary copy in %s: %s; set TMPDIR to another folder",
			 folder(), strerror(errno));
}

bool spool_open(struct spool *spool, struct error *err)
{
	char *path = memory_printf("%s/trnav-XXXXXX", folder());

	*spool = (struct spool){ { mkostemp(path, O_CLOEXEC) } };
	bool is_open = (spool->file.fd >= 0 && unlink(path) == 0) || fail(err);

	free(path);
	return is_open;
}

static bool append(struct spool *spool, struct span bytes, uint64_t *offset, struct error *err)
{
	*offset = atomic_fetch_add(&spool->end, bytes.len);
	for (size_t done = 0; done < bytes.len;) {
		ssize_t written = pwrite(spool->file.fd, bytes.at + done, bytes.len - done, (off_t)(*offset + done));

		if (written < 0)
			return fail(err);
		done += (size_t)written;
	}
	return true;
}

bool spool_put(struct spool *spool, struct span bytes, uint64_t *offset, uint32_t *size, struct error *err)
{
	SCOPED(text) packed = { 0 };

	codec_pack(CODEC_ZSTD, EFFORT_LEAST, bytes, &packed);
	*size = (uint32_t)packed.len;
	return append(spool, text_span(&packed), offset, err);
}

bool spool_get(const struct spool *spool, uint64_t offset, uint32_t size, uint32_t plain_size, struct text *out,
	       struct error *err)
{
	SCOPED(text) packed = { 0 };

	return file_append(&spool->file, offset, size, &packed, err) &&
	       codec_unpack(CODEC_ZSTD, text_span(&packed), plain_size, NO_OFFSET, out, err);
}

bool spool_whole(struct file *pipe, struct span head, struct error *err)
{
	SCOPED(text) bytes = { 0 };
	struct spool copy;
	uint64_t offset;

	text_add(&bytes, head);
	for (bool goes_on = spool_open(&copy, err); goes_on && bytes.len;) {
		goes_on = append(&copy, text_span(&bytes), &offset, err);
		bytes.len = 0;
		goes_on = goes_on && pipe_read(pipe, COPY_SIZE, WAIT_FOREVER, &bytes, err) == PIPE_GAVE;
	}
	file_close(pipe);
	*pipe = (struct file){ copy.file.fd, copy.end };
	return !err->is_set;
}
