/* Writes each row as one JSON object on a line. */
#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/print/listed.h"
#include "model/brief/brief.h"
#include "report/formats.h"

static void put_file(const struct buffer *buffer, struct text *out)
{
	if (!recording_has_several(buffer->source->recording))
		return;
	text_string(out, ",\"file\":");
	escape_as_json(out, slice_of(buffer->source->name));
}

void jsonl_prepare(struct row_writer *writer)
{
	const struct recording *recording = writer->trace->recording;
	SCOPED(text) label = { 0 };
	SCOPED(text) name = { 0 };

	writer->field_labels = arena_alloc(&writer->arena, recording->catalog.types.count * sizeof(struct slice *));
	for (size_t i = 0; i < recording->catalog.types.count; i++) {
		const struct event_type *type = recording->catalog.types.at[i];

		name.len = 0;
		type_full_name(type, &name);
		text_string(&label, ",\"event\":");
		escape_as_json(&label, text_slice(&name));
		text_string(&label, ",\"fields\":{");
		writer->type_labels[i] = row_writer_keep(writer, &label);
		writer->field_labels[i] = arena_alloc(&writer->arena, type->field_count * sizeof(struct slice));
		for (unsigned f = type->common_count; f < type->field_count; f++) {
			text_char(&label, ',');
			escape_as_json(&label, slice_of(type->fields[f].name));
			text_char(&label, ':');
			writer->field_labels[i][f] = row_writer_keep(writer, &label);
		}
	}
	vec_each(buffer, recording->buffers) {
		put_file(*buffer, &label);
		text_string(&label, ",\"buffer\":");
		escape_as_json(&label, slice_of((*buffer)->name));
		writer->buffer_labels[(*buffer)->number] = row_writer_keep(writer, &label);
	}
}

static bool put_stand_in(struct formatter *formatter, const struct row *row, uint64_t value, struct text *out)
{
	SCOPED(text) name = { 0 };

	if (!print_stand_in(formatter_printer(formatter, row), value, &name))
		return false;
	escape_as_json(out, text_slice(&name));
	return true;
}

static inline void put_integer(struct formatter *formatter, const struct row *row, const struct field *field,
			       uint64_t value, struct text *out)
{
	if (LIKELY(!may_be_stand_in(value)) || !put_stand_in(formatter, row, value, out))
		text_integer(out, value, field->is_signed);
}

static void put_array(struct formatter *formatter, const struct row *row, const struct field *field, struct slice bytes,
		      struct text *out)
{
	text_char(out, '[');
	for (size_t i = 0; i < bytes.len / field->element_size; i++) {
		if (i)
			text_char(out, ',');
		put_integer(formatter, row, field, field_element(field, bytes, i), out);
	}
	text_char(out, ']');
}

void jsonl_field(struct formatter *formatter, const struct row *row, const struct field *field, struct text *out)
{
	struct slice payload = row->payload, bytes;
	uint64_t value;
	double real;

	if (field->kind == FIELD_INTEGER && field_integer(field, payload, &value))
		put_integer(formatter, row, field, value, out);
	else if (field->kind == FIELD_REAL && field_real(field, payload, &real))
		print_real_as_json(real, out);
	else if (!field_may_be_text(field) || !field_bytes(field, payload, &bytes))
		text_string(out, "null");
	else if (field->is_json)
		text_add(out, bytes);
	else if (field->kind != FIELD_ARRAY)
		escape_as_json(out, field->is_binary ? bytes : slice_until_nul(bytes));
	else
		put_array(formatter, row, field, bytes, out);
}

static inline void put_optional(struct text *out, const char *label, bool is_known, int64_t value)
{
	text_string(out, label);
	if (LIKELY(is_known))
		text_signed(out, value);
	else
		text_string(out, "null");
}

static void put_gap_row(const struct gap_row *gap_row, struct text *out)
{
	if (gap_row->damage) {
		text_string(out, ",\"damage\":");
		escape_as_json(out, slice_of(gap_row->damage));
		put_optional(out, ",\"offset\":", gap_row->offset != NO_OFFSET, (int64_t)gap_row->offset);
	} else {
		put_optional(out, ",\"lost\":", gap_row->lost != COUNT_UNKNOWN, gap_row->lost);
	}
	text_string(out, "}\n");
}

static void put_fields(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
		       struct text *out)
{
	const struct event_type *type = row->type;
	struct field resized;
	bool is_first = true;

	for (unsigned i = type->common_count; i < type->field_count; i++) {
		if (field_is_absent(&type->fields[i], row->payload))
			continue;
		/* Each label begins with a comma. */
		text_add_padded(out, slice_from(writer->field_labels[type->number][i], is_first));
		jsonl_field(formatter, row, field_as_recorded(type, &type->fields[i], row->payload, &resized), out);
		is_first = false;
	}
}

void jsonl_stack(struct formatter *formatter, const struct row *row, struct text *out)
{
	struct frames frames = formatter_frames(formatter, row);
	struct text *name = &formatter->scratch[0];
	const char *before = "";

	text_char(out, '[');
	for (const struct frame *frame; (frame = frames_next(&frames)); before = ",") {
		name->len = 0;
		frame_print_name(frame, name);
		text_string(out, before);
		escape_as_json(out, text_slice(name));
	}
	text_char(out, ']');
}

void jsonl_format(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		  struct text *out)
{
	const struct row_writer *writer = context;
	struct text *text = &formatter->scratch[0];

	(void)previous_time;
	put_optional(out, "{\"ts\":", row->event->time != NO_TIME, row_writer_time(writer, row));
	put_optional(out, ",\"cpu\":", row->event->cpu != CPU_UNKNOWN, row->event->cpu);
	if (UNLIKELY(row->gap_row)) {
		text_add_padded(out, writer->buffer_labels[row->stream->buffer->number]);
		put_gap_row(row->gap_row, out);
		return;
	}
	const struct name_answer *name = &formatter_row_label(formatter, row)->answer;

	put_optional(out, ",\"pid\":", task_is_recorded(row->task), row->task);
	text_string(out, ",\"comm\":");
	if (LIKELY(name->is_known))
		escape_as_json(out, slice_of(name->name.text));
	else
		text_string(out, "null");
	text_add_padded(out, writer->buffer_labels[row->stream->buffer->number]);
	text_add_padded(out, writer->type_labels[row->type->number]);
	put_fields(writer, formatter, row, out);
	text_string(out, "},\"text\":");
	text->len = 0;
	row_writer_text(writer, formatter, row, text);
	escape_as_json(out, text_slice(text));
	if (writer->is_brief) {
		text_string(out, ",\"brief\":");
		text->len = 0;
		brief_print(formatter, row, text);
		escape_as_json(out, text_slice(text));
	}
	if (row_has_chain(row)) {
		text_string(out, ",\"stack\":");
		jsonl_stack(formatter, row, out);
	}
	text_string(out, "}\n");
}
