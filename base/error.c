#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(struct error *err, uint64_t offset, const char *format, ...)
{
	va_list arguments;

	if (err->is_set)
		return false;
	err->is_set = true;
	err->offset = offset;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	return false;
}

bool error_wrap(struct error *err, const char *format, ...)
{
	char context[96];
	char cause[sizeof(err->text)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context, sizeof(context), format, arguments);
	va_end(arguments);
	memcpy(cause, err->text, sizeof(cause));
	snprintf(err->text, sizeof(err->text), "%s: %.*s", context, (int)(sizeof(cause) - sizeof(context) - 2), cause);
	return false;
}
