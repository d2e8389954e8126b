#include "model/brief/syscall_line.h"

#include "base/text/escape.h"
#include "model/syscalls/arguments.h"

/* Is @text the beginning of an argument of the call, as "flags: " is? */
static bool begins_argument(const struct syscall_signature *signature, struct slice text)
{
	struct slice name = slice_cut(&text, ':');

	return slice_eat(&text, " ") && signature_argument_named(signature, name) < signature->count;
}

/* A string may hold commas, so a value lasts until another argument begins. */
static struct slice take_value(const struct syscall_signature *signature, struct slice *line)
{
	struct slice value = { line->at, 0 };

	for (; line->len; value.len++, *line = slice_from(*line, 1)) {
		struct slice rest = *line;

		if (slice_eat(&rest, ", ") && begins_argument(signature, rest)) {
			*line = rest;
			break;
		}
	}
	return value;
}

/* A pointer may be followed by bytes in parentheses, and by a string. */
static void print_value(const struct syscall_abi *abi, struct argument_form form, struct slice value, unsigned base,
			struct text *out)
{
	const char *quote = memchr(value.at, '"', value.len);
	struct slice digits = value;
	uint64_t number;

	if (quote) {
		escape_for_display(out, slice_from(value, (size_t)(quote - value.at)));
		return;
	}
	if (slice_eat(&digits, "0x"))
		base = 16;
	else if (form.kind == ARGUMENT_MODE && digits.len > 1 && digits.at[0] == '0')
		base = 8;
	if (slice_eat_number(&digits, base, &number) && (!digits.len || digits.at[0] == ' '))
		argument_print(abi, form, number, out);
	else
		escape_for_display(out, value);
}

bool syscall_line_print(const struct syscall_signature *signature, struct slice line, struct text *out)
{
	/* The kernel has a printer of its own for openat, which alone writes numbers in decimal. */
	bool is_in_decimal = slice_contains(line, "flags: O_");

	if (!is_in_decimal && !memchr(line.at, '"', line.len) && !memchr(line.at, '(', line.len))
		return false;
	if (!begins_argument(signature, line))
		return false;
	for (bool is_first = true; line.len; is_first = false) {
		unsigned argument = signature_argument_named(signature, slice_cut(&line, ':'));

		if (!is_first)
			text_string(out, ", ");
		print_value(&signature->abi, signature->forms[argument], slice_trim(take_value(signature, &line)),
			    is_in_decimal ? 10 : 16, out);
	}
	return true;
}
