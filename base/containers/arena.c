#include "base/containers/arena.h"

#include <stdlib.h>

#include "base/text/text.h"

enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 65536 };

struct arena_chunk {
	struct arena_chunk *older;
	uint64_t data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (!arena->newest || size > arena->size - arena->used) {
		size_t chunk_size = MAX(size, CLAMP(arena->size * 2, FIRST_CHUNK, LARGEST_CHUNK));
		struct arena_chunk *chunk = memory_zeroed(1, sizeof(*chunk) + chunk_size);

		chunk->older = arena->newest;
		*arena = (struct arena){ .newest = chunk, .size = chunk_size };
	}
	arena->used += size;
	return (char *)arena->newest->data + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

static char *copy_with_zeros(struct arena *arena, struct slice slice, size_t zeros)
{
	char *copy = arena_alloc(arena, slice.len + zeros);

	return slice.len ? memcpy(copy, slice.at, slice.len) : copy;
}

char *arena_string(struct arena *arena, struct slice slice)
{
	return copy_with_zeros(arena, slice, 1);
}

struct slice arena_slice(struct arena *arena, struct slice slice)
{
	return (struct slice){ copy_with_zeros(arena, slice, TEXT_SLACK), slice.len };
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_chunk *older = arena->newest->older;

		free(arena->newest);
		arena->newest = older;
	}
	*arena = (struct arena){ 0 };
}
