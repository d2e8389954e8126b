/* `trnav dump` prints the browser's Header, Options and Buffers panes. */
#include "cli/commands/commands.h"
#include "report/buffers.h"
#include "report/properties.h"

static void add_linked_text(struct recording *recording, const struct property *row, struct property_list *properties)
{
	SCOPED(text) text = { 0 };

	recording_load_text(recording, row->number, &text, &(struct error){ 0 });
	for (size_t i = 0; i < text.len; i++)
		if (text.at[i] == '\t')
			text.at[i] = ' ';
	property_list_add_lines(properties, row->depth + 1, text_slice(&text));
}

/* With --all, what the browser shows on Enter goes under its row. */
static void add_pane(const struct arguments *arguments, struct recording *recording, const char *title,
		     const struct property_list *pane, struct text *out)
{
	SCOPED(property_list) properties = { 0 };

	vec_each(row, pane->rows) {
		vec_push(properties.rows, *row);
		if (arguments->shows_all && row->link == LINK_TEXT && row->tone != TONE_HEADING)
			add_linked_text(recording, row, &properties);
	}
	properties_write(arguments->format, title, &properties, out);
}

enum exit_status command_dump(const struct arguments *arguments, struct trace *trace)
{
	struct recording *recording = trace->recording;
	SCOPED(property_list) buffers = { 0 };
	SCOPED(text) text = { 0 };

	wait_counted(trace, NULL);
	buffers_describe(trace, false, &buffers);
	properties_write_heading(arguments->format, &text);
	add_pane(arguments, recording, "Header", &recording->header, &text);
	add_pane(arguments, recording, "Options", &recording->settings, &text);
	add_pane(arguments, recording, "Buffers", &buffers, &text);
	return output(text_slice(&text)) ? report_damage(trace) : output_failure();
}
