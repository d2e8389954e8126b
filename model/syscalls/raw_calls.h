/*
 * Which call a raw event is. Its number is not enough: a 32-bit program on a 64-bit kernel has other numbers, and
 * sigreturn returns under another number than its own.
 *
 * The system state follows each task from the start, which a list cannot wait for. This reads the same signs in the
 * task's calls around the row, up to an exec: those in its block, or failing that in the blocks beside it. So the
 * answer depends only on the recording, and not on what was read before.
 */
#pragma once

#include "model/formatter.h"
#include "model/syscalls/catalog.h"

struct raw_call {
	const struct syscall *call; /* NULL if the number is cut off */
	int64_t number;
	bool is_doubtful; /* nothing tells the ABI, and the number means something else to a 32-bit program */
};

/* @bound is the row's type, and is raw. */
struct raw_call raw_call_of(struct formatter *formatter, const struct row *row, const struct syscall_type *bound);

/* Reads an entry's registers into @registers, and returns how many it has. */
unsigned raw_call_registers(const struct syscall_type *bound, struct slice payload,
			    uint64_t registers[MOST_SYSCALL_ARGUMENTS]);
