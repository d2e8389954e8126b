#include "loader/kernel/syscalls.h"

#include <seccomp.h>

/* The errnos up to this one are the same on every architecture. */
enum { SAME_EVERYWHERE = 34 };

/* An architecture is matched by a prefix of `uname -m`, and by the size of the kernel's long. */
static const struct architecture {
	const char *machine;
	unsigned long_size;
	uint32_t token, compat_token;
} architectures[] = {
	{ .machine = "x86_64", .long_size = 8, .token = SCMP_ARCH_X86_64, .compat_token = SCMP_ARCH_X86 },
	{ .machine = "i386", .long_size = 4, .token = SCMP_ARCH_X86 },
	{ .machine = "i486", .long_size = 4, .token = SCMP_ARCH_X86 },
	{ .machine = "i586", .long_size = 4, .token = SCMP_ARCH_X86 },
	{ .machine = "i686", .long_size = 4, .token = SCMP_ARCH_X86 },
	{ .machine = "aarch64", .long_size = 8, .token = SCMP_ARCH_AARCH64, .compat_token = SCMP_ARCH_ARM },
	{ .machine = "arm", .long_size = 4, .token = SCMP_ARCH_ARM },
	{ .machine = "ppc64", .long_size = 8, .token = SCMP_ARCH_PPC64, .compat_token = SCMP_ARCH_PPC },
	{ .machine = "ppc", .long_size = 4, .token = SCMP_ARCH_PPC },
	{ .machine = "s390x", .long_size = 8, .token = SCMP_ARCH_S390X, .compat_token = SCMP_ARCH_S390 },
	{ .machine = "riscv64", .long_size = 8, .token = SCMP_ARCH_RISCV64 },
};

static uint32_t token_of(const struct source *source, enum syscall_table table)
{
	for (size_t i = 0; source->provenance.machine && i < COUNT_OF(architectures); i++)
		if (slice_eat(&(struct slice){ source->provenance.machine, strlen(source->provenance.machine) },
			      architectures[i].machine) &&
		    architectures[i].long_size == source->target.long_size)
			return table == SYSCALLS_COMPAT ? architectures[i].compat_token : architectures[i].token;
	return 0;
}

bool syscall_table_exists(const struct source *source, enum syscall_table table)
{
	return token_of(source, table);
}

bool syscall_name(const struct source *source, enum syscall_table table, int64_t number, struct text *out)
{
	uint32_t token = token_of(source, table);
	/* libseccomp gives negative numbers meanings of its own. */
	char *name = token && number >= 0 && number <= INT32_MAX ? seccomp_syscall_resolve_num_arch(token, (int)number)
								 : NULL;

	if (!name)
		return false;
	text_string(out, name);
	free(name);
	return true;
}

const char *syscall_error_name(const struct source *source, int64_t result)
{
	/* These are internal to the kernel, and are seen only through a tracer. */
	static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
						"ERESTART_RESTARTBLOCK" };
	enum { FIRST_RESTART = 512 };

	if (result >= 0 || result <= -FIRST_RESTART - (int64_t)COUNT_OF(restarts))
		return NULL;
	if (-result >= FIRST_RESTART)
		return restarts[-result - FIRST_RESTART];
	/* The architectures in our table number their errors alike. MIPS, SPARC and others do not. */
	return -result <= SAME_EVERYWHERE || token_of(source, SYSCALLS_NATIVE) ? strerrorname_np((int)-result) : NULL;
}

bool errno_may_differ(const struct source *source, int number)
{
	static const char *const machines[] = { "mips", "sparc", "alpha", "parisc" };
	struct slice machine = slice_of(source->provenance.machine ? source->provenance.machine : "");

	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (slice_eat(&machine, machines[i]))
			return number > SAME_EVERYWHERE;
	return false;
}
