#include "loader/tracefs/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_SIZE = 16 << 10 };

static int open_folder(int at, const char *name)
{
	return openat(at, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool has_file(int at, const char *name)
{
	return faccessat(at, name, F_OK, 0) == 0;
}

static bool has_buffers(int at)
{
	return has_file(at, "trace_clock") && has_file(at, "per_cpu");
}

bool folder_is_tracefs(const char *path)
{
	int folder = open_folder(AT_FDCWD, path);

	if (folder < 0)
		return false;
	bool is_tracefs = has_buffers(folder);

	close(folder);
	return is_tracefs;
}

bool folder_open(struct tracefs_folder *folder, const char *path, struct error *err)
{
	folder->own = open_folder(AT_FDCWD, path);
	if (folder->own < 0)
		return error_set(err, NO_OFFSET, "%s", strerror(errno));
	bool has_top = !has_file(folder->own, "saved_cmdlines") && has_file(folder->own, "../../instances") &&
		       faccessat(folder->own, "../../events/header_page", R_OK, AT_EACCESS) == 0;

	folder->top = open_folder(folder->own, has_top ? "../.." : ".");
	return folder->top >= 0 || error_set(err, NO_OFFSET, "%s", strerror(errno));
}

void folder_close(struct tracefs_folder *folder)
{
	if (folder->own >= 0)
		close(folder->own);
	if (folder->top >= 0)
		close(folder->top);
}

bool folder_read(int at, const char *name, struct text *out)
{
	int fd = openat(at, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	ssize_t got;

	if (fd < 0)
		return false;
	do {
		got = read(fd, text_room(out, READ_SIZE), READ_SIZE);
		out->len += (size_t)MAX(got, 0);
	} while (got > 0 || (got < 0 && errno == EINTR));
	int cause = errno;

	close(fd);
	errno = cause;
	return got == 0;
}

bool folder_fail(const char *name, struct error *err)
{
	const char *advice = "";

	if (errno == EACCES)
		advice = "; " PERMISSION_ADVICE;
	else if (errno == EPERM)
		advice = "; the kernel may be locked down, which /sys/kernel/security/lockdown tells";
	return error_set(err, NO_OFFSET, "%s: %s%s", name, strerror(errno), advice);
}

static int may_be_subfolder(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN);
}

struct subfolders folder_list(int at, const char *name)
{
	struct subfolders subfolders = { 0 };
	int count = scandirat(at, name, &subfolders.at, may_be_subfolder, versionsort);

	subfolders.count = (size_t)MAX(count, 0);
	return subfolders;
}

void subfolders_free(struct subfolders *subfolders)
{
	for (size_t i = 0; i < subfolders->count; i++)
		free(subfolders->at[i]);
	free(subfolders->at);
}
