/* Where a user's own files of this program are. */
#pragma once

#include "base/text/text.h"

/* "$@variable/trnav/@name", or else "~/@fallback/trnav/@name". False if neither folder is known. */
bool xdg_path(const char *variable, const char *fallback, const char *name, struct text *path);
