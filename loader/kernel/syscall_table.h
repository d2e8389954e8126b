/* The tables that syscall_signature.c builds signatures from. */
#pragma once

#include "loader/kernel/syscalls.h"

struct syscall_declaration {
	const char *name, *arguments;
};

/* Returns NULL if the call is not known. @name may be the kernel's own, as "newstat" is for stat. */
const struct syscall_declaration *syscall_declaration_of(struct slice name, unsigned architecture);

/*
 * Where the argument @selector has one of the @constants, other arguments have the kinds in @changes. The first case
 * that holds counts, and one with no constants always holds. The last has no @call.
 */
extern const struct syscall_case {
	const char *call, *selector, *constants, *changes;
} syscall_cases[];
