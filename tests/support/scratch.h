/* A temporary folder, which is made when it is first needed and removed when the test program ends. */
#pragma once

#include "base/text/text.h"

/* The paths last as long as the folder. */
const char *scratch_path(const char *name);

/* Writes the file of that name, and any folders that lead to it. Returns its path. */
const char *scratch_write(struct slice bytes, const char *name_format, ...) PRINTF_LIKE(2);
