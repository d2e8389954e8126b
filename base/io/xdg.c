#include "base/io/xdg.h"

#include <stdlib.h>
#include <sys/stat.h>

bool xdg_path(const char *variable, const char *fallback, const char *name, struct text *path)
{
	const char *folder = getenv(variable), *home = getenv("HOME");

	if (folder && folder[0] == '/')
		text_printf(path, "%s/trnav/%s", folder, name);
	else if (home && home[0] == '/')
		text_printf(path, "%s/%s/trnav/%s", home, fallback, name);
	return path->len;
}

void xdg_make_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, S_IRWXU);
	}
}
