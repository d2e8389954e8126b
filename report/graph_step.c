#include "report/graph_step.h"

#include "base/text/escape.h"
#include "base/text/number.h"
#include "report/formats.h"

enum { TASK_WIDTH = 14, LAST_ERRNO = 4095 };

struct graph_step_reader graph_step_reader_for(const struct graph_text *graph)
{
	const struct catalog *catalog = &graph->range.trace->recording->catalog;
	struct graph_step_reader reader = { .graph = graph,
					    .calls = graph_reader_for(catalog),
					    .remarks = NEW_ARRAY(const struct field *, catalog->types.count) };

	for (size_t i = 0; i < catalog->types.count; i++) {
		enum call_edge edge = reader.calls.types[i].edge;

		if (edge)
			reader.remarks[i] =
				type_field(catalog->types.at[i], slice_of(edge == EDGE_ENTRY ? "retaddr" : "retval"));
	}
	return reader;
}

void graph_step_reader_free(struct graph_step_reader *reader)
{
	graph_reader_free(&reader->calls);
	free(reader->remarks);
}

static unsigned count_digits(uint32_t number)
{
	unsigned digits = 1;

	for (uint64_t limit = 10; number >= limit; limit *= 10)
		digits++;
	return digits;
}

/* The kernel centres the task in its column. It also cuts the name to seven letters, which this does not. */
static void put_task(struct formatter *formatter, const struct row *row, struct text *out)
{
	struct slice name = formatter_row_label(formatter, row)->shown;
	ptrdiff_t spare = TASK_WIDTH - (ptrdiff_t)(name.len + strlen("-") + count_digits((uint32_t)row->task));

	text_repeat(out, ' ', spare / 2);
	text_add_padded(out, name);
	text_char(out, '-');
	text_signed(out, row->task);
	text_repeat(out, ' ', spare - spare / 2);
	text_string(out, " | ");
}

/* A column is left out if the recording does not tell it, as the kernel does when that option is off. */
static void put_columns(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
			struct text *out)
{
	if (row->event->time != NO_TIME) {
		report_line_time(writer, row, out);
		text_string(out, " | ");
	}
	if (row->event->cpu != CPU_UNKNOWN) {
		text_repeat(out, ' ', 1 + (row->event->cpu < 10));
		text_unsigned(out, row->event->cpu);
		text_string(out, ") ");
	}
	if (task_is_recorded(row->task))
		put_task(formatter, row, out);
}

/* Appends what goes between an entry's parentheses. A text's entry reads "--> name (depth) (arguments)". */
static void put_arguments(struct formatter *formatter, const struct row *row, struct text *out)
{
	struct call call = formatter_call(formatter, row);
	struct slice text;

	if (call.prototype && call_print_arguments(&call, ARGUMENTS_AS_DECLARED, out))
		return;
	if (!row->type->text || !field_string(row->type->text, row->payload, &text))
		return;
	slice_cut(&text, ')');
	slice_cut(&text, '(');
	if (text.len && text.at[text.len - 1] == ')')
		escape_for_display(out, (struct slice){ text.at, text.len - 1 });
}

/* Without its type, a result is shown as the kernel does: in decimal if it looks like an error code, else in hex. */
static void put_result(const struct field *field, struct formatter *formatter, const struct row *row, struct text *out)
{
	struct call call = formatter_call(formatter, row);
	uint64_t result;

	if (call.prototype) {
		if (!call.prototype->is_void) {
			text_string(out, "ret=");
			call_print_result(&call, out);
		}
		return;
	}
	if (!field_integer(field, row->payload, &result))
		return;
	int64_t code = result <= UINT32_MAX ? (int32_t)result : (int64_t)result;

	text_string(out, "ret=");
	if (code < 0 && code >= -LAST_ERRNO)
		text_signed(out, code);
	else
		text_prefixed_hex(out, result);
}

static void put_remark(const struct field *field, struct formatter *formatter, const struct row *row,
		       enum call_edge edge, struct text *out)
{
	if (edge == EDGE_EXIT) {
		put_result(field, formatter, row, out);
	} else if (!field_is_absent(field, row->payload)) {
		text_string(out, "<-");
		print_field(formatter_printer(formatter, row), row->type, field, row->payload, out);
	}
}

static void put_body(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
		     const struct call_event *call, struct text *out)
{
	if (UNLIKELY(row->gap_row)) {
		report_line_gap_row(row, out);
	} else if (UNLIKELY(!call->edge)) {
		text_string(out, row->type->name);
		text_string(out, ": ");
		row_writer_text(writer, formatter, row, out);
	} else {
		graph_print_function(formatter, row, call->function, out);
	}
	if (call->edge == EDGE_ENTRY) {
		text_char(out, '(');
		put_arguments(formatter, row, out);
		text_char(out, ')');
	}
}

void graph_step_read(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		     struct text *out)
{
	const struct graph_step_reader *reader = context;
	const struct graph_text *graph = reader->graph;
	const struct field *remark = reader->remarks[row->type->number];
	struct call_event call;

	(void)previous_time;
	if (UNLIKELY(!graph_read(&reader->calls, row, &call)))
		call = (struct call_event){ .edge = EDGE_NONE, .thread = thread_of_row(row) };
	bool is_selected = event_range_is_whole(&graph->range) || event_range_has(&graph->range, &row->position);

	if (!is_selected && !call.edge && !row->gap_row)
		return;
	size_t start = out->len;

	text_room(out, sizeof(struct graph_step));
	size_t columns = out->len += sizeof(struct graph_step);

	if (is_selected && !row->gap_row)
		put_columns(graph->writer, formatter, row, out);
	size_t body = out->len;

	if (is_selected || row->gap_row)
		put_body(graph->writer, formatter, row, &call, out);
	size_t body_end = out->len;

	if (remark && call.edge)
		put_remark(remark, formatter, row, call.edge, out);
	text_room(out, _Alignof(struct graph_step));
	struct graph_step *step = (struct graph_step *)(out->at + start);

	*step = (struct graph_step){ .call = call,
				     .position = row->position,
				     .columns_len = (uint32_t)(body - columns),
				     .body_len = (uint32_t)(body_end - body),
				     .remark_len = (uint32_t)(out->len - body_end),
				     .is_gap_row = row->gap_row,
				     .is_selected = is_selected };
	out->len = start + graph_step_size(step);
}
