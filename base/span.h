/* A borrowed run of bytes, not NUL-terminated, and the few ways in which we take text apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

struct span {
	const char *at;
	size_t len;
};

/* For printf("%.*s"). */
#define SPAN_ARGS(span) (int)(span).len, (span).at

static inline struct span span_of(const char *string)
{
	return (struct span){ string, strlen(string) };
}

static inline struct span span_until_nul(struct span span)
{
	return (struct span){ span.at, span.len ? strnlen(span.at, span.len) : 0 };
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && (!a.len || memcmp(a.at, b.at, a.len) == 0);
}

/* As memcmp(), and a prefix comes first. */
static inline int span_order(struct span a, struct span b)
{
	int order = a.len && b.len ? memcmp(a.at, b.at, a.len < b.len ? a.len : b.len) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool span_is(struct span span, const char *string)
{
	return span_equal(span, span_of(string));
}

static inline bool span_is_in_any_case(struct span span, const char *string)
{
	return span.len == strlen(string) && strncasecmp(span.at, string, span.len) == 0;
}

static inline struct span span_from(struct span span, size_t start)
{
	return start < span.len ? (struct span){ span.at + start, span.len - start } : (struct span){ "", 0 };
}

/* Remove @prefix from the front, if it is there. */
static inline bool span_eat(struct span *span, const char *prefix)
{
	size_t len = strlen(prefix);

	if (span->len < len || memcmp(span->at, prefix, len) != 0)
		return false;
	*span = span_from(*span, len);
	return true;
}

/* Return what precedes the first @separator, or everything, and leave what follows it in @rest. */
static inline struct span span_cut(struct span *rest, char separator)
{
	const char *found = rest->len ? memchr(rest->at, separator, rest->len) : NULL;
	struct span head = { rest->at, found ? (size_t)(found - rest->at) : rest->len };

	*rest = span_from(*rest, head.len + 1);
	return head;
}

/* What follows the last slash. */
static inline struct span span_basename(struct span path)
{
	const char *slash = path.len ? memrchr(path.at, '/', path.len) : NULL;

	return slash ? span_from(path, (size_t)(slash + 1 - path.at)) : path;
}

bool span_contains(struct span span, const char *needle);
/* Is it all ASCII, with no control character? */
bool span_is_printable(struct span text);
struct span span_trim(struct span span);

/* Remove a number from the front. Base 0 is C's notation. False if there is no digit, or on overflow. */
bool span_eat_number(struct span *span, unsigned base, uint64_t *value);
