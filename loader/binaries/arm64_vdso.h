/* The vdso of arm64 has no call frame information, so its two kinds of frame have rules of our own. */
#pragma once

#include "loader/binaries/unwind_rules.h"

enum { ARM64_FRAME_REGISTER = 29, ARM64_LINK_REGISTER = 30, ARM64_STACK_REGISTER = 31 };

/* @address is in the vdso's own terms. The rule is made in @arena. */
const struct unwind_rule *arm64_vdso_rule(struct binary *vdso, uint64_t address, struct arena *arena);
