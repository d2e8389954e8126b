/*
 * A file, or a folder of files, that appears under its name whole or not at all: it is written beside it, and renamed
 * at the end. Only its owner may write it, and nobody may read it who could not read its inputs, or what it replaces.
 */
#pragma once

#include "loader/recording.h"

/* What a folder must be for it to be replaced, which deletes all that it holds. */
struct folder_kind {
	const char *name; /* as in "a CTF trace" */
	const char *main_member;
	bool (*recognise)(const char *member, struct slice head);
};

struct staged_file {
	char *path, *temporary_path;
	int fd;
	bool may_replace;
	const struct folder_kind *kind; /* NULL for a file */
	mode_t readers;			/* besides the owner, provided that it can be given to @group */
	gid_t group;
	struct staged_file *next; /* among those that have a temporary name */
};

/*
 * These refuse a name that is taken, unless they @may_replace a regular file, or a folder that is empty or of this
 * @kind; never one of @input's. It must not move until it is freed. Free it even after a failure.
 */
bool staged_file_open(struct staged_file *file, const char *path, bool may_replace, const struct recording *input,
		      struct error *err);
bool staged_folder_open(struct staged_file *folder, const char *path, const struct folder_kind *kind, bool may_replace,
			const struct recording *input, struct error *err);

bool staged_file_write(struct staged_file *file, struct slice bytes, struct error *err);
/* Over bytes that have been written. */
bool staged_file_patch(struct staged_file *file, uint64_t offset, struct slice bytes, struct error *err);
/* A file with no name on the same disk, which the caller closes. */
bool staged_file_open_scratch(const struct staged_file *file, struct file *scratch, struct error *err);

/* It holds no descriptor for @member, as there may be thousands. */
bool staged_folder_append(struct staged_file *folder, const char *member, struct slice bytes, struct error *err);

/* Says that it cannot be written, and why by errno. Returns false. */
bool staged_file_fail(const struct staged_file *file, struct error *err);

bool staged_file_commit(struct staged_file *file, struct error *err);

/* Removes what was not committed. */
void staged_file_free(struct staged_file *file);

/* For a program that ends at once: removes every temporary name, and lets no thread make another. It never allocates.
 */
void staged_files_abandon(void);
