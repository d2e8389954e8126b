/* Reading at an offset, from any thread, through one descriptor. Never mmap: a file that shrinks would raise SIGBUS. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct file {
	int fd;
	uint64_t size; /* when it was opened */
};

/* "-" is standard input. Only a regular file is accepted. */
bool file_open(struct file *file, const char *path, struct error *err);
void file_close(struct file *file);

bool file_read(const struct file *file, uint64_t offset, size_t size, void *out, struct error *err);
bool file_append(const struct file *file, uint64_t offset, size_t size, struct text *out, struct error *err);

/* Write all of @bytes. On failure errno says why. */
bool file_write(int fd, struct span bytes);
