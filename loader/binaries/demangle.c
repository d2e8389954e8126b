#include "loader/binaries/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/text/escape.h"

/* A symbol can refer back to its own parts, so a short one can stand for gigabytes. */
enum { LONGEST_NAME = 16 << 10 };

struct name {
	char bytes[LONGEST_NAME];
	size_t len;
	jmp_buf too_long;
};

/* The library cannot be told to stop, but it holds no memory that a jump would lose. */
static void take_piece(const char *bytes, size_t len, void *context)
{
	struct name *name = context;

	if (len > sizeof(name->bytes) - name->len)
		longjmp(name->too_long, 1);
	if (len)
		memcpy(name->bytes + name->len, bytes, len);
	name->len += len;
}

static bool demangle(const char *symbol, struct name *name)
{
	if (setjmp(name->too_long))
		return false;
	/* Rust's older symbols are valid C++ ones too, so Rust is tried first. */
	name->len = 0;
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, take_piece, name))
		return true;
	name->len = 0;
	return cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, take_piece, name);
}

void demangle_for_display(const char *symbol, struct text *out)
{
	struct name name;

	escape_for_display(out, demangle(symbol, &name) && name.len ? (struct slice){ name.bytes, name.len }
								    : slice_of(symbol));
}
