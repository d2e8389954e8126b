#include "report/rows.h"

#include "base/text/escape.h"
#include "report/formats.h"

#define USUAL_COLUMNS "ts,cpu,pid,comm,buffer,event,text,lost"

struct slice row_writer_keep(struct row_writer *writer, struct text *label)
{
	struct slice kept = arena_slice(&writer->arena, text_slice(label));

	label->len = 0;
	return kept;
}

static void choose_usual_columns(struct row_writer *writer)
{
	SCOPED(text) list = { 0 };

	text_string(&list, USUAL_COLUMNS);
	if (recording_has_several(writer->trace->recording))
		text_string(&list, ",file");
	if (writer->is_brief)
		text_string(&list, ",brief");
	row_writer_choose_columns(writer, writer->trace, text_slice(&list), &(struct error){ 0 });
}

void row_writer_prepare(struct row_writer *writer, struct trace *trace)
{
	struct recording *recording = trace->recording;

	writer->trace = trace;
	writer->type_labels = arena_alloc(&writer->arena, recording->catalog.types.count * sizeof(struct slice));
	writer->buffer_labels = arena_alloc(&writer->arena, recording->buffers.count * sizeof(struct slice));
	if (writer->format == FORMAT_CSV && !writer->columns.count)
		choose_usual_columns(writer);
	if (!writer->columns.count)
		(writer->format == FORMAT_TEXT ? report_line_prepare : jsonl_prepare)(writer);
}

void row_writer_free(struct row_writer *writer)
{
	vec_free(writer->columns);
	free(writer->raw_types);
	arena_free(&writer->arena);
}

static bool is_report(const struct row_writer *writer)
{
	return writer->format == FORMAT_TEXT && !writer->columns.count;
}

static void add_text_buffer(const struct row_writer *writer, const struct buffer *buffer, struct text *out)
{
	SCOPED(text) text = { 0 };

	recording_load_text(writer->trace->recording, buffer->text, &text, &(struct error){ 0 });
	escape_lines(out, text_slice(&text));
	text_char(out, '\n');
}

void row_writer_begin(const struct row_writer *writer, struct text *out)
{
	if (writer->format == FORMAT_CSV)
		columns_heading(writer, out);
	else if (is_report(writer) && writer->trace->recording->cpu_count)
		text_printf(out, "cpus=%u\n", writer->trace->recording->cpu_count);
	vec_each(buffer, writer->trace->recording->buffers)
		if (is_report(writer) && writer->copies_text_buffers && (*buffer)->is_text)
			add_text_buffer(writer, *buffer, out);
}

static enum print_style style_of(const struct row_writer *writer)
{
	if (is_report(writer))
		return PRINT_LINES;
	return writer->format == FORMAT_JSONL ? PRINT_UNESCAPED : PRINT_ONE_LINE;
}

static row_callback *callback_of(const struct row_writer *writer)
{
	if (writer->shows_page_starts || writer->wakeups)
		return annotated_line_format;
	if (is_report(writer))
		return report_line_format;
	return writer->columns.count ? columns_format : jsonl_format;
}

struct ordered_pass row_writer_ordered_pass(const struct row_writer *writer, struct selection *selection)
{
	return (struct ordered_pass){
		.range = event_range_whole(writer->trace, selection),
		.style = style_of(writer),
		.format = callback_of(writer),
		.format_context = writer,
		.needs_previous_time = is_report(writer) && writer->shows_time_difference,
	};
}
