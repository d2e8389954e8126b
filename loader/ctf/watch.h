/* A watch waits for changes in some folders. One thread may wait while another adds folders. */
#pragma once

#include <stdbool.h>

struct folder_watch {
	int notifier; /* -1 if inotify is not to be had */
};

void folder_watch_open(struct folder_watch *watch);
void folder_watch_close(struct folder_watch *watch);

/* A folder may be added more than once. */
void folder_watch_add(struct folder_watch *watch, const char *path);

/* Waits for a change, but a second at most. Returns false if @stop_fd, which may be -1, is readable. */
bool folder_watch_wait(struct folder_watch *watch, int stop_fd);
