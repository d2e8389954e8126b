#include "base/io/cursor.h"

#include <inttypes.h>

#include "base/io/bytes.h"

enum { READ_AHEAD = 16384, LONGEST_STRING = 4096 };

static const struct slice nothing = { "", 0 };

struct cursor cursor_over(struct slice bytes, uint64_t origin, bool swap, struct error *err)
{
	return (struct cursor){
		.data = bytes.len ? bytes.at : "", .end = bytes.len, .origin = origin, .swap = swap, .err = err
	};
}

struct cursor cursor_in_file(const struct file *file, uint64_t offset, bool swap, struct error *err)
{
	return (struct cursor){ .file = file, .at = offset, .end = file->size, .swap = swap, .err = err };
}

void cursor_free(struct cursor *cursor)
{
	text_free(&cursor->window);
}

bool cursor_skip(struct cursor *cursor, uint64_t size, const char *what)
{
	if (size > cursor_left(cursor))
		error_set(cursor->err, cursor_offset(cursor), "%s needs %" PRIu64 " bytes, %" PRIu64 " left%s", what,
			  size, cursor_left(cursor),
			  cursor->file && cursor->end == cursor->file->size ? " in the file" : "");
	if (!cursor_ok(cursor))
		return false;
	cursor->at += size;
	return true;
}

struct slice cursor_bytes(struct cursor *cursor, uint64_t size, const char *what)
{
	uint64_t start = cursor->at;
	struct text *window = &cursor->window;

	if (!cursor_skip(cursor, size, what) || !size)
		return nothing;
	if (cursor->data)
		return (struct slice){ cursor->data + start, size };
	if (start < cursor->window_at || cursor->at > cursor->window_at + window->len) {
		window->len = 0;
		cursor->window_at = start;
		if (!file_append(cursor->file, start, CLAMP(cursor->end - start, size, READ_AHEAD), window,
				 cursor->err))
			return nothing;
	}
	return (struct slice){ window->at + (start - cursor->window_at), size };
}

struct slice cursor_string(struct cursor *cursor, const char *what)
{
	uint64_t start = cursor->at;
	struct slice ahead = cursor_bytes(cursor, MIN(cursor_left(cursor), LONGEST_STRING), what);
	struct slice string = slice_until_nul(ahead);

	cursor->at = start;
	if (string.len == ahead.len) {
		error_set(cursor->err, cursor_offset(cursor), "%s has no end", what);
		return nothing;
	}
	cursor->at += string.len + 1;
	return string;
}

uint64_t cursor_integer(struct cursor *cursor, unsigned size, const char *what)
{
	struct slice bytes = cursor_bytes(cursor, size, what);

	return bytes.len ? load_unsigned(bytes.at, size, cursor->swap) : 0;
}
