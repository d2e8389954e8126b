#include "loader/io/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/codec.h"

enum { MOST_HELD = 8 << 20 };

struct spool_chunk {
	struct text held; /* until it is written */
	bool is_claimed;  /* by a thread that will write it */
	uint64_t offset;
	size_t size, plain_size;
};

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
	sigset_t all, usual;

	/* Signals are blocked while the file has a name, so that a hang-up cannot leave it behind. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &usual);
	*spool = (struct spool){ .file = { .fd = mkostemp(path, O_CLOEXEC) }, .lock = PTHREAD_MUTEX_INITIALIZER };
	bool is_open = (spool->file.fd >= 0 && unlink(path) == 0) || fail(err);

	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	free(path);
	return is_open;
}

void spool_close(struct spool *spool)
{
	vec_each(chunk, spool->chunks) {
		text_free(&(*chunk)->held);
		free(*chunk);
	}
	vec_free(spool->chunks);
	file_close(&spool->file);
}

bool spool_append(struct spool *spool, struct slice bytes, uint64_t *offset, struct error *err)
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

static bool write_chunk(struct spool *spool, struct spool_chunk *chunk, struct error *err)
{
	SCOPED(text) packed = { 0 };

	codec_pack(CODEC_ZSTD, EFFORT_LEAST, text_slice(&chunk->held), &packed);
	chunk->size = packed.len;
	if (!spool_append(spool, text_slice(&packed), &chunk->offset, err))
		return false;
	pthread_mutex_lock(&spool->lock);
	spool->bytes_held -= chunk->held.capacity;
	text_free(&chunk->held);
	pthread_mutex_unlock(&spool->lock);
	return true;
}

struct spool_chunk *spool_put(struct spool *spool, struct text *bytes, struct error *err)
{
	struct spool_chunk *chunk = NEW(struct spool_chunk);

	*chunk = (struct spool_chunk){ .held = *bytes, .plain_size = bytes->len };
	*bytes = (struct text){ 0 };
	pthread_mutex_lock(&spool->lock);
	vec_push(spool->chunks, chunk);
	spool->bytes_held += chunk->held.capacity;
	chunk->is_claimed = spool->bytes_held > MOST_HELD;
	pthread_mutex_unlock(&spool->lock);
	return !chunk->is_claimed || write_chunk(spool, chunk, err) ? chunk : NULL;
}

bool spool_get(struct spool *spool, struct spool_chunk *chunk, struct text *out, struct error *err)
{
	SCOPED(text) packed = { 0 };

	pthread_mutex_lock(&spool->lock);
	bool is_held = chunk->held.at, is_first = !chunk->is_claimed;

	text_add(out, text_slice(&chunk->held));
	chunk->is_claimed = true;
	pthread_mutex_unlock(&spool->lock);
	/* If the write fails, the chunk stays in memory. spool_put() reports the same failure once too many do. */
	if (is_first)
		write_chunk(spool, chunk, &(struct error){ 0 });
	return is_held || (file_append(&spool->file, chunk->offset, chunk->size, &packed, err) &&
			   codec_unpack(CODEC_ZSTD, text_slice(&packed), chunk->plain_size, NO_OFFSET, out, err));
}

void spool_replace(const struct spool *copy, struct file *original)
{
	file_close(original);
	*original = (struct file){ .fd = copy->file.fd, .size = copy->end, .status = original->status };
}
