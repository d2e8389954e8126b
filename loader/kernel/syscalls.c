#include "loader/kernel/syscalls.h"

#include <seccomp.h>

/* The errnos up to this one are the same on every architecture. */
enum { SAME_EVERYWHERE = 34 };

/* An architecture is matched by a prefix of `uname -m`, and by the size of the kernel's long. */
static const struct machine {
	const char *prefix;
	unsigned long_size;
	enum syscall_architecture native, compat;
} known_machines[] = {
	{ .prefix = "x86_64", .long_size = 8, .native = ARCH_X86_64, .compat = ARCH_I386 },
	{ .prefix = "i386", .long_size = 4, .native = ARCH_I386 },
	{ .prefix = "i486", .long_size = 4, .native = ARCH_I386 },
	{ .prefix = "i586", .long_size = 4, .native = ARCH_I386 },
	{ .prefix = "i686", .long_size = 4, .native = ARCH_I386 },
	{ .prefix = "aarch64", .long_size = 8, .native = ARCH_ARM64, .compat = ARCH_ARM },
	{ .prefix = "arm", .long_size = 4, .native = ARCH_ARM },
	{ .prefix = "ppc64", .long_size = 8, .native = ARCH_PPC64, .compat = ARCH_PPC },
	{ .prefix = "ppc", .long_size = 4, .native = ARCH_PPC },
	{ .prefix = "s390x", .long_size = 8, .native = ARCH_S390X, .compat = ARCH_S390 },
	{ .prefix = "riscv64", .long_size = 8, .native = ARCH_RISCV64 },
};

/* From this number on, all those architectures agree. An older libseccomp lacks the later names. */
enum { FIRST_SHARED_NUMBER = 424 };

// clang-format off
static const char *const shared_names[] = {
	"pidfd_send_signal", "io_uring_setup", "io_uring_enter", "io_uring_register", "open_tree", "move_mount", "fsopen",
	"fsconfig", "fsmount", "fspick", "pidfd_open", "clone3", "close_range", "openat2", "pidfd_getfd", "faccessat2",
	"process_madvise", "epoll_pwait2", "mount_setattr", "quotactl_fd", "landlock_create_ruleset", "landlock_add_rule",
	"landlock_restrict_self", "memfd_secret", "process_mrelease", "futex_waitv", "set_mempolicy_home_node",
	"cachestat", "fchmodat2", "map_shadow_stack", "futex_wake", "futex_wait", "futex_requeue", "statmount",
	"listmount", "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal", "setxattrat", "getxattrat",
	"listxattrat", "removexattrat", "open_tree_attr", "file_getattr", "file_setattr", "listns",
};
// clang-format on

/* These are internal to the kernel, and are seen only through a tracer. */
enum { FIRST_RESTART = 512 };
static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
					"ERESTART_RESTARTBLOCK" };

/* LTTng records the kernel's release but not its machine, which most distributions put at the release's end. */
const char *syscall_machine_name(const struct provenance *provenance)
{
	static const struct {
		const char *ending, *machine;
	} releases[] = {
		{ .ending = "-amd64", .machine = "x86_64" },
		{ .ending = ".x86_64", .machine = "x86_64" },
		{ .ending = "-arm64", .machine = "aarch64" },
		{ .ending = ".aarch64", .machine = "aarch64" },
	};

	if (provenance->machine)
		return provenance->machine;
	struct slice release = slice_of(provenance->release ? provenance->release : "");

	for (size_t i = 0; i < COUNT_OF(releases); i++) {
		size_t len = strlen(releases[i].ending);

		if (release.len >= len && slice_is(slice_from(release, release.len - len), releases[i].ending))
			return releases[i].machine;
	}
	return "";
}

/* Returns 0 if there is no such table. */
static enum syscall_architecture architecture_of(const struct source *source, enum syscall_table table)
{
	struct slice name = slice_of(syscall_machine_name(&source->provenance));

