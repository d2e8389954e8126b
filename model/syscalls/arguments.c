#include "model/syscalls/arguments.h"

#include "base/text/number.h"
#include "model/syscalls/raw_calls.h"

static void read_registers(const struct syscall_type *bound, const struct syscall_signature *signature,
			   struct slice payload, struct call_arguments *arguments)
{
	uint64_t registers[MOST_SYSCALL_ARGUMENTS];
	unsigned count = raw_call_registers(bound, payload, registers);

	for (unsigned i = 0; i < signature->count; i++) {
		unsigned slot = signature->slots[i];
		bool is_pair = argument_takes_two_slots(signature, i);

		if (slot + is_pair >= count)
			continue;
		arguments->recorded |= 1U << i;
		arguments->values[i] = registers[slot];
		if (UNLIKELY(is_pair)) {
			unsigned high = signature->abi.is_big_endian ? slot : slot + 1;
			unsigned low = signature->abi.is_big_endian ? slot + 1 : slot;

			arguments->values[i] = registers[high] << 32 | (uint32_t)registers[low];
		}
	}
}

static void read_fields(const struct syscall_type *bound, const struct syscall_signature *signature,
			struct slice payload, struct call_arguments *arguments)
{
	for (unsigned i = 0; i < signature->count; i++)
		if (bound->arguments[i] && field_integer(bound->arguments[i], payload, &arguments->values[i]))
			arguments->recorded |= 1U << i;
}

void call_arguments_read(const struct syscall_type *bound, const struct syscall_signature *signature,
			 struct slice payload, struct call_arguments *arguments)
{
	*arguments = (struct call_arguments){ .forms = signature->forms };
	if (bound->registers)
		read_registers(bound, signature, payload, arguments);
	else
		read_fields(bound, signature, payload, arguments);
	/* All the cases of a call have the same selector. */
	if (signature->case_count && (arguments->recorded >> signature->cases[0].selector & 1))
		arguments->forms = signature_forms(signature, arguments->values);
}

static void print_mode(uint64_t mode, struct text *out)
{
	int shift = 15;

	/* A mode has a leading zero, and at least three digits with it. */
	while (shift > 3 && !(mode >> shift))
		shift -= 3;
	text_char(out, '0');
	for (; shift >= 0; shift -= 3)
		text_char(out, (char)('0' + (mode >> shift & 7)));
}

void argument_print(const struct syscall_abi *abi, struct argument_form form, uint64_t value, struct text *out)
{
	if (argument_print_names(abi, form, value, out))
		return;
	value = argument_narrowed(form.kind, abi->word_size, value);
	switch (form.kind) {
	case ARGUMENT_INT:
	case ARGUMENT_LONG:
	case ARGUMENT_WIDE:
		text_signed(out, (int64_t)value);
		break;
	case ARGUMENT_UNSIGNED:
	case ARGUMENT_SIZE:
		text_unsigned(out, value);
		break;
	case ARGUMENT_MODE:
		print_mode(value, out);
		break;
	default:
		if (value)
			text_prefixed_hex(out, value);
		else if (form.kind == ARGUMENT_POINTER || form.kind == ARGUMENT_BUFFER)
			text_string(out, "NULL");
		else
			text_char(out, '0');
	}
}
