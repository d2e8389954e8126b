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
			text_string(&label, f > type->common_count ? "," : "");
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

static void put_array(const struct field *field, struct slice bytes, struct text *out)
{
	text_char(out, '[');
	for (size_t i = 0; i < bytes.len / field->element_size; i++) {
		if (i)
			text_char(out, ',');
		text_integer(out, field_element(field, bytes, i), field->is_signed);
	}
	text_char(out, ']');
}

void jsonl_field(const struct field *field, struct slice payload, struct text *out)
{
	struct slice bytes;
	uint64_t value;
	double real;

	if (field->kind == FIELD_INTEGER && field_integer(field, payload, &value))
		text_integer(out, value, field->is_signed);
	else if (field->kind == FIELD_REAL && field_real(field, payload, &real))
		print_real_as_json(real, out);
	else if (field->kind == FIELD_INTEGER || !field_bytes(field, payload, &bytes))
		text_string(out, "null");
	else if (field->is_json)
		text_add(out, bytes);
	else if (field->kind == FIELD_STRING)
		escape_as_json(out, field->is_binary ? bytes : slice_until_nul(bytes));
	else
		put_array(field, bytes, out);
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

static void put_fields(const struct row_writer *writer, const struct row *row, struct text *out)
{
	const struct event_type *type = row->type;
	struct field resized;

	for (unsigned i = type->common_count; i < type->field_count; i++) {
		text_add_padded(out, writer->field_labels[type->number][i]);
		jsonl_field(field_as_recorded(type, &type->fields[i], row->payload, &resized), row->payload, out);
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
	put_fields(writer, row, out);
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
