#include "loader/print/convert.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text/number.h"
#include "loader/print/pointers.h"
#include "loader/symbols/frames.h"

void put_unusual_literal(struct printer *printer, struct slice literal)
{
	for (const char *tab; (tab = memchr(literal.at, '\t', literal.len));) {
		put_recorded(printer, (struct slice){ literal.at, (size_t)(tab - literal.at) });
		text_char(printer->out, printer->style == PRINT_ONE_LINE ? ' ' : '\t');
		literal = slice_from(literal, (size_t)(tab - literal.at) + 1);
	}
	put_recorded(printer, literal);
}

/* Pad what has been written since @start to the conversion's width. */
static void convert_pad(struct printer *printer, const struct conversion *how, size_t start)
{
	struct text *out = printer->out;

	text_insert_fill(out, how->is_left ? out->len : start, ' ', how->width - (ptrdiff_t)(out->len - start));
}

void conversion_set_width(struct conversion *how, uint64_t value)
{
	int64_t width = (int32_t)value;

	how->is_left |= width < 0;
	how->width = (int)MIN(width < 0 ? -width : width, MAX_WIDTH);
}

void conversion_set_precision(struct conversion *how, uint64_t value)
{
	how->precision = (int32_t)value < 0 ? NO_PRECISION : MIN((int32_t)value, UINT16_MAX);
}

static void put_digits(struct text *out, char letter, uint64_t value)
{
	size_t start = out->len;

	if (letter == 'o')
		text_printf(out, "%" PRIo64, value);
	else if (letter == 'x' || letter == 'X')
		text_hex(out, value, 1);
	else
		text_unsigned(out, value);
	for (size_t i = start; letter == 'X' && i < out->len; i++)
		out->at[i] = (char)toupper(out->at[i]);
}

static void convert_number(struct printer *printer, const struct conversion *how, uint64_t value)
{
	struct text *out = printer->out;
	size_t start = out->len;
	bool is_signed = how->letter == 'd';

	value = extend(value, how->size, is_signed);
	if (is_signed && (int64_t)value < 0) {
		text_char(out, '-');
		value = -value;
	} else if (is_signed && (how->has_plus || how->has_space)) {
		text_char(out, how->has_plus ? '+' : ' ');
	} else if (how->is_alternate && how->letter == 'o' && value) {
		text_char(out, '0');
	} else if (how->is_alternate && (how->letter | 0x20) == 'x' && (value || printer->is_printk)) {
		text_string(out, how->letter == 'x' ? "0x" : "0X");
	}
	size_t digits = out->len;

	put_digits(out, how->letter, value);
	if (how->precision != NO_PRECISION)
		text_insert_fill(out, digits, '0', how->precision - (ptrdiff_t)(out->len - digits));
	else if (how->is_zero_padded && !how->is_left)
		text_insert_fill(out, digits, '0', how->width - (ptrdiff_t)(out->len - start));
}

static void put_string(struct printer *printer, const struct conversion *how, struct slice string)
{
	if (how->precision != NO_PRECISION)
		string.len = MIN(string.len, (size_t)how->precision);
	put_recorded(printer, slice_until_nul(string));
}

static void put_string_at(struct printer *printer, const struct conversion *how, uint64_t address)
{
	const struct printk_string *string =
		printk_strings_find(&printer->target->strings, printer_relocate(printer, address));

	if (string)
		put_string(printer, how, string->text);
	else if (address)
		text_hex(printer->out, address, 1);
	else
		text_string(printer->out, "(null)");
}

static void put_integer(struct printer *printer, const struct conversion *how, uint64_t value)
{
	char character = (char)value;

	if (how->letter == 'c')
		put_recorded(printer, (struct slice){ &character, !!character });
	else if (how->letter == 's')
		put_string_at(printer, how, extend(value, printer->target->long_size, false));
	else if (how->letter == 'p')
		pointer_put_address(printer, how, extend(value, how->size, false));
	else
		convert_number(printer, how, value);
}

void convert_integer(struct printer *printer, const struct conversion *how, uint64_t value)
{
	size_t start = printer->out->len;

	put_integer(printer, how, value);
	convert_pad(printer, how, start);
}

void convert_string(struct printer *printer, const struct conversion *how, struct slice string)
{
	size_t start = printer->out->len;

	put_string(printer, how, string);
	convert_pad(printer, how, start);
}

static void put_symbolic(struct text *out, const struct expr *expr, uint64_t value)
{
	for (size_t i = 0; i < expr->name_count; i++) {
		if (expr->names[i].value == value) {
			text_add_padded(out, expr->names[i].name);
			return;
		}
	}
	text_prefixed_hex(out, value);
}

static void put_flags(struct text *out, const struct expr *expr, uint64_t value)
{
	bool is_first = true;

	for (size_t i = 0; i < expr->name_count && value; i++) {
		uint64_t mask = expr->names[i].value;

		if ((value & mask) != mask || !mask)
			continue;
		if (!is_first)
			text_add_padded(out, expr->text);
		text_add_padded(out, expr->names[i].name);
		value &= ~mask;
		is_first = false;
	}
	if (value && !is_first)
		text_add_padded(out, expr->text);
	if (value)
		text_prefixed_hex(out, value);
}

