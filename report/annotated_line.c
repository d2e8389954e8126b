/* Adds what `trace-cmd report` shows with --boundary and with -w to the usual line. */
#include "report/formats.h"
#include "report/wakeups.h"

/* A block's data is its ring-buffer pages, so an event's offset tells its page. */
static bool begins_page(const struct row *row)
{
	uint32_t page_size = row->stream->buffer->page_size;

	if (!page_size || row->gap_row)
		return false;
	for (uint32_t index = row->position.row; index-- > 0;) {
		const struct event *earlier = &row->events->rows.at[index];

		if (!type_number_is_gap_row(earlier->type))
			return earlier->offset / page_size != row->event->offset / page_size;
	}
	return true;
}

void annotated_line_format(const void *context, struct formatter *formatter, const struct row *row,
			   int64_t previous_time, struct text *out)
{
	const struct row_writer *writer = context;

	if (writer->shows_page_starts && begins_page(row)) {
		text_add(out, writer->buffer_labels[row->stream->buffer->number]);
		text_printf(out, "CPU:%u [SUBBUFFER START]\n", row->event->cpu);
	}
	size_t start = out->len;

	report_line_format(writer, formatter, row, previous_time, out);
	if (!writer->wakeups || out->len == start)
		return;
	out->len -= strlen("\n");
	wakeups_annotate(writer->wakeups, &row->position, out);
	text_char(out, '\n');
}
