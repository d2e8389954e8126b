#include "base/text/text.h"

#include <stdio.h>
#include <stdlib.h>

void text_grow(struct text *text, size_t extra)
{
	text->capacity = MAX(text->len + extra + TEXT_SLACK, text->capacity * 2);
	text->at = memory_resize(text->at, text->capacity, 1);
}

void text_free(struct text *text)
{
	free(text->at);
	*text = (struct text){ 0 };
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
	enum { USUAL_LENGTH = 128 };
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(text_room(text, USUAL_LENGTH), USUAL_LENGTH, format, arguments);
	if (length >= USUAL_LENGTH)
		vsnprintf(text_room(text, (size_t)length), (size_t)length + 1, format, again);
	va_end(again);
	text->len += (size_t)MAX(length, 0);
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(text, format, arguments);
	va_end(arguments);
}

void text_insert_fill(struct text *text, size_t at, char c, ptrdiff_t count)
{
	if (count <= 0)
		return;
	text_room(text, (size_t)count);
	memmove(text->at + at + count, text->at + at, text->len - at);
	memset(text->at + at, c, (size_t)count);
	text->len += (size_t)count;
}

bool text_drain(struct text *text, text_sink *sink)
{
	enum { LONG_TEXT = 1 << 20 };
	struct slice whole = text_slice(text);

	if (!sink || text->len < LONG_TEXT)
		return true;
	text->len = 0;
	return sink(whole);
}
