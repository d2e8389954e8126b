#include "loader/print/listed.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/text/number.h"
#include "loader/print/convert.h"

void print_real(double value, struct text *out)
{
	char digits[32];

	for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
		snprintf(digits, sizeof(digits), "%.*g", precision, value);
		if (strtod(digits, NULL) == value)
			break;
	}
	text_string(out, digits);
}

void print_real_as_json(double value, struct text *out)
{
	text_string(out, isfinite(value) ? "" : "\"");
	print_real(value, out);
	text_string(out, isfinite(value) ? "" : "\"");
}

static inline void put_number(const struct field *field, uint64_t value, struct text *out)
{
	if (field->is_pointer)
		text_prefixed_hex(out, extend(value, field->element_size, false));
	else
		text_integer(out, value, field->is_signed);
}

/* Returns false, and writes nothing, unless every bit that is set has a name. */
static bool put_flags(struct printer *printer, struct value_names names, uint64_t value)
{
	size_t start = printer->out->len;
	uint64_t unnamed = value;

	for (size_t i = 0; i < names.count; i++) {
		if (!names.at[i].is_flag || !(value & names.at[i].first))
			continue;
		text_string(printer->out, printer->out->len > start ? "|" : "");
		put_recorded(printer, slice_of(names.at[i].name));
		unnamed &= ~names.at[i].first;
	}
	if (unnamed)
		printer->out->len = start;
	return value && !unnamed;
}

/* A name that covers a range of values says less than the number, so the event's text shows both. */
static inline void put_integer(struct printer *printer, const struct field *field, uint64_t value, bool is_in_text)
{
	if (UNLIKELY(may_be_stand_in(value)) && print_stand_in(printer, value, printer->out))
		return;
	if (LIKELY(!field->value_names.count)) {
		put_number(field, value, printer->out);
		return;
	}
	const struct value_name *name = value_name_of(field->value_names, value, field->is_signed);

	if (name)
		put_recorded(printer, slice_of(name->name));
	else if (!put_flags(printer, field->value_names, value))
		put_number(field, value, printer->out);
	if (name && name->first != name->last && is_in_text && !(name->last == UINT64_MAX && value == 1)) {
		text_char(printer->out, '(');
		put_number(field, value, printer->out);
		text_char(printer->out, ')');
	}
}

static inline void put_value(struct printer *printer, const struct field *field, struct slice payload, bool is_in_text)
{
	struct slice bytes;
	uint64_t value;

	if (field->kind == FIELD_INTEGER && field_integer(field, payload, &value)) {
		put_integer(printer, field, value, is_in_text);
	} else if (field->kind == FIELD_ARRAY && field_bytes(field, payload, &bytes)) {
		text_char(printer->out, '{');
		for (size_t i = 0; i < bytes.len / field->element_size; i++) {
			if (i)
				text_char(printer->out, ',');
			put_integer(printer, field, field_element(field, bytes, i), is_in_text);
		}
		text_char(printer->out, '}');
	} else {
		print_raw_field(printer, field, payload, printer->out);
	}
}

void print_listed_value(struct printer *printer, const struct field *field, struct slice payload)
{
	put_value(printer, field, payload, false);
}

void print_listed_fields(struct printer *printer, const struct event_type *type, struct slice payload, size_t start)
{
	struct text *out = printer->out;

	for (const struct field *field = type->fields + type->common_count; field < type->fields + type->field_count;
	     field++) {
		if (out->len > start)
			text_char(out, ' ');
		text_string(out, field->name);
		text_char(out, '=');
		put_value(printer, field, payload, true);
	}
}
