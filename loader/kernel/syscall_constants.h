/*
 * The names of the flags and constants that system calls take. The values are those of the recording's architecture,
 * and never this machine's. Where that is not known, only the names that hold on every architecture are used.
 */
#pragma once

#include "loader/kernel/syscalls.h"

/* How a value is narrowed and written. The tables spell each kind by its letter. */
enum argument_kind {
	ARGUMENT_INT = 'i',
	ARGUMENT_UNSIGNED = 'u',
	ARGUMENT_HEX = 'x',
	ARGUMENT_LONG = 'l',
	ARGUMENT_SIZE = 'z',
	ARGUMENT_HEX_LONG = 'w',
	ARGUMENT_WIDE = 'q', /* 64 bits, for which a 32-bit program needs two registers */
	ARGUMENT_MODE = 'o',
	ARGUMENT_POINTER = 'p',
	ARGUMENT_BUFFER = 'b', /* a pointer to as many bytes as the next argument says */
	ARGUMENT_UNUSED = '-',
};

/* It names the values that have @value in the bits of @mask. */
struct syscall_constant {
	struct slice name;
	uint64_t value, mask;
	unsigned architectures; /* 0 for all, known or not */
};

struct constant_set {
	const char *name;
	enum argument_kind kind;
	const struct syscall_constant *constants;
	size_t count;
};

/* NULL names the last. */
extern const struct constant_set constant_sets[];

/* Both return NULL if there is none. */
const struct constant_set *constant_set_named(struct slice name);
const struct syscall_constant *constant_named(const struct constant_set *set, unsigned architecture, struct slice name);

static inline bool constant_holds_on(const struct syscall_constant *constant, unsigned architecture)
{
	return !constant->architectures || (constant->architectures & architecture);
}

/*
 * Appends "O_WRONLY|O_CREAT", with any bits that are left in hex. Returns false, and writes nothing, if no name
 * applies.
 * @value must have been narrowed to the set's kind.
 */
bool constants_print(const struct constant_set *set, unsigned architecture, uint64_t value, struct text *out);
