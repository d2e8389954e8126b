#include "loader/binaries/arm64_vdso.h"

#include <dwarf.h>

/* These are the offsets of the interrupted registers in the kernel's struct rt_sigframe. */
enum { REGISTERS_AT = 312, STACK_POINTER_AT = REGISTERS_AT + 31 * 8, IP_AT = STACK_POINTER_AT + 8 };

static struct dwarf_expression in_stack(uint64_t offset, bool is_read, struct arena *arena)
{
	const Dwarf_Op steps[] = { { .atom = DW_OP_breg31, .number = offset }, { .atom = DW_OP_deref } };

	return (struct dwarf_expression){ arena_copy(arena, steps, sizeof(steps)), 1 + is_read };
}

/* The interrupted address has no register of its own, so it takes the place of x0, which no rule needs. */
static struct unwind_rule signal_rule(struct arena *arena)
{
	struct saved_register *saved = arena_alloc(arena, ARM64_STACK_REGISTER * sizeof(*saved));

	for (unsigned i = 0; i < ARM64_STACK_REGISTER; i++)
		saved[i] = (struct saved_register){ i, in_stack(i ? REGISTERS_AT + 8 * i : IP_AT, false, arena) };
	return (struct unwind_rule){ .is_signal_frame = true,
				     .frame_address = in_stack(STACK_POINTER_AT, true, arena),
				     .return_register = 0,
				     .saved = saved,
				     .saved_count = ARM64_STACK_REGISTER };
}

const struct unwind_rule *arm64_vdso_rule(struct binary *vdso, uint64_t address, struct arena *arena)
{
	/* A handler returns to the first byte of the trampoline, and is looked up by the byte before. */
	const struct code_symbol *function = function_table_find(&vdso->functions, address + 1);
	/* Its other functions call nothing, and most use no stack. */
	struct unwind_rule rule = { .is_guess = true,
				    .frame_address = in_stack(0, false, arena),
				    .return_register = ARM64_LINK_REGISTER };

	if (function && strcmp(function->name, "__kernel_rt_sigreturn") == 0)
		rule = signal_rule(arena);
	return arena_copy(arena, &rule, sizeof(rule));
}
