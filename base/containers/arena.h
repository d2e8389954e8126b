/*
 * An arena holds many small allocations that are freed together. A zeroed struct is an empty arena. It is not
 * thread-safe.
 */
#pragma once

#include "base/memory.h"
#include "base/text/slice.h"

struct arena {
	struct arena_chunk *newest;
	size_t used, size;
};

/* The memory is zeroed, and aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_string(struct arena *arena, struct slice slice) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

/* Copies @slice, followed by the TEXT_SLACK readable bytes that text_add_padded() needs. */
struct slice arena_slice(struct arena *arena, struct slice slice);
