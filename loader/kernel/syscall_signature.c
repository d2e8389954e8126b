#include "loader/kernel/syscall_signature.h"

#include "loader/kernel/syscall_table.h"

static struct argument_form form_of(struct slice kind)
{
	const struct constant_set *constants = kind.len > 1 ? constant_set_named(kind) : NULL;

	if (constants)
		return (struct argument_form){ .kind = constants->kind, .constants = constants };
	return (struct argument_form){ .kind = (enum argument_kind)kind.at[0] };
}

unsigned signature_argument_named(const struct syscall_signature *signature, struct slice name)
{
	for (unsigned i = 0; i < signature->count; i++)
		for (struct slice rest = signature->names[i]; rest.len;)
			if (slice_equal(slice_cut(&rest, '/'), name))
				return i;
	return signature->count;
}

static void read_arguments(struct syscall_signature *signature, struct slice arguments)
{
	/* There, the two registers of a 64-bit value begin at an even one. */
	bool aligns_pairs = signature->abi.architecture & (ARCH_ARM | ARCH_PPC);

	for (unsigned slot = 0; arguments.len; signature->count++) {
		struct slice kind = slice_cut(&arguments, ' ');
		unsigned i = signature->count;

		signature->names[i] = slice_cut(&kind, ':');
		signature->forms[i] = form_of(kind);
		unsigned width = argument_takes_two_slots(signature, i) ? 2 : 1;

		if (width == 2 && aligns_pairs)
			slot += slot % 2;
		signature->slots[i] = slot + width <= MOST_SYSCALL_ARGUMENTS ? (uint8_t)slot : NO_SLOT;
		slot += width;
	}
}

/* Returns a case that always holds. */
static struct signature_case case_of(const struct syscall_signature *signature, const struct syscall_case *row)
{
	struct signature_case made = { .selector = signature_argument_named(signature, slice_of(row->selector)) };

	memcpy(made.forms, signature->forms, sizeof(made.forms));
	for (struct slice changes = slice_of(row->changes); changes.len;) {
		struct slice kind = slice_cut(&changes, ' ');
		unsigned argument = signature_argument_named(signature, slice_cut(&kind, ':'));

		made.forms[argument] = form_of(kind);
	}
	return made;
}

static void read_cases(struct syscall_signature *signature, const char *call, struct arena *arena)
{
	VEC(struct signature_case) cases = { 0 };
	/* Without one constant's value, nothing tells whether a later case is the first that holds. */
	bool knows_all = true;

	for (const struct syscall_case *row = syscall_cases; row->call && knows_all; row++) {
		if (strcmp(row->call, call) != 0)
			continue;
		struct signature_case made = case_of(signature, row);

		if (!row->constants)
			vec_push(cases, made);
		for (struct slice names = slice_of(row->constants ? row->constants : ""); names.len && knows_all;) {
			const struct syscall_constant *constant =
				constant_named(signature->forms[made.selector].constants, signature->abi.architecture,
					       slice_cut(&names, ' '));

			knows_all = constant;
			if (!constant)
				break;
			made.mask = (uint32_t)constant->mask;
			made.value = (uint32_t)constant->value;
			vec_push(cases, made);
		}
	}
	if (cases.count)
		signature->cases = arena_copy(arena, cases.at, cases.count * sizeof(*cases.at));
	signature->case_count = cases.count;
	vec_free(cases);
}

static enum argument_kind result_of(struct slice name)
{
	static const char *const giving_addresses[] = { "brk",	    "mmap",   "mmap2", "mmap_pgoff",
							"old_mmap", "mremap", "shmat", "map_shadow_stack" };

	for (size_t i = 0; i < COUNT_OF(giving_addresses); i++)
		if (slice_is(name, giving_addresses[i]))
			return ARGUMENT_HEX_LONG;
	return slice_is(name, "umask") ? ARGUMENT_MODE : ARGUMENT_LONG;
}

bool syscall_signature_find(struct slice name, struct syscall_abi abi, struct arena *arena,
			    struct syscall_signature *signature)
{
	const struct syscall_declaration *declaration = syscall_declaration_of(name, abi.architecture);

	*signature = (struct syscall_signature){ .abi = abi, .result = result_of(name) };
	read_arguments(signature, slice_of(declaration ? declaration->arguments : ":w :w :w :w :w :w"));
	if (declaration)
		read_cases(signature, declaration->name, arena);
	return declaration;
}
