/* A file that appears under its name whole or not at all: it is written beside it, and renamed at the end. */
#pragma once

#include "loader/recording.h"

struct staged_file {
	char *path, *temporary_path;
	int fd;
	bool may_replace;
};

/* Refuses a name that is taken, unless it @may_replace a regular file; never one of @input's. Free it even after a
 * failure. */
bool staged_file_open(struct staged_file *file, const char *path, bool may_replace, const struct recording *input,
		      struct error *err);
bool staged_file_write(struct staged_file *file, struct span bytes, struct error *err);
bool staged_file_commit(struct staged_file *file, struct error *err);

/* Removes what was not committed. */
void staged_file_free(struct staged_file *file);
