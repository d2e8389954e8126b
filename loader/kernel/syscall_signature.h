/* A signature says which arguments a system call has on one ABI, where each is passed, and how it is written. */
#pragma once

#include "loader/kernel/syscall_constants.h"

enum { MOST_SYSCALL_ARGUMENTS = 6, NO_SLOT = UINT8_MAX };

struct argument_form {
	enum argument_kind kind;
	const struct constant_set *constants; /* NULL if its values have no names */
};

/* These forms hold where the argument @selector has @value in the bits of @mask. */
struct signature_case {
	unsigned selector;
	uint64_t mask, value;
	struct argument_form forms[MOST_SYSCALL_ARGUMENTS];
};

struct syscall_signature {
	struct syscall_abi abi;
	unsigned count;
	struct slice names[MOST_SYSCALL_ARGUMENTS]; /* each is one name, or two with a slash between */
	uint8_t slots[MOST_SYSCALL_ARGUMENTS];	    /* each argument's first register, or NO_SLOT */
	struct argument_form forms[MOST_SYSCALL_ARGUMENTS];
	const struct signature_case *cases;
	size_t case_count;
	enum argument_kind result;
};

/* Returns false if the call is not known. The signature then has six arguments in hex. */
bool syscall_signature_find(struct slice name, struct syscall_abi abi, struct arena *arena,
			    struct syscall_signature *signature);

/* Returns the place of the argument of that name, or the count if there is none. */
unsigned signature_argument_named(const struct syscall_signature *signature, struct slice name);

/* Returns the forms for a call with these values, as one argument may decide what the others mean. */
static inline const struct argument_form *signature_forms(const struct syscall_signature *signature,
							  const uint64_t *values)
{
	for (size_t i = 0; i < signature->case_count; i++)
		if ((values[signature->cases[i].selector] & signature->cases[i].mask) == signature->cases[i].value)
			return signature->cases[i].forms;
	return signature->forms;
}

static inline bool argument_takes_two_slots(const struct syscall_signature *signature, unsigned argument)
{
	return signature->forms[argument].kind == ARGUMENT_WIDE && signature->abi.word_size == 4;
}

/* Returns the value as the kernel takes it: the upper half of an int's register may hold anything. */
static inline uint64_t argument_narrowed(enum argument_kind kind, unsigned word_size, uint64_t value)
{
	switch (kind) {
	case ARGUMENT_INT:
		return extend(value, 4, true);
	case ARGUMENT_UNSIGNED:
	case ARGUMENT_HEX:
		return extend(value, 4, false);
	case ARGUMENT_MODE:
		return extend(value, 2, false);
	case ARGUMENT_WIDE:
		return value;
	default:
		return extend(value, word_size, kind == ARGUMENT_LONG);
	}
}
