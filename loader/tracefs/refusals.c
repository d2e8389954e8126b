/* The paths in tracefs that must not be opened, or cannot be, and what to do instead. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "loader/tracefs/folder.h"
#include "loader/tracefs/reader.h"

static bool is_at_usual_place(const char *path)
{
	return strstr(path, "/kernel/tracing") || strstr(path, "/kernel/debug/tracing");
}

static bool check_follows(const struct source *source, struct error *err)
{
	if (source->options.follows == FOLLOWS_ALL)
		return true;
	return error_set(err, NO_OFFSET,
			 "reading it takes the events out of the kernel's buffers; `trnav --follow` does that, and "
			 "shows them as they come. To leave them there, open the file `trace` in tracefs; to save "
			 "them, run `trace-cmd extract`");
}

static bool check_folder(const struct source *source, struct error *err)
{
	SCOPED(subfolders) subfolders = { 0 };

	if (folder_is_tracefs(source->path))
		return check_follows(source, err);
	if (!is_at_usual_place(source->path) || strcmp(source->name, "tracing") != 0)
		return true;
	subfolders = folder_list(AT_FDCWD, source->path);
	return subfolders.count ||
	       error_set(err, NO_OFFSET, "tracefs is not mounted there; run: mount -t tracefs nodev %s", source->path);
}

/* A file is in the tracefs folder itself, or in its per_cpu/cpuN. */
static bool lies_in_tracefs(struct slice folder)
{
	SCOPED(text) path = { 0 };

	text_add(&path, folder);
	if (folder_is_tracefs(text_terminated(&path)))
		return true;
	text_string(&path, "../..");
	return folder_is_tracefs(text_terminated(&path));
}

static bool check_file(const struct source *source, struct error *err)
{
	char path[PATH_MAX];

	if (!realpath(source->path, path))
		return true;
	struct slice whole = slice_of(path), name = slice_basename(whole);
	bool has_pages = slice_is(name, "trace_pipe_raw") || slice_is(name, "snapshot_raw");
	/* The kernel frees its buffers when this file is closed. */
	bool frees_buffers = slice_is(name, "free_buffer");

	if (!(has_pages || frees_buffers || slice_is(name, "trace_pipe")) ||
	    !lies_in_tracefs((struct slice){ whole.at, whole.len - name.len }))
		return true;
	if (frees_buffers)
		return error_set(err, NO_OFFSET, "is a control of tracefs, and holds no events");
	if (has_pages)
		return error_set(err, NO_OFFSET,
				 "has one CPU's pages without their formats; give --follow the tracefs folder itself");
	return check_follows(source, err);
}

bool tracefs_check_path(const struct source *source, struct error *err)
{
	struct stat status;

	if (strcmp(source->path, "-") == 0)
		return true;
	/* A folder that is closed cannot be recognised by its files. */
	if (is_at_usual_place(source->path) && faccessat(AT_FDCWD, source->path, R_OK, AT_EACCESS) < 0 &&
	    errno == EACCES)
		return error_set(err, NO_OFFSET, "%s; " PERMISSION_ADVICE, strerror(errno));
	if (stat(source->path, &status) < 0)
		return true;
	if (S_ISDIR(status.st_mode))
		return check_folder(source, err);
	/* The kernel's files have no size, so one that has is a copy. */
	return status.st_size || check_file(source, err);
}
