#include "loader/kernel/syscall_constants.h"

#include "base/text/number.h"

enum {
	ALL = 0,
	KNOWN = ARCH_OTHER - 1,
	X86 = ARCH_X86_64 | ARCH_I386,
	ARMS = ARCH_ARM64 | ARCH_ARM,
	POWER = ARCH_PPC64 | ARCH_PPC,
	USUAL = KNOWN & ~(ARMS | POWER),
};

/* A name is for a part of the bits, for the whole value, or for a flag. The first name to take a bit keeps it. */
#define PART(text, number, bits, where)                                                          \
	{                                                                                        \
		.name = { text, sizeof(text) - 1 }, .value = (uint64_t)(number), .mask = (bits), \
		.architectures = (where)                                                         \
	}
#define IS(text, number, where) PART(text, number, UINT64_MAX, where)
#define BIT(text, number, where) PART(text, number, number, where)
#define SET(id, how)                                                                               \
	{                                                                                          \
		.name = #id, .kind = (how), .constants = id##_names, .count = COUNT_OF(id##_names) \
	}

// clang-format off
static const struct syscall_constant dirfd_names[] = {
	IS("AT_FDCWD", -100, ALL),
};
static const struct syscall_constant open_names[] = {
	PART("O_RDONLY", 0, 3, ALL), PART("O_WRONLY", 1, 3, ALL), PART("O_RDWR", 2, 3, ALL),
	BIT("O_CREAT", 0x40, KNOWN), BIT("O_EXCL", 0x80, KNOWN), BIT("O_NOCTTY", 0x100, KNOWN),
	BIT("O_TRUNC", 0x200, KNOWN), BIT("O_APPEND", 0x400, KNOWN), BIT("O_NONBLOCK", 0x800, KNOWN),
	BIT("O_SYNC", 0x101000, KNOWN), BIT("O_DSYNC", 0x1000, KNOWN),
	BIT("FASYNC", 0x2000, KNOWN),
	BIT("O_DIRECT", 0x4000, USUAL), BIT("O_LARGEFILE", 0x8000, USUAL), BIT("O_NOFOLLOW", 0x20000, USUAL),
	BIT("O_TMPFILE", 0x410000, USUAL), BIT("O_DIRECTORY", 0x10000, USUAL),
	BIT("O_DIRECT", 0x10000, ARMS), BIT("O_LARGEFILE", 0x20000, ARMS),
	BIT("O_DIRECT", 0x20000, POWER), BIT("O_LARGEFILE", 0x10000, POWER),
	BIT("O_NOFOLLOW", 0x8000, ARMS | POWER), BIT("O_TMPFILE", 0x404000, ARMS | POWER),
	BIT("O_DIRECTORY", 0x4000, ARMS | POWER),
	BIT("O_NOATIME", 0x40000, KNOWN), BIT("O_CLOEXEC", 0x80000, KNOWN), BIT("O_PATH", 0x200000, KNOWN),
};
static const struct syscall_constant descriptor_names[] = {
	BIT("O_NONBLOCK", 0x800, KNOWN), BIT("O_CLOEXEC", 0x80000, KNOWN),
};
static const struct syscall_constant close_on_exec_names[] = {
	BIT("FD_CLOEXEC", 1, ALL),
};
static const struct syscall_constant access_names[] = {
	IS("F_OK", 0, ALL),
	BIT("R_OK", 4, ALL), BIT("W_OK", 2, ALL), BIT("X_OK", 1, ALL),
};
static const struct syscall_constant at_names[] = {
	BIT("AT_SYMLINK_NOFOLLOW", 0x100, ALL), BIT("AT_SYMLINK_FOLLOW", 0x400, ALL),
	BIT("AT_NO_AUTOMOUNT", 0x800, ALL), BIT("AT_EMPTY_PATH", 0x1000, ALL), BIT("AT_STATX_FORCE_SYNC", 0x2000, ALL),
	BIT("AT_STATX_DONT_SYNC", 0x4000, ALL),
};
static const struct syscall_constant access_at_names[] = {
	BIT("AT_SYMLINK_NOFOLLOW", 0x100, ALL), BIT("AT_EACCESS", 0x200, ALL), BIT("AT_EMPTY_PATH", 0x1000, ALL),
};
static const struct syscall_constant unlink_at_names[] = {
	BIT("AT_REMOVEDIR", 0x200, ALL),
};
static const struct syscall_constant rename_names[] = {
	BIT("RENAME_NOREPLACE", 1, ALL), BIT("RENAME_EXCHANGE", 2, ALL), BIT("RENAME_WHITEOUT", 4, ALL),
};
static const struct syscall_constant whence_names[] = {
	IS("SEEK_SET", 0, ALL), IS("SEEK_CUR", 1, ALL), IS("SEEK_END", 2, ALL), IS("SEEK_DATA", 3, ALL),
	IS("SEEK_HOLE", 4, ALL),
};
static const struct syscall_constant fcntl_names[] = {
	IS("F_DUPFD", 0, ALL), IS("F_GETFD", 1, ALL), IS("F_SETFD", 2, ALL), IS("F_GETFL", 3, ALL),
	IS("F_SETFL", 4, ALL),
	IS("F_GETLK", 5, KNOWN), IS("F_SETLK", 6, KNOWN), IS("F_SETLKW", 7, KNOWN), IS("F_SETOWN", 8, KNOWN),
	IS("F_GETOWN", 9, KNOWN), IS("F_SETSIG", 10, KNOWN), IS("F_GETSIG", 11, KNOWN),
	IS("F_GETLK64", 12, ARCH_32_BITS), IS("F_SETLK64", 13, ARCH_32_BITS), IS("F_SETLKW64", 14, ARCH_32_BITS),
	IS("F_SETOWN_EX", 15, ALL), IS("F_GETOWN_EX", 16, ALL), IS("F_OFD_GETLK", 36, ALL), IS("F_OFD_SETLK", 37, ALL),
	IS("F_OFD_SETLKW", 38, ALL), IS("F_SETLEASE", 1024, ALL), IS("F_GETLEASE", 1025, ALL),
	IS("F_NOTIFY", 1026, ALL), IS("F_DUPFD_CLOEXEC", 1030, ALL), IS("F_SETPIPE_SZ", 1031, ALL),
	IS("F_GETPIPE_SZ", 1032, ALL), IS("F_ADD_SEALS", 1033, ALL), IS("F_GET_SEALS", 1034, ALL),
};
static const struct syscall_constant flock_names[] = {
	BIT("LOCK_SH", 1, ALL), BIT("LOCK_EX", 2, ALL), BIT("LOCK_NB", 4, ALL), BIT("LOCK_UN", 8, ALL),
};
static const struct syscall_constant ioctl_names[] = {
	IS("TCGETS", 0x5401, USUAL | ARMS), IS("TCSETS", 0x5402, USUAL | ARMS), IS("TCSETSW", 0x5403, USUAL | ARMS),
	IS("TCSETSF", 0x5404, USUAL | ARMS), IS("TIOCGPGRP", 0x540f, USUAL | ARMS),
	IS("TIOCSPGRP", 0x5410, USUAL | ARMS), IS("TIOCGWINSZ", 0x5413, USUAL | ARMS),
	IS("TIOCSWINSZ", 0x5414, USUAL | ARMS), IS("FIONREAD", 0x541b, USUAL | ARMS),
	IS("FIONBIO", 0x5421, USUAL | ARMS), IS("FIONCLEX", 0x5450, USUAL | ARMS), IS("FIOCLEX", 0x5451, USUAL | ARMS),
	IS("KVM_RUN", 0xae80, USUAL | ARMS),
	IS("TCGETS", 0x402c7413, POWER), IS("TCSETS", 0x802c7414, POWER), IS("TCSETSW", 0x802c7415, POWER),
	IS("TCSETSF", 0x802c7416, POWER), IS("TIOCGPGRP", 0x40047477, POWER), IS("TIOCSPGRP", 0x80047476, POWER),
	IS("TIOCGWINSZ", 0x40087468, POWER), IS("TIOCSWINSZ", 0x80087467, POWER), IS("FIONREAD", 0x4004667f, POWER),
	IS("FIONBIO", 0x8004667e, POWER), IS("FIONCLEX", 0x20006602, POWER), IS("FIOCLEX", 0x20006601, POWER),
	IS("KVM_RUN", 0x2000ae80, POWER),
};
static const struct syscall_constant fadvise_names[] = {
	IS("POSIX_FADV_NORMAL", 0, ALL), IS("POSIX_FADV_RANDOM", 1, ALL), IS("POSIX_FADV_SEQUENTIAL", 2, ALL),
	IS("POSIX_FADV_WILLNEED", 3, ALL),
	IS("POSIX_FADV_DONTNEED", 4, KNOWN & ~ARCH_S390X), IS("POSIX_FADV_NOREUSE", 5, KNOWN & ~ARCH_S390X),
	IS("POSIX_FADV_DONTNEED", 6, ARCH_S390X), IS("POSIX_FADV_NOREUSE", 7, ARCH_S390X),
};
static const struct syscall_constant fallocate_names[] = {
	BIT("FALLOC_FL_KEEP_SIZE", 1, ALL), BIT("FALLOC_FL_PUNCH_HOLE", 2, ALL),
	BIT("FALLOC_FL_COLLAPSE_RANGE", 8, ALL), BIT("FALLOC_FL_ZERO_RANGE", 0x10, ALL),
	BIT("FALLOC_FL_INSERT_RANGE", 0x20, ALL), BIT("FALLOC_FL_UNSHARE_RANGE", 0x40, ALL),
};
static const struct syscall_constant sync_range_names[] = {
	BIT("SYNC_FILE_RANGE_WAIT_BEFORE", 1, ALL), BIT("SYNC_FILE_RANGE_WRITE", 2, ALL),
	BIT("SYNC_FILE_RANGE_WAIT_AFTER", 4, ALL),
};
static const struct syscall_constant splice_names[] = {
	BIT("SPLICE_F_MOVE", 1, ALL), BIT("SPLICE_F_NONBLOCK", 2, ALL), BIT("SPLICE_F_MORE", 4, ALL),
	BIT("SPLICE_F_GIFT", 8, ALL),
};
static const struct syscall_constant protection_names[] = {
	IS("PROT_NONE", 0, ALL),
	BIT("PROT_READ", 1, ALL), BIT("PROT_WRITE", 2, ALL), BIT("PROT_EXEC", 4, ALL),
	BIT("PROT_GROWSDOWN", 0x1000000, ALL), BIT("PROT_GROWSUP", 0x2000000, ALL),
	BIT("PROT_BTI", 0x10, ARCH_ARM64), BIT("PROT_MTE", 0x20, ARCH_ARM64),
};
static const struct syscall_constant map_names[] = {
	PART("MAP_SHARED", 1, 3, ALL), PART("MAP_PRIVATE", 2, 3, ALL), PART("MAP_SHARED_VALIDATE", 3, 3, ALL),
	BIT("MAP_FIXED", 0x10, KNOWN), BIT("MAP_ANONYMOUS", 0x20, KNOWN),
	BIT("MAP_32BIT", 0x40, X86),
	BIT("MAP_NORESERVE", 0x40, POWER), BIT("MAP_LOCKED", 0x80, POWER),
	BIT("MAP_LOCKED", 0x2000, USUAL | ARMS), BIT("MAP_NORESERVE", 0x4000, USUAL | ARMS),
	BIT("MAP_GROWSDOWN", 0x100, KNOWN), BIT("MAP_DENYWRITE", 0x800, KNOWN), BIT("MAP_EXECUTABLE", 0x1000, KNOWN),
	BIT("MAP_POPULATE", 0x8000, KNOWN), BIT("MAP_NONBLOCK", 0x10000, KNOWN), BIT("MAP_STACK", 0x20000, KNOWN),
	BIT("MAP_HUGETLB", 0x40000, KNOWN), BIT("MAP_SYNC", 0x80000, KNOWN),
	BIT("MAP_FIXED_NOREPLACE", 0x100000, KNOWN),
};
static const struct syscall_constant remap_names[] = {
	BIT("MREMAP_MAYMOVE", 1, ALL), BIT("MREMAP_FIXED", 2, ALL), BIT("MREMAP_DONTUNMAP", 4, ALL),
};
static const struct syscall_constant msync_names[] = {
	BIT("MS_ASYNC", 1, KNOWN), BIT("MS_INVALIDATE", 2, KNOWN), BIT("MS_SYNC", 4, KNOWN),
};
static const struct syscall_constant mlockall_names[] = {
	BIT("MCL_CURRENT", 1, USUAL | ARMS), BIT("MCL_FUTURE", 2, USUAL | ARMS), BIT("MCL_ONFAULT", 4, USUAL | ARMS),
	BIT("MCL_CURRENT", 0x2000, POWER), BIT("MCL_FUTURE", 0x4000, POWER), BIT("MCL_ONFAULT", 0x8000, POWER),
};
static const struct syscall_constant madvise_names[] = {
	IS("MADV_NORMAL", 0, ALL), IS("MADV_RANDOM", 1, ALL), IS("MADV_SEQUENTIAL", 2, ALL),
	IS("MADV_WILLNEED", 3, ALL),
	IS("MADV_DONTNEED", 4, KNOWN), IS("MADV_FREE", 8, KNOWN), IS("MADV_REMOVE", 9, KNOWN),
	IS("MADV_DONTFORK", 10, KNOWN), IS("MADV_DOFORK", 11, KNOWN), IS("MADV_MERGEABLE", 12, KNOWN),
	IS("MADV_UNMERGEABLE", 13, KNOWN), IS("MADV_HUGEPAGE", 14, KNOWN), IS("MADV_NOHUGEPAGE", 15, KNOWN),
	IS("MADV_DONTDUMP", 16, KNOWN), IS("MADV_DODUMP", 17, KNOWN), IS("MADV_WIPEONFORK", 18, KNOWN),
	IS("MADV_KEEPONFORK", 19, KNOWN), IS("MADV_COLD", 20, KNOWN), IS("MADV_PAGEOUT", 21, KNOWN),
	IS("MADV_POPULATE_READ", 22, KNOWN), IS("MADV_POPULATE_WRITE", 23, KNOWN),
	IS("MADV_DONTNEED_LOCKED", 24, KNOWN), IS("MADV_COLLAPSE", 25, KNOWN),
};
static const struct syscall_constant futex_names[] = {
	PART("FUTEX_WAIT_PRIVATE", 128, 0xff, ALL), PART("FUTEX_WAKE_PRIVATE", 129, 0xff, ALL),
	PART("FUTEX_WAIT_BITSET_PRIVATE", 137, 0xff, ALL), PART("FUTEX_WAKE_BITSET_PRIVATE", 138, 0xff, ALL),
	PART("FUTEX_REQUEUE_PRIVATE", 131, 0xff, ALL), PART("FUTEX_CMP_REQUEUE_PRIVATE", 132, 0xff, ALL),
	PART("FUTEX_WAKE_OP_PRIVATE", 133, 0xff, ALL), PART("FUTEX_LOCK_PI_PRIVATE", 134, 0xff, ALL),
	PART("FUTEX_UNLOCK_PI_PRIVATE", 135, 0xff, ALL), PART("FUTEX_TRYLOCK_PI_PRIVATE", 136, 0xff, ALL),
	PART("FUTEX_WAIT_REQUEUE_PI_PRIVATE", 139, 0xff, ALL), PART("FUTEX_CMP_REQUEUE_PI_PRIVATE", 140, 0xff, ALL),
	PART("FUTEX_LOCK_PI2_PRIVATE", 141, 0xff, ALL), PART("FUTEX_WAIT", 0, 0xff, ALL),
	PART("FUTEX_WAKE", 1, 0xff, ALL), PART("FUTEX_REQUEUE", 3, 0xff, ALL), PART("FUTEX_CMP_REQUEUE", 4, 0xff, ALL),
	PART("FUTEX_WAKE_OP", 5, 0xff, ALL), PART("FUTEX_LOCK_PI", 6, 0xff, ALL), PART("FUTEX_UNLOCK_PI", 7, 0xff, ALL),
	PART("FUTEX_TRYLOCK_PI", 8, 0xff, ALL), PART("FUTEX_WAIT_BITSET", 9, 0xff, ALL),
	PART("FUTEX_WAKE_BITSET", 10, 0xff, ALL), PART("FUTEX_WAIT_REQUEUE_PI", 11, 0xff, ALL),
	PART("FUTEX_CMP_REQUEUE_PI", 12, 0xff, ALL), PART("FUTEX_LOCK_PI2", 13, 0xff, ALL),
	BIT("FUTEX_PRIVATE_FLAG", 128, ALL), BIT("FUTEX_CLOCK_REALTIME", 256, ALL),
};
static const struct syscall_constant bitset_names[] = {
	IS("FUTEX_BITSET_MATCH_ANY", 0xffffffff, ALL),
};
static const struct syscall_constant clone_names[] = {
	BIT("CLONE_VM", 0x100, ALL), BIT("CLONE_FS", 0x200, ALL), BIT("CLONE_FILES", 0x400, ALL),
	BIT("CLONE_SIGHAND", 0x800, ALL), BIT("CLONE_PIDFD", 0x1000, ALL), BIT("CLONE_PTRACE", 0x2000, ALL),
	BIT("CLONE_VFORK", 0x4000, ALL), BIT("CLONE_PARENT", 0x8000, ALL), BIT("CLONE_THREAD", 0x10000, ALL),
	BIT("CLONE_NEWNS", 0x20000, ALL), BIT("CLONE_SYSVSEM", 0x40000, ALL), BIT("CLONE_SETTLS", 0x80000, ALL),
	BIT("CLONE_PARENT_SETTID", 0x100000, ALL), BIT("CLONE_CHILD_CLEARTID", 0x200000, ALL),
	BIT("CLONE_DETACHED", 0x400000, ALL), BIT("CLONE_UNTRACED", 0x800000, ALL),
	BIT("CLONE_CHILD_SETTID", 0x1000000, ALL), BIT("CLONE_NEWCGROUP", 0x2000000, ALL),
	BIT("CLONE_NEWUTS", 0x4000000, ALL), BIT("CLONE_NEWIPC", 0x8000000, ALL), BIT("CLONE_NEWUSER", 0x10000000, ALL),
	BIT("CLONE_NEWPID", 0x20000000, ALL), BIT("CLONE_NEWNET", 0x40000000, ALL), BIT("CLONE_IO", 0x80000000, ALL),
	PART("SIGCHLD", 17, 0xff, KNOWN),
};
static const struct syscall_constant wait_names[] = {
	BIT("WNOHANG", 1, ALL), BIT("WSTOPPED", 2, ALL), BIT("WEXITED", 4, ALL), BIT("WCONTINUED", 8, ALL),
	BIT("WNOWAIT", 0x1000000, ALL), BIT("__WNOTHREAD", 0x20000000, ALL), BIT("__WALL", 0x40000000, ALL),
	BIT("__WCLONE", 0x80000000, ALL),
};
static const struct syscall_constant id_type_names[] = {
	IS("P_ALL", 0, ALL), IS("P_PID", 1, ALL), IS("P_PGID", 2, ALL), IS("P_PIDFD", 3, ALL),
};
static const struct syscall_constant signal_names[] = {
	IS("SIGHUP", 1, ALL), IS("SIGINT", 2, ALL), IS("SIGQUIT", 3, ALL), IS("SIGILL", 4, ALL), IS("SIGTRAP", 5, ALL),
	IS("SIGABRT", 6, ALL), IS("SIGFPE", 8, ALL), IS("SIGKILL", 9, ALL), IS("SIGSEGV", 11, ALL),
	IS("SIGPIPE", 13, ALL), IS("SIGALRM", 14, ALL), IS("SIGTERM", 15, ALL),
	IS("SIGBUS", 7, KNOWN), IS("SIGUSR1", 10, KNOWN), IS("SIGUSR2", 12, KNOWN), IS("SIGSTKFLT", 16, KNOWN),
	IS("SIGCHLD", 17, KNOWN), IS("SIGCONT", 18, KNOWN), IS("SIGSTOP", 19, KNOWN), IS("SIGTSTP", 20, KNOWN),
	IS("SIGTTIN", 21, KNOWN), IS("SIGTTOU", 22, KNOWN), IS("SIGURG", 23, KNOWN), IS("SIGXCPU", 24, KNOWN),
	IS("SIGXFSZ", 25, KNOWN), IS("SIGVTALRM", 26, KNOWN), IS("SIGPROF", 27, KNOWN), IS("SIGWINCH", 28, KNOWN),
	IS("SIGIO", 29, KNOWN), IS("SIGPWR", 30, KNOWN), IS("SIGSYS", 31, KNOWN),
};
static const struct syscall_constant mask_change_names[] = {
	IS("SIG_BLOCK", 0, KNOWN), IS("SIG_UNBLOCK", 1, KNOWN), IS("SIG_SETMASK", 2, KNOWN),
};
static const struct syscall_constant clock_names[] = {
	IS("CLOCK_REALTIME", 0, ALL), IS("CLOCK_MONOTONIC", 1, ALL), IS("CLOCK_PROCESS_CPUTIME_ID", 2, ALL),
	IS("CLOCK_THREAD_CPUTIME_ID", 3, ALL), IS("CLOCK_MONOTONIC_RAW", 4, ALL), IS("CLOCK_REALTIME_COARSE", 5, ALL),
	IS("CLOCK_MONOTONIC_COARSE", 6, ALL), IS("CLOCK_BOOTTIME", 7, ALL), IS("CLOCK_REALTIME_ALARM", 8, ALL),
	IS("CLOCK_BOOTTIME_ALARM", 9, ALL), IS("CLOCK_TAI", 11, ALL),
};
static const struct syscall_constant timer_names[] = {
	BIT("TIMER_ABSTIME", 1, ALL),
};
static const struct syscall_constant timerfd_names[] = {
	BIT("TFD_TIMER_ABSTIME", 1, ALL), BIT("TFD_TIMER_CANCEL_ON_SET", 2, ALL),
};
static const struct syscall_constant itimer_names[] = {
	IS("ITIMER_REAL", 0, ALL), IS("ITIMER_VIRTUAL", 1, ALL), IS("ITIMER_PROF", 2, ALL),
};
static const struct syscall_constant family_names[] = {
	IS("AF_UNSPEC", 0, ALL), IS("AF_UNIX", 1, ALL), IS("AF_INET", 2, ALL), IS("AF_INET6", 10, ALL),
	IS("AF_KEY", 15, ALL), IS("AF_NETLINK", 16, ALL), IS("AF_PACKET", 17, ALL), IS("AF_CAN", 29, ALL),
	IS("AF_TIPC", 30, ALL), IS("AF_BLUETOOTH", 31, ALL), IS("AF_ALG", 38, ALL), IS("AF_VSOCK", 40, ALL),
	IS("AF_XDP", 44, ALL),
};
static const struct syscall_constant socket_type_names[] = {
	PART("SOCK_STREAM", 1, 0xf, KNOWN), PART("SOCK_DGRAM", 2, 0xf, KNOWN),
	PART("SOCK_RAW", 3, 0xf, ALL), PART("SOCK_RDM", 4, 0xf, ALL), PART("SOCK_SEQPACKET", 5, 0xf, ALL),
	PART("SOCK_DCCP", 6, 0xf, ALL), PART("SOCK_PACKET", 10, 0xf, ALL),
	BIT("SOCK_CLOEXEC", 0x80000, KNOWN), BIT("SOCK_NONBLOCK", 0x800, KNOWN),
};
static const struct syscall_constant socket_flags_names[] = {
	BIT("SOCK_CLOEXEC", 0x80000, KNOWN), BIT("SOCK_NONBLOCK", 0x800, KNOWN),
};
static const struct syscall_constant protocol_names[] = {
	IS("IPPROTO_IP", 0, ALL), IS("IPPROTO_ICMP", 1, ALL), IS("IPPROTO_TCP", 6, ALL), IS("IPPROTO_UDP", 17, ALL),
	IS("IPPROTO_IPV6", 41, ALL), IS("IPPROTO_ICMPV6", 58, ALL), IS("IPPROTO_SCTP", 132, ALL),
	IS("IPPROTO_UDPLITE", 136, ALL), IS("IPPROTO_RAW", 255, ALL), IS("IPPROTO_MPTCP", 262, ALL),
};
static const struct syscall_constant message_names[] = {
	BIT("MSG_OOB", 1, ALL), BIT("MSG_PEEK", 2, ALL), BIT("MSG_DONTROUTE", 4, ALL), BIT("MSG_CTRUNC", 8, ALL),
	BIT("MSG_TRUNC", 0x20, ALL), BIT("MSG_DONTWAIT", 0x40, ALL), BIT("MSG_EOR", 0x80, ALL),
	BIT("MSG_WAITALL", 0x100, ALL), BIT("MSG_CONFIRM", 0x800, ALL), BIT("MSG_ERRQUEUE", 0x2000, ALL),
	BIT("MSG_NOSIGNAL", 0x4000, ALL), BIT("MSG_MORE", 0x8000, ALL), BIT("MSG_WAITFORONE", 0x10000, ALL),
	BIT("MSG_ZEROCOPY", 0x4000000, ALL), BIT("MSG_FASTOPEN", 0x20000000, ALL),
	BIT("MSG_CMSG_CLOEXEC", 0x40000000, ALL),
};
static const struct syscall_constant level_names[] = {
	IS("SOL_SOCKET", 1, KNOWN),
	IS("SOL_IP", 0, ALL), IS("SOL_TCP", 6, ALL), IS("SOL_UDP", 17, ALL), IS("SOL_IPV6", 41, ALL),
	IS("SOL_RAW", 255, ALL), IS("SOL_PACKET", 263, ALL), IS("SOL_NETLINK", 270, ALL), IS("SOL_TLS", 282, ALL),
};
static const struct syscall_constant socket_option_names[] = {
	IS("SO_DEBUG", 1, KNOWN), IS("SO_REUSEADDR", 2, KNOWN), IS("SO_TYPE", 3, KNOWN), IS("SO_ERROR", 4, KNOWN),
	IS("SO_DONTROUTE", 5, KNOWN), IS("SO_BROADCAST", 6, KNOWN), IS("SO_SNDBUF", 7, KNOWN),
	IS("SO_RCVBUF", 8, KNOWN), IS("SO_KEEPALIVE", 9, KNOWN), IS("SO_OOBINLINE", 10, KNOWN),
	IS("SO_PRIORITY", 12, KNOWN), IS("SO_LINGER", 13, KNOWN), IS("SO_REUSEPORT", 15, KNOWN),
	IS("SO_BINDTODEVICE", 25, KNOWN), IS("SO_ATTACH_FILTER", 26, KNOWN), IS("SO_ACCEPTCONN", 30, KNOWN),
	IS("SO_SNDBUFFORCE", 32, KNOWN), IS("SO_RCVBUFFORCE", 33, KNOWN), IS("SO_MARK", 36, KNOWN),
	IS("SO_BUSY_POLL", 46, KNOWN), IS("SO_ZEROCOPY", 60, KNOWN),
	IS("SO_PASSCRED", 16, USUAL | ARMS), IS("SO_PEERCRED", 17, USUAL | ARMS),
	IS("SO_RCVTIMEO_OLD", 20, USUAL | ARMS), IS("SO_SNDTIMEO_OLD", 21, USUAL | ARMS),
	IS("SO_RCVTIMEO_OLD", 18, POWER), IS("SO_SNDTIMEO_OLD", 19, POWER), IS("SO_PASSCRED", 20, POWER),
	IS("SO_PEERCRED", 21, POWER),
};
static const struct syscall_constant tcp_option_names[] = {
	IS("TCP_NODELAY", 1, ALL), IS("TCP_MAXSEG", 2, ALL), IS("TCP_CORK", 3, ALL), IS("TCP_KEEPIDLE", 4, ALL),
	IS("TCP_KEEPINTVL", 5, ALL), IS("TCP_KEEPCNT", 6, ALL), IS("TCP_DEFER_ACCEPT", 9, ALL), IS("TCP_INFO", 11, ALL),
	IS("TCP_QUICKACK", 12, ALL), IS("TCP_CONGESTION", 13, ALL), IS("TCP_USER_TIMEOUT", 18, ALL),
	IS("TCP_FASTOPEN", 23, ALL), IS("TCP_NOTSENT_LOWAT", 25, ALL),
};
static const struct syscall_constant shutdown_names[] = {
	IS("SHUT_RD", 0, ALL), IS("SHUT_WR", 1, ALL), IS("SHUT_RDWR", 2, ALL),
};
static const struct syscall_constant socketcall_names[] = {
	IS("SYS_SOCKET", 1, ALL), IS("SYS_BIND", 2, ALL), IS("SYS_CONNECT", 3, ALL), IS("SYS_LISTEN", 4, ALL),
	IS("SYS_ACCEPT", 5, ALL), IS("SYS_GETSOCKNAME", 6, ALL), IS("SYS_GETPEERNAME", 7, ALL),
	IS("SYS_SOCKETPAIR", 8, ALL), IS("SYS_SEND", 9, ALL), IS("SYS_RECV", 10, ALL), IS("SYS_SENDTO", 11, ALL),
	IS("SYS_RECVFROM", 12, ALL), IS("SYS_SHUTDOWN", 13, ALL), IS("SYS_SETSOCKOPT", 14, ALL),
	IS("SYS_GETSOCKOPT", 15, ALL), IS("SYS_SENDMSG", 16, ALL), IS("SYS_RECVMSG", 17, ALL),
	IS("SYS_ACCEPT4", 18, ALL), IS("SYS_RECVMMSG", 19, ALL), IS("SYS_SENDMMSG", 20, ALL),
};
static const struct syscall_constant epoll_ctl_names[] = {
	IS("EPOLL_CTL_ADD", 1, ALL), IS("EPOLL_CTL_DEL", 2, ALL), IS("EPOLL_CTL_MOD", 3, ALL),
};
static const struct syscall_constant policy_names[] = {
	PART("SCHED_OTHER", 0, 0xff, ALL), PART("SCHED_FIFO", 1, 0xff, ALL), PART("SCHED_RR", 2, 0xff, ALL),
	PART("SCHED_BATCH", 3, 0xff, ALL), PART("SCHED_IDLE", 5, 0xff, ALL), PART("SCHED_DEADLINE", 6, 0xff, ALL),
	BIT("SCHED_RESET_ON_FORK", 0x40000000, ALL),
};
static const struct syscall_constant priority_names[] = {
	IS("PRIO_PROCESS", 0, ALL), IS("PRIO_PGRP", 1, ALL), IS("PRIO_USER", 2, ALL),
};
static const struct syscall_constant resource_names[] = {
	IS("RLIMIT_CPU", 0, ALL), IS("RLIMIT_FSIZE", 1, ALL), IS("RLIMIT_DATA", 2, ALL), IS("RLIMIT_STACK", 3, ALL),
	IS("RLIMIT_CORE", 4, ALL),
	IS("RLIMIT_RSS", 5, KNOWN), IS("RLIMIT_NPROC", 6, KNOWN), IS("RLIMIT_NOFILE", 7, KNOWN),
	IS("RLIMIT_MEMLOCK", 8, KNOWN), IS("RLIMIT_AS", 9, KNOWN),
	IS("RLIMIT_LOCKS", 10, ALL), IS("RLIMIT_SIGPENDING", 11, ALL), IS("RLIMIT_MSGQUEUE", 12, ALL),
	IS("RLIMIT_NICE", 13, ALL), IS("RLIMIT_RTPRIO", 14, ALL), IS("RLIMIT_RTTIME", 15, ALL),
};
static const struct syscall_constant rusage_names[] = {
	IS("RUSAGE_SELF", 0, ALL), IS("RUSAGE_CHILDREN", -1, ALL), IS("RUSAGE_THREAD", 1, ALL),
};
static const struct syscall_constant prctl_names[] = {
	IS("PR_SET_PDEATHSIG", 1, ALL), IS("PR_GET_PDEATHSIG", 2, ALL), IS("PR_GET_DUMPABLE", 3, ALL),
	IS("PR_SET_DUMPABLE", 4, ALL), IS("PR_GET_KEEPCAPS", 7, ALL), IS("PR_SET_KEEPCAPS", 8, ALL),
	IS("PR_SET_NAME", 15, ALL), IS("PR_GET_NAME", 16, ALL), IS("PR_GET_SECCOMP", 21, ALL),
	IS("PR_SET_SECCOMP", 22, ALL), IS("PR_CAPBSET_READ", 23, ALL), IS("PR_CAPBSET_DROP", 24, ALL),
	IS("PR_GET_SECUREBITS", 27, ALL), IS("PR_SET_SECUREBITS", 28, ALL), IS("PR_SET_TIMERSLACK", 29, ALL),
	IS("PR_GET_TIMERSLACK", 30, ALL), IS("PR_SET_MM", 35, ALL), IS("PR_SET_CHILD_SUBREAPER", 36, ALL),
	IS("PR_GET_CHILD_SUBREAPER", 37, ALL), IS("PR_SET_NO_NEW_PRIVS", 38, ALL), IS("PR_GET_NO_NEW_PRIVS", 39, ALL),
	IS("PR_SET_THP_DISABLE", 41, ALL), IS("PR_GET_THP_DISABLE", 42, ALL), IS("PR_CAP_AMBIENT", 47, ALL),
	IS("PR_GET_SPECULATION_CTRL", 52, ALL), IS("PR_SET_SPECULATION_CTRL", 53, ALL),
	IS("PR_SET_TAGGED_ADDR_CTRL", 55, ALL), IS("PR_GET_TAGGED_ADDR_CTRL", 56, ALL), IS("PR_SCHED_CORE", 62, ALL),
	IS("PR_SET_VMA", 0x53564d41, ALL), IS("PR_SET_PTRACER", 0x59616d61, ALL),
};
static const struct syscall_constant arch_prctl_names[] = {
	IS("ARCH_SET_GS", 0x1001, X86), IS("ARCH_SET_FS", 0x1002, X86), IS("ARCH_GET_FS", 0x1003, X86),
	IS("ARCH_GET_GS", 0x1004, X86), IS("ARCH_GET_CPUID", 0x1011, X86), IS("ARCH_SET_CPUID", 0x1012, X86),
};
static const struct syscall_constant random_names[] = {
	BIT("GRND_NONBLOCK", 1, ALL), BIT("GRND_RANDOM", 2, ALL), BIT("GRND_INSECURE", 4, ALL),
};
static const struct syscall_constant membarrier_names[] = {
	IS("MEMBARRIER_CMD_QUERY", 0, ALL), IS("MEMBARRIER_CMD_GLOBAL", 1, ALL),
	IS("MEMBARRIER_CMD_GLOBAL_EXPEDITED", 2, ALL), IS("MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED", 4, ALL),
	IS("MEMBARRIER_CMD_PRIVATE_EXPEDITED", 8, ALL), IS("MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED", 16, ALL),
};
static const struct syscall_constant io_uring_enter_names[] = {
	BIT("IORING_ENTER_GETEVENTS", 1, ALL), BIT("IORING_ENTER_SQ_WAKEUP", 2, ALL),
	BIT("IORING_ENTER_SQ_WAIT", 4, ALL), BIT("IORING_ENTER_EXT_ARG", 8, ALL),
	BIT("IORING_ENTER_REGISTERED_RING", 0x10, ALL),
};
static const struct syscall_constant bpf_names[] = {
	IS("BPF_MAP_CREATE", 0, ALL), IS("BPF_MAP_LOOKUP_ELEM", 1, ALL), IS("BPF_MAP_UPDATE_ELEM", 2, ALL),
	IS("BPF_MAP_DELETE_ELEM", 3, ALL), IS("BPF_MAP_GET_NEXT_KEY", 4, ALL), IS("BPF_PROG_LOAD", 5, ALL),
	IS("BPF_OBJ_PIN", 6, ALL), IS("BPF_OBJ_GET", 7, ALL), IS("BPF_PROG_ATTACH", 8, ALL),
	IS("BPF_PROG_DETACH", 9, ALL), IS("BPF_OBJ_GET_INFO_BY_FD", 15, ALL), IS("BPF_RAW_TRACEPOINT_OPEN", 17, ALL),
	IS("BPF_BTF_LOAD", 18, ALL), IS("BPF_LINK_CREATE", 28, ALL),
};
// clang-format on

