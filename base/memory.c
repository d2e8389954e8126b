#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
	exhaustion_handler = handler;
}

void memory_exhausted(void)
{
	if (exhaustion_handler)
		exhaustion_handler();
	abort();
}

static void *checked(void *memory)
{
	if (!memory)
		memory_exhausted();
	return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *memory_filled(size_t count, size_t size)
{
	return memset(memory_resize(NULL, count, size), 0, count * size);
}

void *memory_resize(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, MAX(count, 1), size));
}

void *memory_copy(const void *data, size_t count, size_t size)
{
	void *copy = memory_resize(NULL, count, size);

	return count ? memcpy(copy, data, count * size) : copy;
}

void memory_give_back(void)
{
	malloc_trim(0);
}

char *memory_string(const char *string)
{
	return checked(strdup(string));
}

char *memory_printf(const char *format, ...)
{
	char *string;
	va_list arguments;

	va_start(arguments, format);
	int length = vasprintf(&string, format, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : string);
}
