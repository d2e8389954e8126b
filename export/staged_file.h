/*
 * A file, or a folder of files, that appears under its name whole or not at all: it is written beside it, and renamed
 * at the end. Only its owner may write it, and nobody may read it who could not read its inputs, or what it replaces.
 */
#pragma once

#include "loader/recording.h"

/* Replacing a folder deletes all that it holds, so only a folder of the kind that is being written is replaced. */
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
	mode_t readers;			/* who may read it besides the owner, provided that it can be given to @group */
	gid_t group;
	struct staged_file *next; /* in the list of all that have a temporary name */
};

/*
 * These refuse a name that is taken. With @may_replace they accept a regular file, or a folder that is empty or of this
 * @kind, but never one of @input's files. The struct must not move until it is freed. Free it even after a failure.
 */
bool staged_file_open(struct staged_file *file, const char *path, bool may_replace, const struct recording *input,
		      struct error *err);
bool staged_folder_open(struct staged_file *folder, const char *path, const struct folder_kind *kind, bool may_replace,
			const struct recording *input, struct error *err);

bool staged_file_write(struct staged_file *file, struct slice bytes, struct error *err);
/* Overwrites bytes that have already been written. */
bool staged_file_patch(struct staged_file *file, uint64_t offset, struct slice bytes, struct error *err);
/* Opens an unlinked file on the same disk, which the caller closes. */
bool staged_file_open_scratch(const struct staged_file *file, struct file *scratch, struct error *err);

/* Appends to a file in the folder. The file is opened anew each time, as there may be thousands. */
bool staged_folder_append(struct staged_file *folder, const char *member, struct slice bytes, struct error *err);

/* Sets @err to the path and the cause in errno. Returns false. */
bool staged_file_fail(const struct staged_file *file, struct error *err);

/* Gives the output its final name and its permissions. */
bool staged_file_commit(struct staged_file *file, struct error *err);

/* Removes what was not committed. */
void staged_file_free(struct staged_file *file);

/*
 * Removes every temporary name, and lets no thread make another. It is for a program that must end at once, and it
 * never allocates.
 */
void staged_files_abandon(void);
