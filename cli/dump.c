#include "cli/commands.h"
#include "export/sheets.h"
#include "model/buffers.h"

static void add_linked_text(struct recording *recording, const struct sheet_row *row, struct sheet *sheet)
{
	SCOPED(text) text = { 0 };

	recording_load_text(recording, row->number, &text, &(struct error){ 0 });
	for (size_t i = 0; i < text.len; i++)
		if (text.at[i] == '\t')
			text.at[i] = ' ';
	sheet_add_lines(sheet, row->depth + 1, text_span(&text));
}

/* With --all, what the browser shows on Enter goes under its row. */
static void add_pane(const struct arguments *arguments, struct recording *recording, const char *title,
		     const struct sheet *pane, struct text *out)
{
	SCOPED(sheet) sheet = { 0 };

	vec_each(row, pane->rows) {
		vec_push(sheet.rows, *row);
		if (arguments->shows_all && row->link == LINK_TEXT && row->tone != TONE_HEADING)
			add_linked_text(recording, row, &sheet);
	}
	sheets_add(arguments->format, title, &sheet, out);
}

enum exit_status command_dump(const struct arguments *arguments, struct trace *trace)
{
	struct recording *recording = trace->recording;
	SCOPED(sheet) buffers = { 0 };
	SCOPED(text) text = { 0 };

	wait_counted(trace, NULL);
	buffers_describe(trace, false, &buffers);
	sheets_begin(arguments->format, &text);
	add_pane(arguments, recording, "Header", &recording->header, &text);
	add_pane(arguments, recording, "Options", &recording->settings, &text);
	add_pane(arguments, recording, "Buffers", &buffers, &text);
	return output(text_span(&text)) ? report_damage(trace) : output_failure();
}
