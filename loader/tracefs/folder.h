/* Reading the small files of a tracefs folder. Each is opened only for reading, and never waited for. */
#pragma once

#include <dirent.h>

#include "base/error.h"
#include "base/text/text.h"

#define PERMISSION_ADVICE "tracefs is normally only for root, so try sudo"

struct tracefs_folder {
	int own;
	int top; /* an instance lacks what all instances share; the same folder as @own if that is out of reach */
};

/* It goes by the files, so a copy of the folder will do too. */
bool folder_is_tracefs(const char *path);

/* A folder whose descriptors are -1 may be closed too. */
bool folder_open(struct tracefs_folder *folder, const char *path, struct error *err);
void folder_close(struct tracefs_folder *folder);

/* Appends the file @name in the folder @at. If it returns false, errno says why. */
bool folder_read(int at, const char *name, struct text *out);

/* Sets @err from errno, for the file @name. */
bool folder_fail(const char *name, struct error *err);

/* Lists the folders in @name, in the order of their names. One that cannot be read has none. */
struct subfolders {
	struct dirent **at;
	size_t count;
};

struct subfolders folder_list(int at, const char *name);
void subfolders_free(struct subfolders *subfolders);