	for (const struct machine *machine = known_machines; machine < known_machines + COUNT_OF(known_machines);
	     machine++)
		if (machine->long_size == source->target.long_size && slice_eat(&name, machine->prefix))
			return table == SYSCALLS_COMPAT ? machine->compat : machine->native;
	return 0;
}

static uint32_t token_of(const struct source *source, enum syscall_table table)
{
	/* These are in the order of the architectures' bits. */
	static const uint32_t tokens[] = { SCMP_ARCH_X86_64, SCMP_ARCH_X86,   SCMP_ARCH_AARCH64,
					   SCMP_ARCH_ARM,    SCMP_ARCH_PPC64, SCMP_ARCH_PPC,
					   SCMP_ARCH_S390X,  SCMP_ARCH_S390,  SCMP_ARCH_RISCV64 };
	enum syscall_architecture architecture = architecture_of(source, table);

	return architecture ? tokens[__builtin_ctz(architecture)] : 0;
}

/* This tells the constants, which both kinds of x86 share, but not the numbers. */
static bool has_event_of_x86(const struct source *source)
{
	vec_each(type, source->recording->catalog.types)
		if ((*type)->target == &source->target && (type_is(*type, "syscalls", "sys_enter_arch_prctl") ||
							   strcmp(type_plain_system(*type), "irq_vectors") == 0))
			return true;
	return false;
}

struct syscall_abi syscall_abi_of(const struct source *source, enum syscall_table table)
{
	struct syscall_abi abi = { .architecture = architecture_of(source, table),
				   .word_size = table == SYSCALLS_COMPAT ? 4 : source->target.long_size,
				   .is_big_endian = source->target.swap != HOST_IS_BIG_ENDIAN };

	if (!abi.architecture && has_event_of_x86(source))
		abi.architecture = abi.word_size == 4 ? ARCH_I386 : ARCH_X86_64;
	if (!abi.architecture)
		abi.architecture = ARCH_OTHER;
	return abi;
}

bool syscall_table_exists(const struct source *source, enum syscall_table table)
{
	return token_of(source, table);
}

bool syscall_tables_may_be_mixed(const struct source *source)
{
	if (syscall_table_exists(source, SYSCALLS_NATIVE))
		return syscall_table_exists(source, SYSCALLS_COMPAT);
	return source->target.long_size == 8;
}

bool syscall_name(const struct source *source, enum syscall_table table, int64_t number, struct text *out)
{
	uint32_t token = token_of(source, table);

	if (token && number >= FIRST_SHARED_NUMBER && number < FIRST_SHARED_NUMBER + (int64_t)COUNT_OF(shared_names)) {
		text_string(out, shared_names[number - FIRST_SHARED_NUMBER]);
		return true;
	}
	/* libseccomp gives negative numbers meanings of its own. */
	char *name = token && number >= 0 && number <= INT32_MAX ? seccomp_syscall_resolve_num_arch(token, (int)number)
								 : NULL;

	if (!name)
		return false;
	text_string(out, name);
	free(name);
	return true;
}

int syscall_restart_code(struct slice name)
{
	for (size_t i = 0; i < COUNT_OF(restarts); i++)
		if (slice_is(name, restarts[i]))
			return FIRST_RESTART + (int)i;
	return 0;
}

const char *syscall_error_name(const struct source *source, int64_t result)
{
	enum syscall_architecture architecture = architecture_of(source, SYSCALLS_NATIVE);

	return syscall_error_on(architecture ? architecture : ARCH_OTHER, result);
}

const char *syscall_error_on(enum syscall_architecture architecture, int64_t result)
{
	if (result >= 0 || result <= -FIRST_RESTART - (int64_t)COUNT_OF(restarts))
		return NULL;
	if (-result >= FIRST_RESTART)
		return restarts[-result - FIRST_RESTART];
	/* The architectures in our table number their errors alike. MIPS, SPARC and others do not. */
	return -result <= SAME_EVERYWHERE || architecture != ARCH_OTHER ? strerrorname_np((int)-result) : NULL;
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
