#include "loader/io/inflow.h"

#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "loader/io/spool.h"

enum {
	READ_SIZE = 1 << 20,
	TAIL_SIZE = 64,
	MILLISECONDS_BETWEEN_LOOKS = 1000, /* inotify tells nothing of another machine's writes */
};

struct inflow {
	struct file pipe; /* closed if the source is a file */
	struct spool copy;
	int notifier;
	struct text bytes; /* of a pipe, the latest read; of a file, its last few, to tell if it was written anew */
};

static bool open_copy(struct source *source, struct inflow *inflow, struct error *err)
{
	if (!spool_open(&inflow->copy, err))
		return false;
	inflow->pipe = source->file;
	source->file =
		(struct file){ .fd = inflow->copy.file.fd, .size = source->head.len, .status = inflow->pipe.status };
	return spool_append(&inflow->copy, text_slice(&source->head), &(uint64_t){ 0 }, err);
}

static bool read_tail(const struct file *file, uint64_t size, struct text *tail, struct error *err)
{
	tail->len = 0;
	return file_append(file, size - MIN(size, TAIL_SIZE), MIN(size, TAIL_SIZE), tail, err);
}

static bool watch_file(struct source *source, struct inflow *inflow, struct error *err)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", source->file.fd);
	inflow->notifier = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	inotify_add_watch(inflow->notifier, path, IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF);
	return read_tail(&source->file, source->file.size, &inflow->bytes, err);
}

bool inflow_open(struct source *source, const struct growth_ops *ops, struct error *err)
{
	struct inflow *inflow = NEW(struct inflow);

	*inflow = (struct inflow){ .pipe.fd = -1, .notifier = -1 };
	source->growth = (struct growth){ .ops = ops, .inflow = inflow };
	if (source->file.is_pipe) {
		source->growth.kind = GROWS_FROM_PIPE;
		return open_copy(source, inflow, err);
	}
	source->growth.kind = source->options.follows == FOLLOWS_ALL ? GROWS_AS_WRITTEN : GROWS_IN_PARTS;
	return source->growth.kind == GROWS_IN_PARTS || watch_file(source, inflow, err);
}

void inflow_free(struct inflow *inflow)
{
	if (!inflow)
		return;
	file_close(&inflow->pipe);
	if (inflow->notifier >= 0)
		close(inflow->notifier);
	text_free(&inflow->bytes);
	free(inflow);
}

/* Returns false if it was @stop_fd that ended the wait. */
static bool await_input(int fd, int stop_fd, int milliseconds)
{
	struct pollfd both[] = { { .fd = fd, .events = POLLIN }, { .fd = stop_fd, .events = POLLIN } };

	poll(both, COUNT_OF(both), milliseconds);
	return !both[1].revents;
}

/* No byte is read that there is no room for. One read takes all that a pipe can hold. */
static enum reception receive_pipe(struct source *source, struct inflow *inflow, int stop_fd, struct error *cause)
{
	uint64_t room = source_room_in_spool(source, source->file.fd, source->file.size, cause);
	bool goes_on = room && await_input(inflow->pipe.fd, stop_fd, WAIT_FOREVER);

	inflow->bytes.len = 0;
	enum pipe_status status =
		room ? pipe_read(&inflow->pipe, (size_t)MIN(room, READ_SIZE), 0, &inflow->bytes, cause) : PIPE_SILENT;

	if (spool_append(&inflow->copy, text_slice(&inflow->bytes), &(uint64_t){ 0 }, cause))
		source->file.size = inflow->copy.end;
	if (goes_on && status != PIPE_ENDED && !cause->is_set)
		return RECEPTION_GOES_ON;
	file_close(&inflow->pipe);
	return status == PIPE_ENDED && !cause->is_set ? RECEPTION_ENDED : RECEPTION_STOPPED;
}

static bool is_replaced(const struct source *source)
{
	struct stat now;

	return strcmp(source->path, "-") != 0 &&
	       (stat(source->path, &now) < 0 || now.st_ino != source->file.status.st_ino ||
		now.st_dev != source->file.status.st_dev);
}

static enum reception receive_file(struct source *source, struct inflow *inflow, int stop_fd, struct error *cause)
{
	struct file *file = &source->file;
	SCOPED(text) tail = { 0 };
	struct stat now = { 0 };
	char notices[4096];

	fstat(file->fd, &now);
	bool goes_on = await_input(inflow->notifier, stop_fd,
				   (uint64_t)now.st_size == file->size ? MILLISECONDS_BETWEEN_LOOKS : 0);

	while (read(inflow->notifier, notices, sizeof(notices)) > 0)
		continue;
	bool was_replaced = is_replaced(source);

	fstat(file->fd, &now);
	if ((uint64_t)now.st_size < file->size || !read_tail(file, file->size, &tail, &(struct error){ 0 }) ||
	    !slice_equal(text_slice(&tail), text_slice(&inflow->bytes)))
		error_set(cause, NO_OFFSET, "the file was truncated, so what it held is gone");
	else if (read_tail(file, (uint64_t)now.st_size, &inflow->bytes, cause))
		file->size = (uint64_t)now.st_size;
	if (was_replaced)
		error_set(cause, NO_OFFSET, "the file was replaced or removed; this is all of the old one");
	return goes_on && !cause->is_set ? RECEPTION_GOES_ON : RECEPTION_STOPPED;
}

enum reception inflow_receive(struct source *source, int stop_fd, struct error *cause)
{
	if (source->growth.kind == GROWS_IN_PARTS)
		return RECEPTION_ENDED;
	return (source->growth.kind == GROWS_FROM_PIPE ? receive_pipe : receive_file)(source, source->growth.inflow,
										      stop_fd, cause);
}
