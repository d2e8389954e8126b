/*
 * Any thread can read a file at any offset, through one descriptor. We use pread() and never mmap(), because a mapped
 * file that shrinks would raise SIGBUS.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/text/text.h"

struct file {
	int fd;
	_Atomic(uint64_t) size; /* when it was opened, unless it is followed */
	bool is_pipe;		/* then only pipe_read() works */
	struct stat status;
	const char *path; /* set once the descriptor has been given up */
};

/* The path "-" means standard input. file_open() accepts only a regular file. */
bool file_open(struct file *file, const char *path, struct error *err);
bool file_open_or_pipe(struct file *file, const char *path, struct error *err);
void file_close(struct file *file);

/*
 * Closes the descriptor, to stay under the limit on open files. Each later read opens @path, which must outlive @file.
 */
void file_release_descriptor(struct file *file, const char *path);

bool file_read(const struct file *file, uint64_t offset, size_t size, void *out, struct error *err);
bool file_append(const struct file *file, uint64_t offset, uint64_t size, struct text *out, struct error *err);

enum pipe_status { PIPE_GAVE, PIPE_SILENT, PIPE_ENDED /* or the read failed */ };
enum { WAIT_FOREVER = -1 };

/* Append the next bytes, at most @size of them, after waiting at most @milliseconds. */
enum pipe_status pipe_read(const struct file *pipe, size_t size, int milliseconds, struct text *out, struct error *err);

/* Reads a pipe or a file to its end. It does not trust the file's size, so it works in /proc too. */
bool file_load(const char *path, struct text *out, struct error *err);

/* Write all of @bytes. On failure errno says why. */
bool file_write(int fd, struct slice bytes);
