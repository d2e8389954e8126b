#include "loader/binaries/unwind_rules.h"

#include <dwarf.h>

#include "base/containers/idmap.h"
#include "loader/binaries/arm64_vdso.h"
#include "loader/binaries/debug_info.h"
#include "loader/binaries/search.h"

/* The dynamic loader's first instructions have no rule, and are known by being this near its entry point. */
enum { LONGEST_START = 64 };

struct unwind_table {
	struct elf_file file;
	Dwarf_CFI *eh_frame; /* may be NULL */
	uint64_t entry_point;
	unsigned machine;
	struct idmap addresses;
	VEC(const struct unwind_rule *) rules;
	struct arena arena;
};

static const struct unwind_rule outermost = { .is_outermost = true };

static struct unwind_table *open_table(const struct binary *binary)
{
	struct unwind_table *table = NEW(struct unwind_table);
	GElf_Ehdr header;

	table->file = search_mapped_file(binary, &(enum namelessness){ 0 });
	if (gelf_getehdr(table->file.elf, &header)) {
		table->eh_frame = dwarf_getcfi_elf(table->file.elf);
		table->entry_point = header.e_entry;
		table->machine = header.e_machine;
	}
	elf_file_stop_reading(&table->file);
	return table;
}

void unwind_table_free(struct unwind_table *table)
{
	if (!table)
		return;
	dwarf_cfi_end(table->eh_frame);
	elf_file_free(&table->file);
	idmap_free(&table->addresses);
	vec_free(table->rules);
	arena_free(&table->arena);
	free(table);
}

static struct dwarf_expression keep(struct unwind_table *table, const Dwarf_Op *steps, size_t count)
{
	return (struct dwarf_expression){ arena_copy(&table->arena, steps, count * sizeof(*steps)), count };
}

static const struct unwind_rule *copy_rule(struct unwind_table *table, Dwarf_Frame *frame)
{
	struct saved_register saved[UNWOUND_REGISTERS];
	struct unwind_rule rule = { 0 };
	Dwarf_Op *steps, room[3];
	size_t count;

	rule.return_register = (unsigned)dwarf_frame_info(frame, NULL, NULL, &rule.is_signal_frame);
	if (rule.return_register >= UNWOUND_REGISTERS || dwarf_frame_cfa(frame, &steps, &count) < 0 || !count)
		return NULL;
	rule.frame_address = keep(table, steps, count);
	for (unsigned number = 0; number < UNWOUND_REGISTERS; number++) {
		if (dwarf_frame_register(frame, (int)number, room, &steps, &count) < 0)
			return NULL;
		/* An empty list means that the register is undefined, and no list that it is unchanged. */
		if (number == rule.return_register && steps && !count)
			return &outermost;
		if (count)
			saved[rule.saved_count++] = (struct saved_register){ number, keep(table, steps, count) };
	}
	rule.saved = arena_copy(&table->arena, saved, rule.saved_count * sizeof(*saved));
	return arena_copy(&table->arena, &rule, sizeof(rule));
}

/*
 * lld writes no rules for the PLT, and on most machines nor do the other linkers. An entry only jumps on, so all is as
 * the call left it. But one on x86-64 goes on to push a number, if its function has not been looked up yet.
 */
static const struct unwind_rule *plt_rule(const struct binary *binary, uint64_t address)
{
	enum { X86_64_PUSH_AT = 6, X86_64_RETURN_REGISTER = 16, RISCV_LINK_REGISTER = 1 };
	static const Dwarf_Op x86_64_top = { .atom = DW_OP_breg7 }, x86_64_frame = { .atom = DW_OP_breg7, .number = 8 };
	static const Dwarf_Op arm64_frame = { .atom = DW_OP_breg31 }, riscv_frame = { .atom = DW_OP_breg2 };
	static const struct saved_register pushed = { X86_64_RETURN_REGISTER, { &x86_64_top, 1 } };
	static const struct unwind_rule x86_64 = { .frame_address = { &x86_64_frame, 1 },
						   .return_register = X86_64_RETURN_REGISTER,
						   .saved = &pushed,
						   .saved_count = 1 };
	static const struct unwind_rule arm64 = { .frame_address = { &arm64_frame, 1 },
						  .return_register = ARM64_LINK_REGISTER };
	static const struct unwind_rule riscv = { .frame_address = { &riscv_frame, 1 },
						  .return_register = RISCV_LINK_REGISTER };
	const struct code_symbol *entry = function_table_find(&binary->functions, address);

	switch (entry && entry->is_plt ? binary->unwind_table->machine : EM_NONE) {
	case EM_X86_64:
		return address - entry->address <= X86_64_PUSH_AT ? &x86_64 : NULL;
	case EM_AARCH64:
		return &arm64;
	case EM_RISCV:
		return &riscv;
	default:
		return NULL;
	}
}

static const struct unwind_rule *make_rule(struct binary *binary, uint64_t address)
{
	struct unwind_table *table = binary->unwind_table;
	Dwarf_Frame *frame = NULL;

	if (dwarf_cfi_addrframe(table->eh_frame, address, &frame) < 0) {
		const struct unwind_rule *of_plt = plt_rule(binary, address);

		if (of_plt)
			return of_plt;
		if (table->machine == EM_AARCH64 && strcmp(binary->path, VDSO_PATH) == 0)
			return arm64_vdso_rule(binary, address, &table->arena);
		if (table->entry_point && address - table->entry_point < LONGEST_START)
			return &outermost;
		if (dwarf_cfi_addrframe(debug_info_frames(binary), address, &frame) < 0)
			return NULL;
	}
	const struct unwind_rule *rule = copy_rule(table, frame);

	free(frame);
	return rule;
}

const struct unwind_rule *unwind_rule_at(struct binary *binary, uint64_t offset)
{
	uint64_t address;

	if (binary->is_jit)
		return NULL;
	if (!binary_address(binary, offset, &address)) {
		binary->has_lacked_name = true;
		return NULL;
	}
	pthread_mutex_lock(&binary->search->lock);
	if (!binary->unwind_table)
		binary->unwind_table = open_table(binary);
	struct unwind_table *table = binary->unwind_table;
	uint32_t number = idmap_add(&table->addresses, address);

	if (number == table->rules.count)
		vec_push(table->rules, make_rule(binary, address));
	const struct unwind_rule *rule = table->rules.at[number];

	pthread_mutex_unlock(&binary->search->lock);
	return rule;
}
