#include "loader/cut_comments.h"

#include "base/text/escape.h"
#include "base/text/number.h"

void source_read_cut_comments(struct source *source, struct slice lines, const char *prefix)
{
	struct catalog *catalog = &source->recording->catalog;
	SCOPED(text) record = { 0 };
	SCOPED(text) notes = { 0 };

	while (lines.len) {
		struct slice line = slice_trim(slice_cut(&lines, '\n'));

		if (!slice_eat(&line, prefix))
			continue;
		if (slice_eat(&line, CUT_FILTER_LABEL))
			source->cut_filter = catalog_name(catalog, line);
		else if (slice_eat(&line, CUT_RECORD_LABEL))
			unescape_base64(&record, line);
		else if (slice_eat(&line, CUT_NOTES_LABEL))
			unescape_base64(&notes, line);
	}
	if (notes.len) {
		source->carried_notes = arena_slice(&catalog->arena, text_slice(&notes));
		property_list_add(&source->settings, 0, "Notes", "%s, which the browser shows",
				  byte_size(notes.len).text);
	}
	if (!record.len && !source->cut_filter)
		return;
	source->cut_record = arena_slice(&catalog->arena, text_slice(&record));
	source->cut_record_shift = source->options.raw_times ? 0 : source->options.time_offset;
	property_list_add(&source->settings, 0, "Cut", "by trnav, with %s of coverage and state",
			  byte_size(record.len).text);
	if (source->cut_filter)
		property_list_add(&source->settings, 1, "", "only the events of: %s", source->cut_filter);
}
