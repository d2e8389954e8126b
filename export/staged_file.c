#include "export/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(const struct staged_file *file, const char *cause, struct error *err)
{
	return error_set(err, NO_OFFSET, "%s: %s", file->path, cause);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Of a recording that is a directory, any file in it counts. */
static bool is_part_of(const struct source *source, const char *path, const struct stat *taken)
{
	SCOPED(text) parent = { 0 };
	struct stat own, folder;

	text_printf(&parent, "%.*s.", (int)(span_basename(span_of(path)).at - path), path);
	return (fstat(source->file.fd, &own) == 0 && is_same_file(&own, taken)) ||
	       (source->folder && stat(source->folder, &own) == 0 && stat(text_terminated(&parent), &folder) == 0 &&
		is_same_file(&own, &folder));
}

static bool check_name(const struct staged_file *file, const struct recording *input, mode_t *mode, struct error *err)
{
	struct stat taken;

	if (lstat(file->path, &taken) < 0)
		return errno == ENOENT || fail(file, strerror(errno), err);
	if (!S_ISREG(taken.st_mode))
		return fail(file, "exists, and is not a regular file", err);
	vec_each(source, input->sources)
		if (is_part_of(*source, file->path, &taken))
			return fail(file, "is the recording itself", err);
	*mode = taken.st_mode & ACCESSPERMS;
	return file->may_replace || fail(file, "exists already", err);
}

bool staged_file_open(struct staged_file *file, const char *path, bool may_replace, const struct recording *input,
		      struct error *err)
{
	const char *slash = strrchr(path, '/');
	mode_t mode = DEFFILEMODE;

	*file = (struct staged_file){ memory_string(path), NULL, -1, may_replace };
	if (!check_name(file, input, &mode, err))
		return false;
	char *temporary = memory_printf("%.*s.trnav-%08x", slash ? (int)(slash + 1 - path) : 0, path, arc4random());

	file->fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (file->fd < 0) {
		fail(file, strerror(errno), err);
		free(temporary);
		return false;
	}
	file->temporary_path = temporary;
	return true;
}

bool staged_file_write(struct staged_file *file, struct span bytes, struct error *err)
{
	return file_write(file->fd, bytes) || fail(file, strerror(errno), err);
}

bool staged_file_commit(struct staged_file *file, struct error *err)
{
	int fd = file->fd;

	file->fd = -1;
	if (close(fd) < 0)
		return fail(file, strerror(errno), err);
	/* Not RENAME_NOREPLACE, which network file systems refuse. */
	if (!file->may_replace && access(file->path, F_OK) == 0)
		return fail(file, "exists already", err);
	if (rename(file->temporary_path, file->path) < 0)
		return fail(file, strerror(errno), err);
	free(file->temporary_path);
	file->temporary_path = NULL;
	return true;
}

void staged_file_free(struct staged_file *file)
{
	if (file->temporary_path && file->fd >= 0)
		close(file->fd);
	if (file->temporary_path)
		unlink(file->temporary_path);
	free(file->temporary_path);
	free(file->path);
	*file = (struct staged_file){ 0 };
}
