#include "loader/cut_comments.h"

#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/reader.h"

void source_take_cut(struct source *source, struct slice filter, struct slice record, struct slice notes)
{
	struct catalog *catalog = &source->recording->catalog;

	if (filter.len)
		source->cut_filter = catalog_name(catalog, filter);
	if (notes.len) {
		source->carried_notes = arena_slice(&catalog->arena, notes);
		property_list_add(&source->settings, 0, "Notes", "%s, which the browser shows",
				  byte_size(notes.len).text);
	}
	if (!record.len && !source->cut_filter)
		return;
	source->cut_record = arena_slice(&catalog->arena, record);
	source->cut_record_shift = source->options.raw_times ? 0 : source->options.time_offset;
	property_list_add(&source->settings, 0, "Cut", "by trnav, with %s of coverage and state",
			  byte_size(record.len).text);
	if (source->cut_filter)
		property_list_add(&source->settings, 1, "", "only the events of: %s", source->cut_filter);
}

void source_take_earlier_damage(struct source *source, struct slice lines)
{
	source->earlier_damage = lines;
	for (int left = MOST_EARLIER_DAMAGE_LINES; lines.len && left; left--) {
		struct slice line = slice_cut(&lines, '\n');

		source_add_note(source, EARLIER_DAMAGE_LABEL "%.*s", SLICE_ARGS(line));
	}
}

void source_read_cut_comments(struct source *source, struct slice lines, const char *prefix)
{
	struct slice filter = { 0 };
	SCOPED(text) record = { 0 };
	SCOPED(text) notes = { 0 };

	while (lines.len) {
		struct slice line = slice_trim(slice_cut(&lines, '\n'));

		if (!slice_eat(&line, prefix))
			continue;
		if (slice_eat(&line, CUT_FILTER_LABEL))
			filter = line;
		else if (slice_eat(&line, CUT_RECORD_LABEL))
			unescape_base64(&record, line);
		else if (slice_eat(&line, CUT_NOTES_LABEL))
			unescape_base64(&notes, line);
	}
	source_take_cut(source, filter, text_slice(&record), text_slice(&notes));
}
