#include "model/stats/key_values.h"

#include <ctype.h>

#include "loader/kernel/context_flags.h"

struct label key_label_indexed(enum group_key_kind kind, const struct stream *stream, int64_t value,
			       struct text *scratch)
{
	if (kind == BY_CPU)
		return label_of_integer(value != CPU_UNKNOWN, value);
	if (kind == BY_PID)
		return label_of_integer(task_is_recorded((int32_t)value), value);
	scratch->len = 0;
	if (kind == BY_EVENT)
		type_full_name(recording_type(stream->recording, (uint16_t)value), scratch);
	else if (kind == BY_SYSTEM)
		text_string(scratch, type_plain_system(recording_type(stream->recording, (uint16_t)value)));
	else if (kind == BY_BUFFER)
		buffer_full_title(stream->buffer, scratch);
	else
		text_string(scratch, stream->source->name);
	return label_of_text(text_slice(scratch));
}

/* Is it a number in any base and with any padding, and not a name, a function or a device's "8,0"? */
static bool is_numeral(struct slice text)
{
	text = slice_trim(text);
	slice_eat(&text, "-");
	bool looks_it = slice_eat(&text, "0x") || text.len >= 8 || (text.len && isdigit((unsigned char)text.at[0]));

	for (size_t i = 0; i < text.len; i++)
		looks_it &= !!isxdigit((unsigned char)text.at[i]);
	return looks_it;
}

struct label key_label_number(const struct filter *expression, struct formatter *formatter, const struct row *row,
			      struct number number)
{
	struct field resolved;
	const struct field *field = formatter_field(formatter, row, expression_field(expression, row->type), &resolved);
	struct value shown = field ? expression_shown(expression, formatter, row) : (struct value){ 0 };

	if (shown.kind == VALUE_TEXT && shown.text.len && !is_numeral(shown.text))
		return label_of_text(shown.text);
	bool is_address = field && !field->is_signed && !number.is_negative && (field->is_pointer || number.bits >> 48);

	return (struct label){ .kind = is_address ? LABEL_ADDRESS : LABEL_NUMBER, .number = number };
}

static struct label context_label(const struct row *row, struct text *scratch)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	if (!context.is_known)
		return UNKNOWN_LABEL;
	scratch->len = 0;
	context_flags_letters(context, scratch);
	return label_of_text(text_slice(scratch));
}

struct label key_label_row(const struct group_key *key, struct formatter *formatter, const struct row *row,
			   struct text *scratch)
{
	if (key->kind < BY_CONTEXT)
		return key_label_indexed(key->kind, row->stream, row->type->number, scratch);
	if (key->kind == BY_CONTEXT)
		return context_label(row, scratch);
	struct value value = expression_value(key->expression, formatter, row);

	if (value.kind == VALUE_NUMBER)
		return key_label_number(key->expression, formatter, row, value.number);
	return value.kind == VALUE_TEXT ? label_of_text(value.text) : UNKNOWN_LABEL;
}

bool key_hash_row(const struct group_key *key, struct formatter *formatter, const struct row *row, uint64_t *hash)
{
	*hash = 0;
	if (key->kind < BY_CONTEXT)
		return true;
	if (key->kind == BY_CONTEXT) {
		struct context_flags context = context_flags_of(row->type, row->payload);

		*hash = (unsigned)context.flags << 8 | context.preempt_count;
		return context.is_known;
	}
	bool needs_name = expression_has_conditional_names(key->expression, row->type);
	struct value value = (needs_name ? expression_shown : expression_value)(key->expression, formatter, row);

	if (value.kind == VALUE_NUMBER)
		*hash = hash_mixed(hash_mixed(0, value.number.is_negative), value.number.bits);
	else if (value.kind == VALUE_TEXT)
		*hash = slice_hash(value.text);
	return value.kind == VALUE_NUMBER || value.kind == VALUE_TEXT;
}
