/* This module names system calls and their errors, whose numbers depend on the architecture. */
#pragma once

#include "loader/recording.h"

/* A 32-bit program on a 64-bit kernel has numbers of its own. */
enum syscall_table { SYSCALLS_NATIVE, SYSCALLS_COMPAT };

enum syscall_architecture {
	ARCH_X86_64 = 1 << 0,
	ARCH_I386 = 1 << 1,
	ARCH_ARM64 = 1 << 2,
	ARCH_ARM = 1 << 3,
	ARCH_PPC64 = 1 << 4,
	ARCH_PPC = 1 << 5,
	ARCH_S390X = 1 << 6,
	ARCH_S390 = 1 << 7,
	ARCH_RISCV64 = 1 << 8,
	ARCH_OTHER = 1 << 9, /* or not told */
	ARCH_32_BITS = ARCH_I386 | ARCH_ARM | ARCH_PPC | ARCH_S390,
};

/* How a program passes its arguments. */
struct syscall_abi {
	enum syscall_architecture architecture;
	unsigned word_size;
	bool is_big_endian;
};

/* Returns the machine as `uname -m` has it, or "" if that is not known. */
const char *syscall_machine_name(const struct provenance *provenance);

/* This may look at all the event types, so callers keep the result. */
struct syscall_abi syscall_abi_of(const struct source *source, enum syscall_table table);

/* raw_syscalls does not say which table a program uses, but its arguments give signs. */
static inline bool argument_shows_64_bits(uint64_t argument)
{
	return argument > UINT32_MAX;
}

/* A 32-bit program's stack and libraries lie just under 4 GiB. Values above those may be small negative numbers. */
static inline bool argument_shows_32_bits(uint64_t argument)
{
	return argument >= UINT64_C(0xf7000000) && argument < UINT64_C(0xffffe000);
}

bool syscall_table_exists(const struct source *source, enum syscall_table table);

/* May a 32-bit program have run, with numbers of its own? On a 64-bit machine that is not known, it may. */
bool syscall_tables_may_be_mixed(const struct source *source);

/* Returns false, and writes nothing, if the architecture or the number is not known. */
bool syscall_name(const struct source *source, enum syscall_table table, int64_t number, struct text *out);

/* Returns 512 for "ERESTARTSYS", and likewise for the kernel's other restart codes, or else 0. */
int syscall_restart_code(struct slice name);

/* Both return "ENOENT" for -2, or NULL if @result is not a known error. */
const char *syscall_error_on(enum syscall_architecture architecture, int64_t result);
const char *syscall_error_name(const struct source *source, int64_t result);

/* Returns true if the source is from an architecture where this errno may mean something else than it does here. */
bool errno_may_differ(const struct source *source, int number);