const struct constant_set constant_sets[] = {
	SET(dirfd, ARGUMENT_INT),	  SET(open, ARGUMENT_HEX),
	SET(descriptor, ARGUMENT_HEX),	  SET(close_on_exec, ARGUMENT_HEX),
	SET(access, ARGUMENT_HEX),	  SET(at, ARGUMENT_HEX),
	SET(access_at, ARGUMENT_HEX),	  SET(unlink_at, ARGUMENT_HEX),
	SET(rename, ARGUMENT_HEX),	  SET(whence, ARGUMENT_INT),
	SET(fcntl, ARGUMENT_INT),	  SET(flock, ARGUMENT_HEX),
	SET(ioctl, ARGUMENT_HEX),	  SET(fadvise, ARGUMENT_INT),
	SET(fallocate, ARGUMENT_HEX),	  SET(sync_range, ARGUMENT_HEX),
	SET(splice, ARGUMENT_HEX),	  SET(protection, ARGUMENT_HEX_LONG),
	SET(map, ARGUMENT_HEX_LONG),	  SET(remap, ARGUMENT_HEX_LONG),
	SET(msync, ARGUMENT_HEX),	  SET(mlockall, ARGUMENT_HEX),
	SET(madvise, ARGUMENT_INT),	  SET(futex, ARGUMENT_INT),
	SET(bitset, ARGUMENT_HEX),	  SET(clone, ARGUMENT_HEX_LONG),
	SET(wait, ARGUMENT_HEX),	  SET(id_type, ARGUMENT_INT),
	SET(signal, ARGUMENT_INT),	  SET(mask_change, ARGUMENT_INT),
	SET(clock, ARGUMENT_INT),	  SET(timer, ARGUMENT_HEX),
	SET(timerfd, ARGUMENT_HEX),	  SET(itimer, ARGUMENT_INT),
	SET(family, ARGUMENT_INT),	  SET(socket_type, ARGUMENT_HEX),
	SET(socket_flags, ARGUMENT_HEX),  SET(protocol, ARGUMENT_INT),
	SET(message, ARGUMENT_HEX),	  SET(level, ARGUMENT_INT),
	SET(socket_option, ARGUMENT_INT), SET(tcp_option, ARGUMENT_INT),
	SET(shutdown, ARGUMENT_INT),	  SET(socketcall, ARGUMENT_INT),
	SET(epoll_ctl, ARGUMENT_INT),	  SET(policy, ARGUMENT_INT),
	SET(priority, ARGUMENT_INT),	  SET(resource, ARGUMENT_INT),
	SET(rusage, ARGUMENT_INT),	  SET(prctl, ARGUMENT_INT),
	SET(arch_prctl, ARGUMENT_HEX),	  SET(random, ARGUMENT_HEX),
	SET(membarrier, ARGUMENT_INT),	  SET(io_uring_enter, ARGUMENT_HEX),
	SET(bpf, ARGUMENT_INT),		  { .name = NULL },
};

const struct constant_set *constant_set_named(struct slice name)
{
	for (const struct constant_set *set = constant_sets; set->name; set++)
		if (slice_is(name, set->name))
			return set;
	return NULL;
}

const struct syscall_constant *constant_named(const struct constant_set *set, unsigned architecture, struct slice name)
{
	for (size_t i = 0; i < set->count; i++)
		if (slice_equal(name, set->constants[i].name) && constant_holds_on(&set->constants[i], architecture))
			return &set->constants[i];
	return NULL;
}

bool constants_print(const struct constant_set *set, unsigned architecture, uint64_t value, struct text *out)
{
	uint64_t taken = 0;

	for (const struct syscall_constant *constant = set->constants; constant < set->constants + set->count;
	     constant++) {
		if ((value & constant->mask) != constant->value || (constant->mask & taken) ||
		    !constant_holds_on(constant, architecture))
			continue;
		if (taken)
			text_char(out, '|');
		text_add(out, constant->name);
		taken |= constant->mask;
		if (!(value & ~taken))
			return true;
	}
	if (!taken)
		return false;
	text_char(out, '|');
	text_prefixed_hex(out, (set->kind == ARGUMENT_INT ? (uint32_t)value : value) & ~taken);
	return true;
}
