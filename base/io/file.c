#include "base/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 20 };

static bool is_pipe(const struct stat *status)
{
	return S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode);
}

/* A file of tracefs, such as trace_pipe, passes for an empty regular one, but can only be read in turn. */
static bool is_tracefs_stream(const struct file *file)
{
	struct statfs system;

	return !file->status.st_size && fstatfs(file->fd, &system) == 0 &&
	       (system.f_type == TRACEFS_MAGIC || system.f_type == DEBUGFS_MAGIC);
}

static const char *why_not_a_file(const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return "is a directory";
	return is_pipe(status) ? "is a pipe, not a file" : "is a terminal or a device, not a file or a pipe";
}

static bool is_wanted(const struct stat *status, bool may_be_pipe, struct error *err)
{
	return S_ISREG(status->st_mode) || (may_be_pipe && is_pipe(status)) ||
	       error_set(err, NO_OFFSET, "%s", why_not_a_file(status));
}

static bool open_wanted(struct file *file, const char *path, bool may_be_pipe, struct error *err)
{
	bool is_input = strcmp(path, "-") == 0;

	*file = (struct file){ .fd = -1 };
	/* The kind of file is checked before opening too, as opening a device can have side effects. */
	if (!is_input && stat(path, &file->status) == 0 && !is_wanted(&file->status, may_be_pipe, err))
		return false;
	/* O_NONBLOCK keeps open() from waiting on a FIFO that has no writer. */
	file->fd = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (file->fd < 0 || fstat(file->fd, &file->status) < 0)
		error_set(err, NO_OFFSET, "%s", strerror(errno));
	else if (is_wanted(&file->status, may_be_pipe, err))
		file->is_pipe = is_pipe(&file->status) || (may_be_pipe && is_tracefs_stream(file));
	if (!file->is_pipe)
		file->size = (uint64_t)file->status.st_size;
	/* A larger pipe buffer means fewer context switches between the writer and us. */
	if (file->is_pipe)
		fcntl(file->fd, F_SETPIPE_SZ, PIPE_SIZE);
	if (err->is_set)
		file_close(file);
	return !err->is_set;
}

bool file_open_or_pipe(struct file *file, const char *path, struct error *err)
{
	return open_wanted(file, path, true, err);
}

bool file_open(struct file *file, const char *path, struct error *err)
{
	return open_wanted(file, path, false, err);
}

void file_release_descriptor(struct file *file, const char *path)
{
	file_close(file);
	file->path = path;
}

void file_close(struct file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

static bool read_by_path(const struct file *file, uint64_t offset, size_t size, void *out, struct error *err)
{
	struct error fault = { 0 };
	struct file again;

	if (!file_open(&again, file->path, &fault))
		return error_set(err, offset, "cannot open it again: %s", fault.text);
	bool is_same = again.status.st_dev == file->status.st_dev && again.status.st_ino == file->status.st_ino;
	bool is_read = is_same ? file_read(&again, offset, size, out, err)
			       : error_set(err, offset, "the file has been replaced since it was opened");

	file_close(&again);
	return is_read;
}

bool file_read(const struct file *file, uint64_t offset, size_t size, void *out, struct error *err)
{
	if (file->path)
		return read_by_path(file, offset, size, out, err);
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(file->fd, (char *)out + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += (size_t)got;
		else if (got == 0)
			return error_set(err, offset + done, "the file has shrunk since it was opened");
		else if (errno != EINTR)
			return error_set(err, offset + done, "cannot read: %s", strerror(errno));
	}
	return true;
}

bool file_append(const struct file *file, uint64_t offset, uint64_t size, struct text *out, struct error *err)
{
	/* On a 32-bit machine a file can be larger than memory's addresses. */
	if (size > PTRDIFF_MAX - out->len)
		return error_set(err, offset, "%" PRIu64 " bytes are more than this machine can hold at once", size);
	if (!file_read(file, offset, (size_t)size, text_room(out, (size_t)size), err))
		return false;
	out->len += (size_t)size;
	return true;
}

enum pipe_status pipe_read(const struct file *pipe, size_t size, int milliseconds, struct text *out, struct error *err)
{
	for (;;) {
		int ready = poll(&(struct pollfd){ .fd = pipe->fd, .events = POLLIN }, 1, milliseconds);
		ssize_t got = ready > 0 ? read(pipe->fd, text_room(out, size), size) : -1;

		if (!ready)
			return PIPE_SILENT;
		if (got >= 0) {
			out->len += (size_t)got;
			return got ? PIPE_GAVE : PIPE_ENDED;
		}
		if (errno != EINTR && errno != EAGAIN) {
			error_set(err, NO_OFFSET, "cannot read: %s", strerror(errno));
			return PIPE_ENDED;
		}
	}
}

bool file_load(const char *path, struct text *out, struct error *err)
{
	struct file file;

	if (!file_open_or_pipe(&file, path, err))
		return false;
	while (pipe_read(&file, PIPE_SIZE, WAIT_FOREVER, out, err) == PIPE_GAVE)
		continue;
	file_close(&file);
	return !err->is_set;
}

bool file_write(int fd, struct slice bytes)
{
	while (bytes.len) {
		ssize_t written = write(fd, bytes.at, bytes.len);

		if (written >= 0)
			bytes = slice_from(bytes, (size_t)written);
		else if (errno != EINTR)
			return false;
	}
	return true;
}
