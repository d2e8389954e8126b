#include "loader/event/type.h"

#include "loader/event/elements.h"
#include "loader/message/message.h"

const struct field *type_declared_field(const struct event_type *type, struct slice name)
{
	for (unsigned i = 0; i < type->field_count; i++)
		if (slice_is(name, type->fields[i].name))
			return &type->fields[i];
	return NULL;
}

const struct field *type_field_of_kind(const struct event_type *type, const char *name, enum field_kind kind)
{
	const struct field *field = type_declared_field(type, slice_of(name));

	return field && field->kind == kind ? field : NULL;
}

const struct field *type_field(const struct event_type *type, struct slice name)
{
	const struct field *field = type_declared_field(type, name);

	return field ? field : element_named(type, name);
}

const struct field *type_plain_field(const struct event_type *type, struct slice name)
{
	for (unsigned i = 0; name.len && i < type->field_count; i++)
		if (slice_is(name, type->fields[i].plain_name ? type->fields[i].plain_name : type->fields[i].name))
			return &type->fields[i];
	return NULL;
}

struct found_integer field_find_integer(const struct field *field, struct slice payload)
{
	struct found_integer found = { .is_present = false };

	if (field->place == PLACE_ELEMENT)
		found.is_present = element_read(field, payload, &found.bits);
	else if (field->place == PLACE_MESSAGE)
		found.is_present = message_field_integer(field, payload, &found.bits);
	return found;
}

bool field_bytes(const struct field *field, struct slice payload, struct slice *bytes)
{
	size_t start = field->offset;
	size_t len = field->size;

	if (start + len > payload.len)
		return field->place == PLACE_MESSAGE && message_field_bytes(field, payload, bytes);
	if (field->place == PLACE_TAIL) {
		len = payload.len - start;
	} else if (field->place == PLACE_WIDE_LOC) {
		struct wide_loc place;

		memcpy(&place, payload.at + start, sizeof(place));
		start = place.offset;
		len = place.size;
		if (start > payload.len || len > payload.len - start)
			return false;
	} else if (field->place != PLACE_FIXED) {
		uint32_t word = (uint32_t)load_unsigned(payload.at + start, MIN(field->size, 4), field->swap);

		start = (word & 0xffff) + (field->place == PLACE_REL_LOC ? start + 4 : 0);
		if (start > payload.len)
			return false;
		/* Very old kernels store no length, and synthetic events may claim more than the record has. */
		len = field->size == 2 ? payload.len - start : word >> 16;
		if (field->kind == FIELD_STRING)
			len = MIN(len, payload.len - start);
		if (len > payload.len - start)
			return false;
	}
	*bytes = (struct slice){ payload.at + start, len };
	return true;
}