/* This is __print_hex() and __print_array(). If the count overstates the data, it prints what there is. */
static bool put_sequence(struct text *out, const struct expr *expr, struct slice payload)
{
	uint64_t count, size = 1;
	struct slice bytes;

	if (!expr_bytes(expr->operands[0], payload, &bytes) || !expr_integer(expr->operands[1], payload, &count))
		return false;
	if (expr->kind == EXPR_ARRAY && (!expr_integer(expr->operands[2], payload, &size) || !is_integer_size(size)))
		return false;
	count = (int32_t)count < 0 ? 0 : MIN(count, bytes.len / size);
	if (expr->kind == EXPR_HEX) {
		text_hex_bytes(out, (struct slice){ bytes.at, count }, expr->text.at[0]);
		return true;
	}
	text_char(out, '{');
	for (size_t i = 0; i < count; i++) {
		if (i)
			text_char(out, ',');
		text_prefixed_hex(out, load_unsigned(bytes.at + i * size, (unsigned)size, expr->swap));
	}
	text_char(out, '}');
	return true;
}

/* Prints the stack of a synthetic event. It takes one line, as any other field does. */
static void put_counted_stack(struct printer *printer, struct slice bytes)
{
	unsigned word_size = printer->target->long_size;
	const char *before = "";

	if (bytes.len < word_size)
		return;
	uint64_t count = load_unsigned(bytes.at, word_size, printer->target->swap);
	struct slice words = { bytes.at + word_size, MIN(count, bytes.len / word_size - 1) * word_size };
	struct frames frames = frames_of_kernel_words(printer, words);

	for (const struct frame *frame; (frame = frames_next(&frames)) && frame->address; before = " <- ") {
		text_string(printer->out, before);
		frame_print_fully(frame, printer->out);
	}
}

/* We cannot run a helper that we do not know, so we show its name and its arguments. */
static void put_foreign_call(struct printer *printer, const struct expr *call, struct slice payload)
{
	struct text *out = printer->out;

	text_printf(out, "%.*s(", SLICE_ARGS(call->text));
	for (size_t i = 0; i < EXPR_MAX_OPERANDS && call->operands[i]; i++) {
		const struct expr *argument = call->operands[i];
		struct conversion how = { .letter = argument->type.is_signed ? 'd' : 'u',
					  .size = 8,
					  .precision = NO_PRECISION };

		if (i)
			text_string(out, ", ");
		if (argument->class != VALUE_INTEGER)
			how.letter = 's';
		if (argument->field)
			print_raw_field(printer, argument->field, payload, out);
		else
			convert_expr(printer, &how, argument, payload);
	}
	text_char(out, ')');
}

static bool put_helper_text(struct printer *printer, const struct expr *expr, struct slice payload)
{
	struct slice bytes;
	uint64_t value;

	switch (expr->kind) {
	case EXPR_SYMBOLIC:
	case EXPR_FLAGS:
		if (!expr_integer(expr->operands[0], payload, &value))
			return false;
		(expr->kind == EXPR_FLAGS ? put_flags : put_symbolic)(printer->out, expr, value);
		return true;
	case EXPR_BITMASK:
		if (!expr_bytes(expr->operands[0], payload, &bytes))
			return false;
		pointer_put_bitmap(printer, bytes, bytes.len * 8, false);
		return true;
	case EXPR_STACK:
		if (!expr_bytes(expr->operands[0], payload, &bytes))
			return false;
		put_counted_stack(printer, bytes);
		return true;
	case EXPR_FOREIGN_CALL:
		put_foreign_call(printer, expr, payload);
		return true;
	default:
		return put_sequence(printer->out, expr, payload);
	}
}

static bool put_expr(struct printer *printer, const struct conversion *how, const struct expr *expr,
		     struct slice payload)
{
	struct slice bytes;
	uint64_t value;

	if (expr->class != VALUE_INTEGER && !(expr = expr_chosen(expr, payload)))
		return false;
	if (expr->class == VALUE_INTEGER) {
		if (!expr_integer(expr, payload, &value))
			return false;
		put_integer(printer, how, value);
		return true;
	}
	if (expr->class == VALUE_TEXT)
		return put_helper_text(printer, expr, payload);
	if (!expr_bytes(expr, payload, &bytes))
		return false;
	if (how->letter == 's')
		put_string(printer, how, bytes);
	else if (how->letter != 'p' || !pointer_put_target(printer, how, bytes))
		text_hex_bytes(printer->out, bytes, ' ');
	return true;
}

void convert_expr(struct printer *printer, const struct conversion *how, const struct expr *expr, struct slice payload)
{
	size_t start = printer->out->len;

	if (!put_expr(printer, how, expr, payload))
		text_char(printer->out, '?');
	if (how->width && !pointer_width_is_length(how))
		convert_pad(printer, how, start);
}
