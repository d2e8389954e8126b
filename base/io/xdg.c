#include "base/io/xdg.h"

#include <stdlib.h>

bool xdg_path(const char *variable, const char *fallback, const char *name, struct text *path)
{
	const char *folder = getenv(variable), *home = getenv("HOME");

	if (folder && folder[0] == '/')
		text_printf(path, "%s/trnav/%s", folder, name);
	else if (home && home[0] == '/')
		text_printf(path, "%s/%s/trnav/%s", home, fallback, name);
	return path->len;
}
