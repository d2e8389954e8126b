#include "tests/support/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/arena.h"
#include "base/io/file.h"
#include "tests/support/check.h"

static char *folder;
static struct arena paths;

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	return remove(path);
}

static void remove_all(void)
{
	nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
	arena_free(&paths);
	free(folder);
}

const char *scratch_path(const char *name)
{
	SCOPED(text) path = { 0 };

	if (!folder) {
		folder = memory_printf("%s/trnav-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
		assert_true(mkdtemp(folder) && atexit(remove_all) == 0);
	}
	text_printf(&path, "%s/%s", folder, name);
	return arena_string(&paths, text_slice(&path));
}

const char *scratch_write(struct slice bytes, const char *name_format, ...)
{
	SCOPED(text) name = { 0 };
	va_list arguments;

	va_start(arguments, name_format);
	text_vprintf(&name, name_format, arguments);
	va_end(arguments);
	const char *path = scratch_path(text_terminated(&name));

	for (char *slash = name.at; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(scratch_path(name.at), 0700);
	}
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	assert_true(fd >= 0 && file_write(fd, bytes) && close(fd) == 0);
	return path;
}
