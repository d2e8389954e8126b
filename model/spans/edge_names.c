#include "model/spans/edge_names.h"

#include "base/text/number.h"

void edge_print_shown(const struct edge_input *input, const struct field *field, struct text *out)
{
	const struct row *row = input->row;
	struct printer *printer = formatter_printer(input->formatter, row);

	if (field->kind == FIELD_STRING || !print_shown_field(printer, row->type, field, row->payload, out))
		print_raw_field(printer, field, row->payload, out);
}

void edge_print_symbol(const struct edge_input *input, uint64_t address, struct text *out)
{
	struct printer *printer = formatter_printer(input->formatter, input->row);
	const struct symbol *symbol = printer_symbol(printer, address);

	if (symbol && symbol->address == printer_relocate(printer, address))
		text_add(out, symbol->name);
	else
		text_prefixed_hex(out, address);
}

bool edge_print_word_after(const struct edge_input *input, const char *lead, struct text *out)
{
	SCOPED(text) text = { 0 };

	formatter_text(input->formatter, input->row, &text);
	const char *found = strstr(text_terminated(&text), lead);

	if (!found)
		return false;
	struct slice rest = slice_of(found + strlen(lead));
	struct slice word = slice_cut(&rest, ' ');

	text_add(out, word);
	return word.len;
}

uint32_t edge_label(const struct edge_input *input, uint64_t identity, edge_name_printer *print)
{
	uint16_t type = input->row->type->number;
	const struct known_label *known = labels_recall(input->labels, type, identity);

	if (LIKELY(known))
		return known->label;
	SCOPED(text) name = { 0 };

	print(input, &name);
	return labels_remember(input->labels, type, identity, text_slice(&name))->label;
}

uint64_t edge_field_identity(const struct edge_input *input, const struct field *field)
{
	struct slice string;
	uint64_t value;

	if (field->kind == FIELD_STRING && field_string(field, input->row->payload, &string))
		return slice_hash(string);
	if (field->kind == FIELD_INTEGER && field_integer(field, input->row->payload, &value))
		return value;
	return UINT64_MAX;
}
