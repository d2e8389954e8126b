#include "cli/commands.h"
#include "export/sheets.h"
#include "model/overview.h"

enum exit_status command_dump(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(sheet) buffers = { 0 };
	SCOPED(text) text = { 0 };

	trace_wait_indexed(trace);
	overview_buffers(trace, false, &buffers);
	sheets_begin(arguments->format, &text);
	sheets_add(arguments->format, "Header", &trace->recording->header, &text);
	sheets_add(arguments->format, "Options", &trace->recording->settings, &text);
	sheets_add(arguments->format, "Buffers", &buffers, &text);
	return output(text_span(&text)) ? report_damage(trace) : output_failure();
}
