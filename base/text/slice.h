/* A slice is a borrowed run of bytes, with no NUL at its end. The functions here compare slices and take them apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

struct slice {
	const char *at;
	size_t len;
};

/* This gives the two arguments of printf("%.*s"). */
#define SLICE_ARGS(slice) (int)(slice).len, (slice).at

static inline struct slice slice_of(const char *string)
{
	return (struct slice){ string, strlen(string) };
}

static inline struct slice slice_until_nul(struct slice slice)
{
	return (struct slice){ slice.at, slice.len ? strnlen(slice.at, slice.len) : 0 };
}

static inline bool slice_equal(struct slice a, struct slice b)
{
	return a.len == b.len && (!a.len || memcmp(a.at, b.at, a.len) == 0);
}

/* Compares as memcmp() does. A prefix comes before the longer slice. */
static inline int slice_order(struct slice a, struct slice b)
{
	int order = a.len && b.len ? memcmp(a.at, b.at, a.len < b.len ? a.len : b.len) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool slice_is(struct slice slice, const char *string)
{
	return slice_equal(slice, slice_of(string));
}

static inline bool slice_is_in_any_case(struct slice slice, const char *string)
{
	return slice.len == strlen(string) && strncasecmp(slice.at, string, slice.len) == 0;
}

static inline struct slice slice_from(struct slice slice, size_t start)
{
	return start < slice.len ? (struct slice){ slice.at + start, slice.len - start } : (struct slice){ "", 0 };
}

/* Remove @prefix from the front, if it is there. */
static inline bool slice_eat(struct slice *slice, const char *prefix)
{
	size_t len = strlen(prefix);

	if (slice->len < len || memcmp(slice->at, prefix, len) != 0)
		return false;
	*slice = slice_from(*slice, len);
	return true;
}

/* Return what precedes the first @separator, or everything, and leave what follows it in @rest. */
static inline struct slice slice_cut(struct slice *rest, char separator)
{
	const char *found = rest->len ? memchr(rest->at, separator, rest->len) : NULL;
	struct slice head = { rest->at, found ? (size_t)(found - rest->at) : rest->len };

	*rest = slice_from(*rest, head.len + 1);
	return head;
}

/* Returns what follows the last slash, or all of @path if it has none. */
static inline struct slice slice_basename(struct slice path)
{
	const char *slash = path.len ? memrchr(path.at, '/', path.len) : NULL;

	return slash ? slice_from(path, (size_t)(slash + 1 - path.at)) : path;
}

bool slice_contains(struct slice slice, const char *needle);
/* Is it all ASCII, with no control character? */
bool slice_is_printable(struct slice text);
struct slice slice_trim(struct slice slice);

/* Removes a number from the front. Base 0 means C's notation. Returns false if there is no digit, or on overflow. */
bool slice_eat_number(struct slice *slice, unsigned base, uint64_t *value);
