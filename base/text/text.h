/*
 * A text is a growable buffer of bytes, whose appends are fast enough to print millions of lines. A zeroed struct is an
 * empty text.
 */
#pragma once

#include <stdarg.h>

#include "base/io/bytes.h"
#include "base/memory.h"
#include "base/text/slice.h"

struct text {
	char *at;
	size_t len, capacity;
};

/*
 * This many bytes beyond any reserved room may be read and written too, so that short copies can have a fixed size.
 * Other comments call them "slack".
 */
enum { TEXT_SLACK = 32 };

void text_grow(struct text *text, size_t extra);
void text_free(struct text *text);

/* A sink takes a part of some long output. It returns false if no more is wanted. */
typedef bool text_sink(struct slice part);

/* Once @text is long, this hands it to @sink and empties it. Returns false if the sink does. @sink may be NULL. */
bool text_drain(struct text *text, text_sink *sink);

/* Make room for @extra more bytes and return where they go. The caller adds to len. */
static inline __attribute__((always_inline)) char *text_room(struct text *text, size_t extra)
{
	if (UNLIKELY(text->len + extra + TEXT_SLACK > text->capacity))
		text_grow(text, extra);
	/* A text with any capacity has storage, which the compiler cannot tell. */
	if (!text->at)
		__builtin_unreachable();
	return text->at + text->len;
}

static inline void text_add(struct text *text, struct slice bytes)
{
	char *room = text_room(text, bytes.len);

	if (bytes.len)
		memcpy(room, bytes.at, bytes.len);
	text->len += bytes.len;
}

/* This is a faster text_add(), for bytes that are followed by at least TEXT_SLACK readable ones. */
static inline void text_add_padded(struct text *text, struct slice bytes)
{
	char *room = text_room(text, bytes.len);

	memcpy(room, bytes.at, TEXT_SLACK);
	if (UNLIKELY(bytes.len > TEXT_SLACK))
		memcpy(room, bytes.at, bytes.len);
	text->len += bytes.len;
}

static inline __attribute__((always_inline)) void text_string(struct text *text, const char *string)
{
	text_add(text, slice_of(string));
}

static inline __attribute__((always_inline)) void text_char(struct text *text, char c)
{
	*text_room(text, 1) = c;
	text->len++;
}

/* Appends an integer as @size bytes, not as digits. */
static inline __attribute__((always_inline)) void text_binary(struct text *text, uint64_t value, unsigned size,
							      bool swap)
{
	store_unsigned(text_room(text, size), value, size, swap);
	text->len += size;
}

/* Does nothing when @count is negative, which suits padding. */
static inline void text_repeat(struct text *text, char c, ptrdiff_t count)
{
	if (count <= 0)
		return;
	char *room = text_room(text, (size_t)count);

	memset(room, c, TEXT_SLACK);
	if (UNLIKELY(count > TEXT_SLACK))
		memset(room, c, (size_t)count);
	text->len += (size_t)count;
}

static inline struct slice text_slice(const struct text *text)
{
	return (struct slice){ text->at ? text->at : "", text->len };
}

/* Returns the text as a C string, which is valid until the text next changes. */
static inline const char *text_terminated(struct text *text)
{
	*text_room(text, 1) = '\0';
	return text->at;
}

void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* Insert @count copies of @c before byte @at. */
void text_insert_fill(struct text *text, size_t at, char c, ptrdiff_t count);
