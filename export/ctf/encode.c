/* Writes an event's fields as the bytes that its class declares; see classes.h. */
#include "base/text/escape.h"
#include "base/text/number.h"
#include "export/ctf/classes.h"
#include "model/state/event_map.h"

static inline bool is_plain_ascii(char c)
{
	return c >= ' ' && c <= '~';
}

/* A CTF string is UTF-8, so any other byte is written as \xNN. perf does that to all that is not printable ASCII. */
static void put_string(struct slice string, bool is_binary, bool escapes_as_perf, struct text *out)
{
	char *room = text_room(out, string.len);
	size_t plain = 0;

	for (; plain < string.len && is_plain_ascii(string.at[plain]); plain++)
		room[plain] = string.at[plain];
	out->len += plain;
	for (struct slice rest = slice_from(string, plain); rest.len && (rest.at[0] || is_binary);) {
		uint32_t code;
		size_t len = escapes_as_perf || !rest.at[0] ? is_plain_ascii(rest.at[0]) : utf8_decode(rest, &code);

		text_add(out, (struct slice){ rest.at, len });
		if (!len) {
			text_string(out, "\\x");
			text_hex(out, (uint8_t)rest.at[0], 2);
		}
		rest = slice_from(rest, MAX(len, 1));
	}
	text_char(out, '\0');
}

static void put_integers(const struct ctf_field *field, const struct field *element, struct slice bytes,
			 struct text *out)
{
	size_t count = bytes.len / element->element_size;

	if (field->shape == SHAPE_SEQUENCE)
		text_binary(out, count, sizeof(uint32_t), false);
	for (size_t i = 0; i < count; i++)
		text_binary(out, field_element(element, bytes, i), field->size, false);
}

static bool has_more_after_nul(struct slice bytes)
{
	for (size_t i = slice_until_nul(bytes).len; i < bytes.len; i++)
		if (bytes.at[i])
			return true;
	return false;
}

static inline bool put_from_payload(const struct written_class *class, const struct ctf_field *field,
				    const struct row *row, struct omissions *omissions, struct text *out)
{
	struct field resized;
	struct slice bytes;
	uint64_t value;

	if (LIKELY(field->shape == SHAPE_INTEGER)) {
		if (UNLIKELY(!field_integer(&field->recorded, row->payload, &value)))
			return false;
		text_binary(out, value + (uint64_t)field->bias, field->size, false);
		return true;
	}
	if (field->shape == SHAPE_REAL) {
		bytes = slice_from(row->payload, field->recorded.offset);
		text_add(out, (struct slice){ bytes.at, MIN(bytes.len, sizeof(double)) });
		return bytes.len >= sizeof(double);
	}
	const struct field *recorded = field_as_recorded(row->type, &field->recorded, row->payload, &resized);

	if (!field_bytes(recorded, row->payload, &bytes))
		return false;
	if (field->shape != SHAPE_STRING) {
		put_integers(field, recorded, bytes, out);
		return true;
	}
	if (UNLIKELY(recorded->kind == FIELD_ARRAY) && has_more_after_nul(bytes))
		omit(omissions, OMITTED_BYTES_AFTER_NUL);
	put_string(bytes, recorded->is_binary, class->escapes_as_perf, out);
	return true;
}

static void put_words(const struct ctf_field *field, const struct row *row, struct slice words, struct text *out)
{
	put_integers(field, &(struct field){ .element_size = field->size, .swap = row->type->target->swap }, words,
		     out);
}

static const char *record_of(const struct row *row, const struct sample *sample)
{
	return row->events->data.at + sample->record_at;
}

static inline void put_from_sample(const struct written_class *class, const struct ctf_field *field,
				   const struct row *row, struct text *out)
{
	const struct source *source = row->stream->source;
	const struct sample *sample = &row->events->samples.at[row->position.row];

	if (field->origin == FROM_CHAIN)
		put_words(field, row, row_recorded_chain(row, sample), out);
	else if (field->origin == FROM_RAW)
		put_words(field, row, source->reader->samples->raw(source, &class->samples, record_of(row, sample)),
			  out);
	else if (field->origin == FROM_IP)
		text_binary(out, sample->place.ip, field->size, false);
	else if (field->origin == FROM_PROCESS)
		text_binary(out, (uint64_t)MAX(sample->place.process, TASK_RELEASED), field->size, false);
	else if (field->origin == FROM_PERIOD)
		text_binary(out, sample->period, field->size, false);
	else
		text_binary(
			out,
			source->reader->samples->extra(source, &class->samples, record_of(row, sample), field->extra),
			field->size, false);
}

static void put_task_name(struct formatter *formatter, const struct row *row, struct text *out)
{
	const struct task_label *label = formatter_row_label(formatter, row);

	put_string(label->answer.is_known ? slice_of(label->answer.name.text) : label->shown, false, false, out);
}

static void put_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	formatter_text(formatter, row, out);
	text_char(out, '\0');
}

/*
 * perf writes an unknown task as -1. When trnav reads its own fields back, -1 is a task that is exiting, so there an
 * unknown task keeps its own number.
 */
static uint64_t task_of(const struct row *row, enum ctf_origin origin)
{
	const struct field *actor = origin == FROM_ACTOR ? actor_field(row->type) : NULL;
	uint64_t task;

	if (actor && field_integer(actor, row->payload, &task))
		return task;
	return (uint64_t)MAX(row->task, row->type->lists_fields ? TASK_UNKNOWN : TASK_RELEASED);
}

bool ctf_encode_fields(const struct written_class *class, struct formatter *formatter, const struct row *row,
		       struct omissions *omissions, struct text *out)
{
	vec_each(field, class->fields) {
		if (LIKELY(field->origin == FROM_PAYLOAD)) {
			if (UNLIKELY(!put_from_payload(class, field, row, omissions, out)))
				return false;
		} else if (field->origin >= FROM_IP) {
			put_from_sample(class, field, row, out);
		} else if (field->origin >= FROM_TASK) {
			text_binary(out, task_of(row, field->origin), field->size, false);
		} else if (field->origin == FROM_TASK_NAME) {
			put_task_name(formatter, row, out);
		} else {
			put_text(formatter, row, out);
		}
	}
	return true;
}
