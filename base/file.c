#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_open(struct file *file, const char *path, struct error *err)
{
	struct stat status;

	/* O_NONBLOCK, so that a FIFO with no writer gets its message instead of a hang. */
	file->fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status) < 0)
		error_set(err, NO_OFFSET, "%s", strerror(errno));
	else if (S_ISDIR(status.st_mode))
		error_set(err, NO_OFFSET, "is a directory, not a recording");
	else if (!S_ISREG(status.st_mode))
		error_set(err, NO_OFFSET, "is a pipe or a device; save the recording to a file first");
	else
		file->size = (uint64_t)status.st_size;
	if (err->is_set)
		file_close(file);
	return !err->is_set;
}

void file_close(struct file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

bool file_read(const struct file *file, uint64_t offset, size_t size, void *out, struct error *err)
{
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

bool file_append(const struct file *file, uint64_t offset, size_t size, struct text *out, struct error *err)
{
	if (!file_read(file, offset, size, text_room(out, size), err))
		return false;
	out->len += size;
	return true;
}

bool file_write(int fd, struct span bytes)
{
	while (bytes.len) {
		ssize_t written = write(fd, bytes.at, bytes.len);

		if (written >= 0)
			bytes = span_from(bytes, (size_t)written);
		else if (errno != EINTR)
			return false;
	}
	return true;
}
