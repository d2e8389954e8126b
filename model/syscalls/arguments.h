/* The arguments of one entry to a system call, whether its type is raw or has fields for them. */
#pragma once

#include "model/syscalls/catalog.h"

struct call_arguments {
	uint64_t values[MOST_SYSCALL_ARGUMENTS]; /* not yet narrowed; 0 where there is none */
	unsigned recorded;			 /* a bit for each that has a value */
	const struct argument_form *forms;
};

void call_arguments_read(const struct syscall_type *bound, const struct syscall_signature *signature,
			 struct slice payload, struct call_arguments *arguments);

/* Appends the value's names. Returns false, and writes nothing, if it has none. */
static inline bool argument_print_names(const struct syscall_abi *abi, struct argument_form form, uint64_t value,
					struct text *out)
{
	return form.constants && constants_print(form.constants, abi->architecture,
						 argument_narrowed(form.kind, abi->word_size, value), out);
}

/* Appends its names, or else the number as that kind of argument is written. */
void argument_print(const struct syscall_abi *abi, struct argument_form form, uint64_t value, struct text *out);
