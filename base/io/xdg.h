/* This module finds the user's files for trnav, by the XDG base directory rules. */
#pragma once

#include "base/text/text.h"

/* Gives "$@variable/trnav/@name", or else "~/@fallback/trnav/@name". Returns false if neither folder is known. */
bool xdg_path(const char *variable, const char *fallback, const char *name, struct text *path);

/* Makes the folders that lead to @path, for the user alone. Errors are ignored, as opening the file reports them. */
void xdg_make_folders(char *path);
