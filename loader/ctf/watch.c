#include "loader/ctf/watch.h"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/memory.h"

/* inotify tells nothing of another machine's writes, and a user has only so many watches. */
enum { MILLISECONDS_BETWEEN_LOOKS = 1000 };

void folder_watch_open(struct folder_watch *watch)
{
	watch->notifier = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
}

void folder_watch_close(struct folder_watch *watch)
{
	if (watch->notifier >= 0)
		close(watch->notifier);
}

void folder_watch_add(struct folder_watch *watch, const char *path)
{
	inotify_add_watch(watch->notifier, path, IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF);
}

bool folder_watch_wait(struct folder_watch *watch, int stop_fd)
{
	struct pollfd both[] = { { .fd = watch->notifier, .events = POLLIN }, { .fd = stop_fd, .events = POLLIN } };
	char notices[4096];

	poll(both, COUNT_OF(both), MILLISECONDS_BETWEEN_LOOKS);
	while (read(watch->notifier, notices, sizeof(notices)) > 0)
		continue;
	return !both[1].revents;
}
