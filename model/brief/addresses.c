#include "model/brief/addresses.h"

#include "base/text/number.h"

bool field_points_into_code(const struct field *field)
{
	static const char *const names[] = { "__probe_ip", "__probe_func", "__probe_ret_ip", "ip",	 "parent_ip",
					     "call_site",  "callsite",	   "caller",	     "location", "function",
					     "func" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(field->name, names[i]) == 0)
			return true;
	return false;
}

struct address_field address_field_of(const struct event_type *type, const struct field *field)
{
	struct slice system = slice_of(type_plain_system(type));

	if (!field || field->kind != FIELD_INTEGER || field->size != type->target->long_size)
		return (struct address_field){ 0 };
	/* The symbols of a text have made-up addresses, and an address in a guest is not one of the host's. */
	if (type->text || slice_eat(&system, "kvm"))
		return (struct address_field){ 0 };
	/* An address in the lower half may be a program's, even where the kernel has the same one. */
	uint64_t upper_half = UINT64_C(1) << (8 * field->size - 1);
	bool is_code = field_points_into_code(field) || field == type->address ||
		       (slice_eat(&system, "lttng_ust_cyg_profile") && strcmp(field->name, "addr") == 0);

	return (struct address_field){ .field = field,
				       .lowest = symbols_first_from(target_symbols(type->target), upper_half),
				       .is_code = is_code,
				       .may_be_of_user = is_code && type->target->load_mappings };
}

static bool print_user_function(const struct address_field *address, struct formatter *formatter, const struct row *row,
				struct text *out)
{
	uint64_t value;
	const struct frame *frame = field_integer(address->field, row->payload, &value)
					    ? formatter_user_frame(formatter, row, value)
					    : NULL;

	if (!frame || !frame->name.len)
		return false;
	text_add_padded(out, frame->name);
	if (frame->offset) {
		text_char(out, '+');
		text_prefixed_hex(out, frame->offset);
	}
	return true;
}

bool address_print_symbol(const struct address_field *address, struct formatter *formatter, const struct row *row,
			  struct text *out)
{
	struct printer *printer = formatter_printer(formatter, row);
	uint64_t value;
	const struct symbol *symbol =
		address_may_have_symbol(address, row, &value) ? printer_symbol(printer, value) : NULL;

	if (!symbol)
		return address->may_be_of_user && print_user_function(address, formatter, row, out);
	uint64_t offset = printer_relocate(printer, value) - symbol->address;

	if (offset && !(address->is_code && symbol_is_function(symbol)))
		return false;
	text_add_padded(out, symbol->name);
	if (offset) {
		text_char(out, '+');
		text_prefixed_hex(out, offset);
	}
	return true;
}
