/*
 * An unwind rule tells how to get a caller's registers from its callee's, at one address. libdw makes it from the
 * binary's call frame information. The rules are copied out and kept, as libdw is slow and not thread-safe.
 */
#pragma once

#include <elfutils/libdw.h>

#include "loader/binaries/binary.h"

/* Registers go by their DWARF numbers. Those from this on are never needed to find a caller. */
enum { UNWOUND_REGISTERS = 32 };

struct dwarf_expression {
	const Dwarf_Op *steps;
	size_t count;
};

struct saved_register {
	unsigned number;
	struct dwarf_expression place;
};

struct unwind_rule {
	bool is_outermost; /* it has no caller, and the members below are not set */
	bool is_signal_frame;
	bool is_guess; /* it is to be believed only if the walk then reaches the outermost frame */
	struct dwarf_expression frame_address; /* the caller's stack pointer, which DWARF calls the CFA */
	unsigned return_register;
	const struct saved_register *saved; /* any other register keeps its value */
	size_t saved_count;
};

/* Returns NULL if the binary has no rule for this file offset. A rule lasts as long as the binary. */
const struct unwind_rule *unwind_rule_at(struct binary *binary, uint64_t offset);

void unwind_table_free(struct unwind_table *table);
