#include "model/filter/phrases.h"

#include <strings.h>

#include "base/text/number.h"
#include "model/filter/field_names.h"
#include "model/filter/filter.h"
#include "model/filter/selector.h"

/* Appends the type's bare name, or its full name if the bare one would select something else too. */
static void add_selector(const struct catalog *catalog, const struct event_type *type, struct text *out)
{
	bool is_unique = true;

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		const struct event_type *other = catalog->types.at[i];

		is_unique &= strcasecmp(other->system, type->name) != 0 &&
			     (strcasecmp(other->name, type->name) != 0 || strcmp(other->system, type->system) == 0);
	}
	size_t start = out->len;

	if (is_unique && strcmp(type->name, type->plain_name) == 0)
		text_string(out, type->name);
	else
		type_full_name(type, out);
	/* A wildcard stands for what a selector cannot hold, as in "cpu-clock/freq=99/". */
	for (char *at = out->at + start; at < out->at + out->len; at++)
		if (!selector_length((struct slice){ at, 1 }) || *at == ',' || *at == '.')
			*at = '*';
}

void phrase_source(const struct source *source, struct text *out)
{
	if (!recording_has_several(source->recording))
		return;
	text_string(out, "FILE == ");
	filter_quote(slice_of(source->name), out);
	text_string(out, " && ");
}

static void add_buffer(const struct buffer *buffer, struct text *out)
{
	phrase_source(buffer->source, out);
	text_string(out, "BUFFER == ");
	filter_quote(slice_of(buffer->name), out);
}

void phrase_dimension(const struct recording *recording, enum dimension dimension, const int32_t *values, size_t count,
		      struct text *out)
{
	for (size_t i = 0; i < count; i++) {
		if (i)
			text_string(out, dimension == DIMENSION_EVENT ? "," : " || ");
		if (dimension == DIMENSION_EVENT) {
			add_selector(&recording->catalog, recording_type(recording, (uint16_t)values[i]), out);
		} else if (dimension == DIMENSION_BUFFER) {
			add_buffer(recording->buffers.at[values[i]], out);
		} else {
			text_printf(out, "%s == %d", dimension == DIMENSION_TASK ? "PID" : "CPU", values[i]);
		}
	}
}

void phrase_field(struct formatter *formatter, const struct row *row, const struct field *field, struct text *out)
{
	struct field resolved;

	field = formatter_field(formatter, row, field, &resolved);
	if (!field)
		return;
	/* The same number may mean something else in an event that takes another branch of the format. */
	bool needs_name = name_is_needed(formatter, row, field);
	uint64_t value;

	text_printf(out, "%s == ", field->name);
	if (needs_name || field->kind != FIELD_INTEGER || !field_integer(field, row->payload, &value))
		filter_quote_field(formatter, row, field, out);
	else if (!field->is_signed && (field->is_pointer || value >> 48))
		text_prefixed_hex(out, value);
	else
		text_integer(out, value, field->is_signed);
}
