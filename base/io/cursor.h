/*
 * A cursor is a bounds-checked reader over bytes in memory or a range of a file. Failure is sticky: after one, every
 * read gives zero or nothing. So a parser reads like its format, and checks once, before a value sizes an allocation or
 * drives a loop.
 */
#pragma once

#include "base/error.h"
#include "base/io/file.h"
#include "base/text/slice.h"
#include "base/text/text.h"

struct cursor {
	const char *data; /* NULL when reading @file */
	const struct file *file;
	uint64_t at, end;
	uint64_t origin;  /* the file offset of byte 0 */
	bool is_unpacked; /* the bytes were decompressed, so every offset is reported as @origin */
	bool swap;
	struct error *err;
	struct text window; /* the part of @file that was read last */
	uint64_t window_at;
};

struct cursor cursor_over(struct slice bytes, uint64_t origin, bool swap, struct error *err);
struct cursor cursor_in_file(const struct file *file, uint64_t offset, bool swap, struct error *err);
void cursor_free(struct cursor *cursor);

static inline bool cursor_ok(const struct cursor *cursor)
{
	return !cursor->err->is_set;
}

static inline uint64_t cursor_left(const struct cursor *cursor)
{
	return cursor->at < cursor->end ? cursor->end - cursor->at : 0;
}

static inline uint64_t cursor_offset(const struct cursor *cursor)
{
	return cursor->origin + (cursor->is_unpacked ? 0 : cursor->at);
}

/* @what names the item in an error. Bytes from a file are valid until the cursor's next read. */
bool cursor_skip(struct cursor *cursor, uint64_t size, const char *what);
struct slice cursor_bytes(struct cursor *cursor, uint64_t size, const char *what);
struct slice cursor_string(struct cursor *cursor, const char *what);
uint64_t cursor_integer(struct cursor *cursor, unsigned size, const char *what);

#define cursor_u8(cursor, what) ((uint8_t)cursor_integer(cursor, 1, what))
#define cursor_u16(cursor, what) ((uint16_t)cursor_integer(cursor, 2, what))
#define cursor_u32(cursor, what) ((uint32_t)cursor_integer(cursor, 4, what))
#define cursor_u64(cursor, what) cursor_integer(cursor, 8, what)
