#include "model/brief/syscalls.h"

#include "base/text/escape.h"
#include "base/text/number.h"
#include "model/brief/syscall_line.h"
#include "model/syscalls/arguments.h"
#include "model/syscalls/numbers.h"
#include "model/syscalls/raw_calls.h"

enum { HIGHEST_ERROR = 4095, BUFFER_COLUMNS = 32 };

/* A larger result is likely an address, which even sigreturn may give. */
#define LARGEST_COUNT (INT64_C(1) << 44)

/* Appends the bytes in quotes, inside which a quote or a backslash of their own is escaped. */
static void put_quoted(struct slice bytes, struct text *out)
{
	size_t start = 0;

	text_char(out, '"');
	for (size_t i = 0; i < bytes.len; i++) {
		if (bytes.at[i] != '"' && bytes.at[i] != '\\')
			continue;
		escape_for_display(out, (struct slice){ bytes.at + start, i - start });
		text_char(out, '\\');
		start = i;
	}
	escape_for_display(out, slice_from(bytes, start));
	text_char(out, '"');
}

/* Only the beginning is shown, so that the size after it stays in sight. */
static void put_buffer(struct slice bytes, uint64_t size, struct text *out)
{
	size_t shown = 0;

	for (size_t columns = 0; shown < bytes.len && columns < BUFFER_COLUMNS; shown++)
		columns += slice_is_printable((struct slice){ bytes.at + shown, 1 }) ? 1 : strlen("\\x00");
	put_quoted((struct slice){ bytes.at, shown }, out);
	if (shown < size)
		text_string(out, "...");
}

/* Returns false if the recording does not hold what the argument points at. */
static bool put_pointed_at(const struct field *field, struct slice payload, const struct call_arguments *arguments,
			   unsigned argument, struct text *out)
{
	bool has_pointer = arguments->recorded >> argument & 1;
	struct slice bytes;

	if (!field_bytes(field, payload, &bytes) || (has_pointer && (!bytes.len || !arguments->values[argument])))
		return false;
	if (arguments->forms[argument].kind == ARGUMENT_BUFFER)
		put_buffer(bytes, arguments->values[argument + 1], out);
	else
		put_quoted(slice_until_nul(bytes), out);
	return true;
}

static void put_arguments(const struct syscall_type *bound, const struct syscall_signature *signature,
			  struct slice payload, struct text *out)
{
	struct call_arguments arguments;

	call_arguments_read(bound, signature, payload, &arguments);
	for (unsigned i = 0; i < signature->count; i++) {
		if (arguments.forms[i].kind == ARGUMENT_UNUSED)
			continue;
		if (i)
			text_string(out, ", ");
		if (UNLIKELY(bound->strings[i]) && put_pointed_at(bound->strings[i], payload, &arguments, i, out))
			continue;
		if (LIKELY(arguments.recorded >> i & 1))
			argument_print(&signature->abi, arguments.forms[i], arguments.values[i], out);
		else
			text_char(out, '?');
	}
}

/* LTTng adds what it finds behind some pointers, such as the port of connect(). */
static void put_other_fields(struct formatter *formatter, const struct row *row, uint64_t fields, struct text *out)
{
	for (; fields; fields &= fields - 1) {
		const struct field *field = &row->type->fields[__builtin_ctzll(fields)];
		struct slice bytes;

		if (field->kind == FIELD_ARRAY && field_bytes(field, row->payload, &bytes) && !bytes.len)
			continue;
		text_char(out, ' ');
		text_string(out, field->name);
		text_char(out, '=');
		print_field(formatter_printer(formatter, row), row->type, field, row->payload, out);
	}
}

static void put_entry(struct formatter *formatter, const struct row *row, const struct syscall_type *bound,
		      const struct syscall_signature *signature, struct text *out)
{
	struct slice line;

	text_char(out, '(');
	if (!row->type->text || !field_string(row->type->text, row->payload, &line) ||
	    !syscall_line_print(signature, line, out))
		put_arguments(bound, signature, row->payload, out);
	text_char(out, ')');
	if (UNLIKELY(bound->other_fields))
		put_other_fields(formatter, row, bound->other_fields, out);
}

static void put_result(const struct row *row, const struct syscall_type *bound,
		       const struct syscall_signature *signature, struct text *out)
{
	struct argument_form form = { .kind = signature->result };
	uint64_t bits;

	text_string(out, " = ");
	if (UNLIKELY(!field_integer(bound->result, row->payload, &bits))) {
		text_char(out, '?');
		return;
	}
	int64_t result = (int64_t)argument_narrowed(ARGUMENT_LONG, signature->abi.word_size, bits);

	if (LIKELY(form.kind == ARGUMENT_LONG && result >= 0 && result < LARGEST_COUNT)) {
		text_unsigned(out, (uint64_t)result);
		return;
	}
	if (result < 0 && result >= -HIGHEST_ERROR) {
		const char *error = syscall_error_on(signature->abi.architecture, result);

		text_signed(out, result);
		if (error) {
			text_char(out, ' ');
			text_string(out, error);
		}
		return;
	}
	if (form.kind == ARGUMENT_LONG)
		form.kind = ARGUMENT_HEX_LONG;
	argument_print(&signature->abi, form, bits, out);
}

bool brief_syscall(struct formatter *formatter, const struct row *row, struct text *out, size_t *first_part)
{
	const struct syscall_type *bound = syscall_type_of(formatter->trace, row->type);

	if (bound->role != SYSCALL_ENTRY && bound->role != SYSCALL_EXIT)
		return false;
	struct raw_call found = { .call = bound->call };
	size_t start = out->len;

	if (bound->number)
		found = raw_call_of(formatter, row, bound);
	if (UNLIKELY(!found.call))
		return false;
	syscall_print_name(found.call, found.number, out);
	if (UNLIKELY(found.is_doubtful))
		text_char(out, '?');
	if (bound->role == SYSCALL_EXIT)
		put_result(row, bound, &found.call->signature, out);
	*first_part = out->len - start;
	if (bound->role == SYSCALL_ENTRY)
		put_entry(formatter, row, bound, &found.call->signature, out);
	return true;
}
