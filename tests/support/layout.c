#include "tests/support/layout.h"

#include <assert.h>

#include "loader/kernel/c_type.h"
#include "loader/kernel/tracefs_format.h"

enum { COMMON_SIZE = 8 };

void patch_integer(char *at, struct machine machine, uint64_t value, unsigned size)
{
	for (unsigned i = 0; i < size; i++)
		at[machine.is_big_endian ? size - 1 - i : i] = (char)(value >> 8 * i);
}

void put_integer(struct text *out, struct machine machine, uint64_t value, unsigned size)
{
	patch_integer(text_room(out, size), machine, value, size);
	out->len += size;
}

static struct laid_field lay_field(struct slice declaration, unsigned offset, unsigned long_size)
{
	struct laid_field field = { .declaration = declaration, .size = 4 };
	struct slice length = declaration;
	struct slice type = slice_cut(&length, '[');
	unsigned alignment = 4;
	uint64_t count = 1;

	if (slice_eat(&type, "__data_loc")) {
		field.kind = LAID_DATA_LOC;
	} else if (slice_eat(&type, "__rel_loc")) {
		field.kind = LAID_REL_LOC;
	} else {
		type.len = (size_t)((const char *)memrchr(type.at, ' ', type.len) - type.at);
		struct c_type element = slice_contains(declaration, "*") ? (struct c_type){ (uint8_t)long_size, false }
									 : c_type_by_name(type, long_size);

		assert(element.size);
		if (length.len)
			field.kind = slice_eat_number(&length, 10, &count) ? LAID_ARRAY : LAID_TAIL;
		field.size = field.kind == LAID_TAIL ? 0 : (unsigned)count * element.size;
		field.is_signed = element.is_signed;
		alignment = element.size;
	}
	field.offset = (offset + alignment - 1) / alignment * alignment;
	return field;
}

struct layout layout_of(const struct event_spec *spec, uint16_t id, struct machine machine)
{
	struct layout layout = { .machine = machine, .id = id, .size = COMMON_SIZE };

	for (struct slice rest = slice_of(spec->fields); rest.len;) {
		struct laid_field field = lay_field(slice_trim(slice_cut(&rest, ';')), layout.size, machine.long_size);

		assert(layout.field_count < MOST_LAID_FIELDS);
		layout.fields[layout.field_count++] = field;
		layout.size = field.offset + field.size;
	}
	return layout;
}

void layout_format_text(const struct layout *layout, const struct event_spec *spec, struct text *out)
{
	text_printf(out, "name: %s\nID: %u\nformat:\n", spec->name, layout->id);
	text_string(out, "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			 "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
			 "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
			 "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n");
	for (const struct laid_field *field = layout->fields; field < layout->fields + layout->field_count; field++)
		text_printf(out, "\tfield:%.*s;\toffset:%u;\tsize:%u;\tsigned:%d;\n", SLICE_ARGS(field->declaration),
			    field->offset, field->size, field->is_signed);
	text_printf(out, "\nprint fmt: %s\n", spec->print);
}

void layout_payload(const struct layout *layout, int32_t task, struct data data, struct text *out)
{
	size_t start = out->len;

	assert(data.count <= layout->field_count);
	text_repeat(out, 0, layout->size);
	patch_integer(out->at + start, layout->machine, layout->id, 2);
	patch_integer(out->at + start + 4, layout->machine, (uint32_t)task, 4);
	for (size_t i = 0; i < data.count; i++) {
		const struct laid_field *field = &layout->fields[i];
		struct slice bytes = data.at[i].bytes;
		size_t place = out->len - start - (field->kind == LAID_REL_LOC ? field->offset + 4 : 0);
		char *at = out->at + start + field->offset;

		if (field->kind == LAID_INTEGER)
			patch_integer(at, layout->machine, data.at[i].number, field->size);
		else if (field->kind == LAID_ARRAY)
			memcpy(at, bytes.at, MIN(bytes.len, field->size));
		else if (field->kind != LAID_TAIL)
			patch_integer(at, layout->machine, bytes.len << 16 | place, 4);
		if (field->kind >= LAID_TAIL)
			text_add(out, bytes);
	}
	text_repeat(out, 0, (ptrdiff_t)((start - out->len) % 4));
}

const struct event_type *catalog_add_spec(struct catalog *catalog, struct target *target, const struct layout *layout,
					  const struct event_spec *spec)
{
	SCOPED(text) text = { 0 };

	layout_format_text(layout, spec, &text);
	return tracefs_format_add(catalog, target, spec->system, arena_slice(&catalog->arena, text_slice(&text)), 0,
				  &(struct error){ 0 });
}
