/* Writes the columns that the user has chosen: separated by tabs, as CSV, or as the members of a JSON object. */
#include "base/text/escape.h"
#include "base/text/nearest.h"
#include "loader/kernel/context_flags.h"
#include "model/brief/brief.h"
#include "model/messages.h"
#include "model/times.h"
#include "report/formats.h"

static const char *const column_names[] = {
	[COLUMN_TS] = "ts",	    [COLUMN_CPU] = "cpu",	[COLUMN_PID] = "pid",	  [COLUMN_COMM] = "comm",
	[COLUMN_BUFFER] = "buffer", [COLUMN_FLAGS] = "context", [COLUMN_EVENT] = "event", [COLUMN_TEXT] = "text",
	[COLUMN_LOST] = "lost",	    [COLUMN_FILE] = "file",	[COLUMN_STACK] = "stack", [COLUMN_BRIEF] = "brief",
};

static bool bind_field(struct row_writer *writer, struct trace *trace, struct slice name, struct column *column,
		       struct nearest *nearest)
{
	const struct catalog *catalog = &trace->recording->catalog;
	bool is_found = false;

	slice_eat(&name, "fields.");
	messages_learn_for(trace, name);
	column->fields = arena_alloc(&writer->arena, catalog->types.count * sizeof(struct field *));
	for (size_t i = 0; i < catalog->types.count; i++) {
		column->fields[i] = trace_field(trace, catalog->types.at[i], name);
		is_found |= !!column->fields[i];
	}
	for (size_t i = 0; !is_found && i < catalog->types.count; i++)
		for (unsigned f = 0; f < catalog->types.at[i]->field_count; f++)
			nearest_offer(nearest, slice_of(catalog->types.at[i]->fields[f].name));
	return is_found;
}

bool row_writer_choose_columns(struct row_writer *writer, struct trace *trace, struct slice list, struct error *err)
{
	struct slice rest = list;

	do {
		size_t offset = list.len - rest.len;
		struct slice name = slice_trim(slice_cut(&rest, ','));
		struct column column = { .name = arena_string(&writer->arena, name) };
		struct nearest nearest = { .wanted = name };

		if (!name.len)
			return error_set(err, offset, "expected the name of a column or a field");
		vec_each(chosen, writer->columns)
			if (slice_is(name, chosen->name))
				return error_set(err, offset, "\"%s\" is there already", chosen->name);
		for (; column.kind < COLUMN_FIELD && !slice_is(name, column_names[column.kind]); column.kind++)
			nearest_offer(&nearest, slice_of(column_names[column.kind]));
		if (column.kind == COLUMN_FIELD && !bind_field(writer, trace, name, &column, &nearest) &&
		    !trace->recording->catalog.is_open_ended)
			return error_set(err, offset, "no column or field \"%.*s\" in this recording%s%.*s%s",
					 SLICE_ARGS(name), nearest.best.len ? "; did you mean " : "",
					 SLICE_ARGS(nearest.best), nearest.best.len ? "?" : "");
		vec_push(writer->columns, column);
	} while (rest.len);
	return true;
}

void columns_heading(const struct row_writer *writer, struct text *out)
{
	vec_each(column, writer->columns)
		text_printf(out, "%s%c", column->name, column == vec_last(writer->columns) ? '\n' : ',');
}

enum cell { CELL_EMPTY, CELL_READY, CELL_TEXT };

static enum cell put_number(struct text *out, bool is_known, int64_t value)
{
	if (is_known)
		text_signed(out, value);
	return is_known ? CELL_READY : CELL_EMPTY;
}

static enum cell put_field(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
			   const struct field *field, struct text *out)
{
	struct field resolved, resized;
	uint64_t value;

	field = formatter_field(formatter, row, field, &resolved);
	if (!field || field_is_absent(field, row->payload))
		return CELL_EMPTY;
	bool is_number = field->kind == FIELD_INTEGER && field_integer(field, row->payload, &value);

	if (!is_number && !field_may_be_text(field))
		return CELL_EMPTY;
	field = field_as_recorded(row->type, field, row->payload, &resized);
	if (writer->format == FORMAT_JSONL || (is_number && !may_be_stand_in(value))) {
		jsonl_field(formatter, row, field, out);
		return CELL_READY;
	}
	print_raw_field(formatter_printer(formatter, row), field, row->payload, out);
	return CELL_TEXT;
}

