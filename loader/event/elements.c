#include "loader/event/elements.h"

#include <inttypes.h>

#include "loader/print/printer.h"

struct element {
	struct field field; /* first, so that element_read() can cast from the field to the element */
	const struct event_type *type;
	const struct field *array;
	uint64_t index;
	struct element *next;
};

bool field_has_elements(const struct event_type *type, const struct field *field)
{
	return field->kind == FIELD_ARRAY || field->list_base || field_is_binary(type, field);
}

size_t field_fixed_length(const struct event_type *type, const struct field *field)
{
	return field->place == PLACE_FIXED && !type_is_stack(type) ? field->size / field->element_size : 0;
}

static struct field field_for_element(const struct event_type *type, const struct field *array, uint64_t index)
{
	struct field field = *array;
	SCOPED(text) name = { 0 };

	text_printf(&name, "%s[%" PRIu64 "]", array->name, index);
	field.name = arena_string(&type->catalog->arena, text_slice(&name));
	field.kind = FIELD_INTEGER;
	field.place = PLACE_ELEMENT;
	field.offset = BEYOND_ANY_PAYLOAD;
	field.list_base = 0;
	if (array->list_base) {
		field.declared_type = array->is_signed ? "s64" : "u64";
		field.element_size = sizeof(uint64_t);
	} else if (array->kind == FIELD_STRING) {
		field.is_signed = false;
	}
	field.size = field.element_size;
	return field;
}

const struct field *element_of(const struct event_type *type, const struct field *array, uint64_t index)
{
	struct catalog *catalog = type->catalog;
	struct element **link = &catalog->types.at[type->number]->elements;

	pthread_mutex_lock(&catalog->lock);
	while (*link && ((*link)->array != array || (*link)->index != index))
		link = &(*link)->next;
	if (!*link) {
		*link = ARENA_NEW(&catalog->arena, struct element);
		**link = (struct element){
			.field = field_for_element(type, array, index), .type = type, .array = array, .index = index
		};
	}
	const struct field *field = &(*link)->field;

	pthread_mutex_unlock(&catalog->lock);
	return field;
}

const struct field *element_named(const struct event_type *type, struct slice name)
{
	struct slice rest = name;
	struct slice stem = slice_cut(&rest, '[');
	uint64_t index;

	if (!type->catalog || !slice_eat_number(&rest, 10, &index) || !slice_is(rest, "]"))
		return NULL;
	const struct field *array = type_declared_field(type, stem);

	return array && field_has_elements(type, array) ? element_of(type, array, index) : NULL;
}

/* A list is parsed only when an element is read, so that other uses of the field cost nothing. */
static bool read_from_list(const struct element *element, struct slice list, uint64_t *value)
{
	unsigned base = element->array->list_base;

	if (base == 10) {
		if (!slice_eat(&list, "{") || !list.len || list.at[list.len - 1] != '}')
			return false;
		list.len--;
	}
	for (uint64_t i = 0; i < element->index && list.len; i++)
		slice_cut(&list, ',');
	struct slice digits = slice_trim(slice_cut(&list, ','));
	bool is_negative = slice_eat(&digits, "-");

	if (slice_eat(&digits, "0x"))
		base = 16;
	if (!slice_eat_number(&digits, base, value) || digits.len)
		return false;
	if (is_negative)
		*value = -*value;
	return true;
}

bool element_read(const struct field *field, struct slice payload, uint64_t *value)
{
	const struct element *element = (const struct element *)field;
	struct field resized;
	struct slice bytes;

	if (!field_bytes(field_as_recorded(element->type, element->array, payload, &resized), payload, &bytes))
		return false;
	if (element->array->list_base)
		return read_from_list(element, bytes, value);
	if (element->index >= bytes.len / field->element_size)
		return false;
	*value = field_element(field, bytes, element->index);
	return true;
}
