/* Events record only a pointer to a constant string. This table, from tracefs's printk_formats, gives the text. */
#pragma once

#include <stdatomic.h>

#include "base/containers/arena.h"
#include "base/containers/idmap.h"
#include "base/containers/vec.h"

struct printk_string {
	uint64_t address;
	struct slice text;
	_Atomic(struct program *) program; /* compiled when it is first printed as a format */
};

struct printk_strings {
	struct idmap addresses;
	VEC(struct printk_string *) all;
};

/* Leaves in @line what is between the quotes, as the kernel has escaped it. Returns false if it has no string. */
bool printk_strings_read_line(struct slice *line, uint64_t *address);

void printk_strings_parse(struct printk_strings *strings, struct slice text, struct arena *arena);
void printk_strings_free(struct printk_strings *strings);
struct printk_string *printk_strings_find(const struct printk_strings *strings, uint64_t address);
