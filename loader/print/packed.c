/* This prints trace_printk() events, which hold the address of a format and arguments that vbin_printf() has packed. */
#include "loader/print/printer.h"

#include "loader/print/convert.h"
#include "loader/print/pointers.h"

struct arguments {
	struct slice bytes;
	size_t at;
	bool swap;
};

static bool take_integer(struct arguments *arguments, unsigned size, uint64_t *value)
{
	/* vbin_printf() aligns an integer to its size, but to no more than 4 bytes. */
	size_t alignment = MIN(size, 4);
	size_t start = (arguments->at + alignment - 1) / alignment * alignment;

	arguments->at = start + size;
	if (arguments->at > arguments->bytes.len)
		return false;
	*value = load_unsigned(arguments->bytes.at + start, size, arguments->swap);
	return true;
}

static bool take_string(struct arguments *arguments, struct slice *string)
{
	*string = slice_until_nul(slice_from(arguments->bytes, arguments->at));
	arguments->at += string->len + 1;
	return arguments->at <= arguments->bytes.len;
}

/* For a %p that dereferences its pointer, kernels since 4.16 store the finished text. Older ones store the pointer. */
static bool holds_text(struct arguments arguments)
{
	struct slice string;

	return take_string(&arguments, &string) && slice_is_printable(string);
}

static bool convert_next(struct printer *printer, struct conversion how, struct arguments *arguments)
{
	struct slice string;
	uint64_t value;

	if (how.takes_width && take_integer(arguments, 4, &value))
		conversion_set_width(&how, value);
	if (how.takes_precision && take_integer(arguments, 4, &value))
		conversion_set_precision(&how, value);
	if (pointer_width_is_length(&how))
		how.width = 0;
	if (how.letter == 's' || (pointer_is_followed(&how) && holds_text(*arguments))) {
		if (!take_string(arguments, &string))
			return false;
		convert_string(printer, &how, string);
	} else {
		if (!take_integer(arguments, how.letter == 'c' ? 1 : how.size, &value))
			return false;
		convert_integer(printer, &how, value);
	}
	return true;
}

static bool is_number_by_itself(const struct program *program, const struct print_step *step)
{
	struct slice before = step->literal;
	struct slice after = step + 1 < program->steps + program->step_count ? step[1].literal : slice_of("\n");

	return step->conversion.letter && strchr("diuoxX", step->conversion.letter) &&
	       (!before.len ? step == program->steps : !!strchr(" =", before.at[before.len - 1])) && after.len &&
	       strchr(" ,;)\n", after.at[0]);
}

/* The format knows the base of "%x" and "%03d", which a reader of their text could not tell. */
static struct conversion with_plain_base(struct conversion how, struct text *out)
{
	struct conversion plain = { .letter = how.letter, .size = how.size, .precision = -1 };

	if (how.letter == 'o')
		plain.letter = 'u';
	if (how.takes_width || how.takes_precision)
		return how;
	if (how.letter == 'x' || how.letter == 'X')
		text_string(out, "0x");
	return plain;
}

static bool read_integer(const struct event_type *type, const char *name, struct slice payload, uint64_t *value)
{
	const struct field *field = type_field(type, slice_of(name));

	return field && field->kind == FIELD_INTEGER && field_integer(field, payload, value);
}

bool packed_print(struct printer *printer, const struct event_type *type, struct slice payload)
{
	static const struct conversion as_symbol = { .letter = 'p', .size = 8, .extension = { "s", 1 } };
	struct catalog *catalog = printer->catalog;
	uint64_t caller, format_address;

	if (!read_integer(type, "ip", payload, &caller) || !read_integer(type, "fmt", payload, &format_address))
		return false;
	struct printk_string *format =
		printk_strings_find(&type->target->strings, printer_relocate(printer, format_address));
	if (!format)
		return false;
	const struct program *program = program_of_printk(catalog, type->target, format);
	struct arguments arguments = { .bytes = slice_from(payload, type_field(type, slice_of("buf"))->offset),
				       .swap = type->target->swap };

	if (!printer->prints_bare_message) {
		convert_integer(printer, &as_symbol, caller);
		text_string(printer->out, ": ");
	}
	printer->is_printk = true;
	for (const struct print_step *step = program->steps; step < program->steps + program->step_count; step++) {
		put_literal(printer, step);
		struct conversion how = step->conversion;

		if (UNLIKELY(printer->prints_bare_message) && is_number_by_itself(program, step))
			how = with_plain_base(how, printer->out);
		if (how.letter && !convert_next(printer, how, &arguments))
			text_char(printer->out, '?');
	}
	printer->is_printk = false;
	return true;
}
