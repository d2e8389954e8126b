#include "loader/cut_comments.h"

#include "base/escape.h"
#include "base/number.h"

void source_read_cut_comments(struct source *source, struct span lines, const char *prefix)
{
	struct catalog *catalog = &source->recording->catalog;
	SCOPED(text) record = { 0 };

	while (lines.len) {
		struct span line = span_trim(span_cut(&lines, '\n'));

		if (!span_eat(&line, prefix))
			continue;
		if (span_eat(&line, CUT_FILTER_LABEL))
			source->cut_filter = catalog_name(catalog, line);
		else if (span_eat(&line, CUT_RECORD_LABEL))
			unescape_base64(&record, line);
	}
	if (!record.len && !source->cut_filter)
		return;
	source->cut_record = arena_span(&catalog->arena, text_span(&record));
	source->cut_record_shift = source->options.raw_times ? 0 : source->options.time_offset;
	sheet_add(&source->settings, 0, "Cut", "by trnav, with %s of coverage and state", byte_size(record.len).text);
	if (source->cut_filter)
		sheet_add(&source->settings, 1, "", "only the events of: %s", source->cut_filter);
}