static enum cell put_event_cell(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
				const struct column *column, struct text *out)
{
	const struct task_label *label;

	switch (column->kind) {
	case COLUMN_PID:
		formatter->has_met_provisional |= row->task == TASK_CARRIED;
		return put_number(out, task_is_recorded(row->task), row->task);
	case COLUMN_COMM:
		label = formatter_row_label(formatter, row);
		if (label->answer.is_known)
			text_add(out,
				 writer->format == FORMAT_JSONL ? slice_of(label->answer.name.text) : label->shown);
		return label->answer.is_known ? CELL_TEXT : CELL_EMPTY;
	case COLUMN_FLAGS:
		context_flags_letters(context_flags_of(row->type, row->payload), out);
		return CELL_TEXT;
	case COLUMN_EVENT:
		type_full_name(row->type, out);
		return CELL_TEXT;
	case COLUMN_TEXT:
		row_writer_text(writer, formatter, row, out);
		return CELL_TEXT;
	case COLUMN_BRIEF:
		brief_print(formatter, row, out);
		return CELL_TEXT;
	case COLUMN_STACK:
		if (!row_has_chain(row) && !type_is_stack(row->type))
			return CELL_EMPTY;
		if (writer->format == FORMAT_JSONL) {
			jsonl_stack(formatter, row, out);
			return CELL_READY;
		}
		frames_print(formatter_frames(formatter, row), "", " <- ", out);
		return CELL_TEXT;
	case COLUMN_FIELD:
		return put_field(writer, formatter, row, column->fields[row->type->number], out);
	default:
		return CELL_EMPTY;
	}
}

static enum cell put_cell(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
			  const struct column *column, struct text *out)
{
	if (column->kind == COLUMN_TS && writer->format == FORMAT_TEXT && row->event->time != NO_TIME) {
		text_time(out, row_writer_time(writer, row), row->stream->buffer->is_in_ticks);
		return CELL_READY;
	}
	if (column->kind == COLUMN_TS)
		return put_number(out, row->event->time != NO_TIME, row_writer_time(writer, row));
	if (column->kind == COLUMN_CPU)
		return put_number(out, row->event->cpu != CPU_UNKNOWN, row->event->cpu);
	if (column->kind == COLUMN_BUFFER || column->kind == COLUMN_FILE) {
		text_string(out, column->kind == COLUMN_FILE ? row->stream->source->name : row->stream->buffer->name);
		return CELL_TEXT;
	}
	if (LIKELY(!row->gap_row))
		return put_event_cell(writer, formatter, row, column, out);
	if (column->kind != COLUMN_TEXT && column->kind != COLUMN_BRIEF)
		return put_number(out, column->kind == COLUMN_LOST && row->gap_row->lost != COUNT_UNKNOWN,
				  row->gap_row->lost);
	gap_row_describe(row->stream, row->gap_row, out);
	return CELL_TEXT;
}

/* Returns where in @out the cell's content begins. */
static inline size_t begin_cell(const struct row_writer *writer, const struct column *column, struct text *out)
{
	if (writer->format == FORMAT_JSONL) {
		text_char(out, column == writer->columns.at ? '{' : ',');
		escape_as_json(out, slice_of(column->name));
		text_char(out, ':');
	} else if (column > writer->columns.at) {
		text_char(out, writer->format == FORMAT_CSV ? ',' : '\t');
	}
	return out->len;
}

static inline void end_cell(const struct row_writer *writer, enum cell cell, size_t start, struct text *scratch,
			    struct text *out)
{
	if (writer->format == FORMAT_CSV && cell == CELL_TEXT) {
		escape_csv_cell(out, start);
	} else if (writer->format == FORMAT_JSONL && cell == CELL_EMPTY) {
		text_string(out, "null");
	} else if (writer->format == FORMAT_JSONL && cell == CELL_TEXT) {
		scratch->len = 0;
		text_add(scratch, slice_from(text_slice(out), start));
		out->len = start;
		escape_as_json(out, text_slice(scratch));
	}
}

static inline void end_row(const struct row_writer *writer, struct text *out)
{
	if (writer->format == FORMAT_JSONL)
		text_char(out, '}');
	text_char(out, '\n');
}

/* Without the "lost" column, a gap row would look like an event. */
static bool can_show_gap_rows(const struct row_writer *writer)
{
	vec_each(column, writer->columns)
		if (column->kind == COLUMN_LOST)
			return true;
	return false;
}

void columns_format(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		    struct text *out)
{
	const struct row_writer *writer = context;

	(void)previous_time;
	if (UNLIKELY(row->gap_row) && !can_show_gap_rows(writer))
		return;
	vec_each(column, writer->columns) {
		size_t start = begin_cell(writer, column, out);

		end_cell(writer, put_cell(writer, formatter, row, column, out), start, &formatter->scratch[0], out);
	}
	end_row(writer, out);
}
