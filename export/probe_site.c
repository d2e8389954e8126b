#include "export/probe_site.h"

#include "base/text/number.h"

struct probe_site probe_site_of(const struct event_type *type)
{
	struct probe_site site = { .function = type_declared_field(type, slice_of("__probe_func")) };

	if (!type->text)
		site.place = type_declared_field(type, slice_of(site.function ? "__probe_ret_ip" : "__probe_ip"));
	return site;
}

static void put_address(struct printer *printer, const struct field *field, struct slice payload, bool with_offset,
			struct text *out)
{
	uint64_t address;

	if (field->kind != FIELD_INTEGER || !field_integer(field, payload, &address)) {
		text_char(out, '?');
		return;
	}
	/* An address in the lower half may be a program's, even where the kernel has the same one. */
	bool is_in_upper_half = address >> (8 * field->element_size - 1);
	const struct symbol *symbol = is_in_upper_half ? printer_symbol(printer, address) : NULL;

	if (!symbol) {
		text_prefixed_hex(out, address);
		return;
	}
	text_add(out, symbol->name);
	if (with_offset) {
		text_char(out, '+');
		text_prefixed_hex(out, printer_relocate(printer, address) - symbol->address);
		text_char(out, '/');
		text_prefixed_hex(out, symbol->size);
	}
	if (symbol->module.len) {
		text_char(out, ' ');
		text_add(out, symbol->module);
	}
}

void probe_print(const struct probe_site *site, struct formatter *formatter, const struct row *row, struct text *out)
{
	struct printer *printer = formatter_printer(formatter, row);
	struct text *text = &formatter->scratch[0];

	text->len = 0;
	formatter_text(formatter, row, text);
	struct slice arguments = text_slice(text);

	if (slice_eat(&arguments, "(")) {
		slice_cut(&arguments, ')');
		text_char(out, '(');
		put_address(printer, site->place, row->payload, true, out);
		if (site->function) {
			text_string(out, " <- ");
			put_address(printer, site->function, row->payload, false, out);
		}
		text_char(out, ')');
	}
	text_add(out, arguments);
}
