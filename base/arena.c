#include "base/arena.h"

#include <stdlib.h>

#include "base/text.h"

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

static char *copy_with_zeros(struct arena *arena, struct span span, size_t zeros)
{
	char *copy = arena_alloc(arena, span.len + zeros);

	return span.len ? memcpy(copy, span.at, span.len) : copy;
}

char *arena_string(struct arena *arena, struct span span)
{
	return copy_with_zeros(arena, span, 1);
}

struct span arena_span(struct arena *arena, struct span span)
{
	return (struct span){ copy_with_zeros(arena, span, TEXT_SLACK), span.len };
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
