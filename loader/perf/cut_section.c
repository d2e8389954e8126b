#include "loader/perf/cut_section.h"

#include "loader/cut_comments.h"
#include "loader/perf/blocks.h"

#define SIGNATURE "trnav cut"
#define GAP_ROW_MARK UINT64_C(0x70616776616e7274) /* "trnavgap" in a little-endian file */

enum { VERSION = 1 };

/* The section is little-endian in any file. */
enum { SWAP = HOST_IS_BIG_ENDIAN };

/* These numbers are stored. A reader skips a part that it does not know. */
enum part { PART_FILTER = 1, PART_RECORD, PART_NOTES, PART_DAMAGE, PART_DATE, PART_DOUBTS, PART_FIRST_MAPPED };
enum stored_certainty { STORED_UNKNOWN, STORED_IF_THIS_BOOT, STORED_KNOWN };

/* These are offsets in a LOST record. perf finds the trailer from the record's end, and so never looks at them. */
enum { MARK_AT = 24, TIME_AT = 32, COUNT_AT = 40, CPU_AT = 48, IS_REPEAT_AT = 56, TRAILER_AT = 64 };

static void put_number(struct text *out, int64_t number)
{
	text_binary(out, (uint64_t)number, 8, SWAP);
}

static int64_t take_number(struct cursor *cursor)
{
	return (int64_t)cursor_u64(cursor, "a number");
}

static void put_binary_key(const struct binary *binary, struct text *out)
{
	put_number(out, (int64_t)binary->inode);
	put_number(out, (int64_t)binary->generation);
	text_string(out, binary->path);
}

static void read_date(struct cut_section *section, struct cursor *cursor)
{
	int64_t certainty = take_number(cursor);

	section->has_date = true;
	section->date.certainty = DATE_UNKNOWN;
	if (certainty == STORED_KNOWN)
		section->date.certainty = DATE_KNOWN;
	else if (certainty == STORED_IF_THIS_BOOT)
		section->date.certainty = DATE_IF_THIS_BOOT;
	section->date.time_of_day_offset = take_number(cursor);
	section->date.not_after = take_number(cursor);
}

static void read_doubts(struct cut_section *section, struct cursor *cursor)
{
	while (cursor_left(cursor) && cursor_ok(cursor)) {
		int64_t from = take_number(cursor), to = take_number(cursor);

		/* The mappings subtract one from the end. */
		vec_push(section->doubts, (struct mapping_doubt){ .from = from, .to = MAX(to, INT64_MIN + 1) });
	}
}

static void read_first_mapped(struct cut_section *section, struct cursor *cursor)
{
	while (cursor_left(cursor) && cursor_ok(cursor)) {
		int64_t time = take_number(cursor);
		struct slice key = cursor_bytes(cursor, (uint64_t)take_number(cursor), "a program");

		if (cursor_ok(cursor) && string_table_add(&section->binaries, key) == section->first_mapped.count)
			vec_push(section->first_mapped, time);
	}
}

/* Reads the parts that serve the scan, and leaves the others in @contents. */
static void read_part(struct perf *perf, struct cursor *cursor, struct cut_contents *contents)
{
	uint32_t part = cursor_u32(cursor, "a part's kind");
	uint64_t size = cursor_u64(cursor, "a part's size"), offset = cursor_offset(cursor);
	struct slice bytes = perf_keep(perf, cursor_bytes(cursor, size, "a part"));
	struct cursor inside = cursor_over(bytes, offset, SWAP, cursor->err);

	if (part == PART_FILTER)
		contents->filter = bytes;
	else if (part == PART_RECORD)
		contents->record = bytes;
	else if (part == PART_NOTES)
		contents->notes = bytes;
	else if (part == PART_DAMAGE)
		contents->damage = bytes;
	else if (part == PART_DATE)
		read_date(&perf->cut, &inside);
	else if (part == PART_DOUBTS)
		read_doubts(&perf->cut, &inside);
	else if (part == PART_FIRST_MAPPED)
		read_first_mapped(&perf->cut, &inside);
}

/* Without the original's date and doubts, only a build id or the user's word can vouch for a program. */
static void distrust(struct cut_section *section)
{
	section->has_date = true;
	section->date = (struct recording_date){ .not_after = INT64_MIN };
}

void cut_section_read(struct perf *perf, struct cursor *cursor)
{
	struct cut_contents contents = { 0 };

	cursor->swap = SWAP;
	/* Another program may have a use for the same feature number. */
	if (cursor_left(cursor) < strlen(SIGNATURE) ||
	    !slice_is(cursor_bytes(cursor, strlen(SIGNATURE), "the signature"), SIGNATURE))
		return;
	if (cursor_u32(cursor, "the version") != VERSION)
		error_set(cursor->err, cursor_offset(cursor), "it is from a later trnav");
	while (cursor_left(cursor) && cursor_ok(cursor))
		read_part(perf, cursor, &contents);
	perf->cut.is_read = cursor_ok(cursor);
	if (!perf->cut.is_read) {
		distrust(&perf->cut);
		return;
	}
	source_take_cut(perf->source, contents.filter, contents.record, contents.notes);
	source_take_earlier_damage(perf->source, contents.damage);
}

void cut_section_free(struct cut_section *section)
{
	vec_free(section->doubts);
	string_table_free(&section->binaries);
	vec_free(section->first_mapped);
}

void cut_section_date_binaries(struct perf *perf)
{
	SCOPED(text) key = { 0 };

	if (!perf->cut.first_mapped.count)
		return;
	vec_each(binary, perf->mappings.binaries) {
		key.len = 0;
		put_binary_key(*binary, &key);
		uint32_t number = string_table_find(&perf->cut.binaries, text_slice(&key));

		if (number != IDMAP_ABSENT)
			(*binary)->first_mapped = perf->cut.first_mapped.at[number];
	}
}

static void put_part(struct text *out, enum part part, struct slice bytes)
{
	if (!bytes.len)
		return;
	text_binary(out, part, 4, SWAP);
	put_number(out, (int64_t)bytes.len);
	text_add(out, bytes);
}

static void write_date(const struct perf *perf, struct text *out)
{
	static const int stored[] = {
		[DATE_UNKNOWN] = STORED_UNKNOWN, [DATE_IF_THIS_BOOT] = STORED_IF_THIS_BOOT, [DATE_KNOWN] = STORED_KNOWN
	};
	const struct binary_search *search = &perf->mappings.search;
	/* On another host this boot tells nothing, and a recording with no end cannot be of it. */
	struct recording_date date = search->is_same_host ? search->date : perf_date(perf, INT64_MAX);
	SCOPED(text) part = { 0 };

	put_number(&part, stored[date.certainty]);
	put_number(&part, date.time_of_day_offset);
	put_number(&part, date.not_after);
	put_part(out, PART_DATE, text_slice(&part));
}

static void write_doubts(const struct cut_contents *contents, struct text *out)
{
	SCOPED(text) part = { 0 };

	for (size_t i = 0; i < contents->doubt_count; i++) {
		put_number(&part, contents->doubts[i].from);
		put_number(&part, contents->doubts[i].to);
	}
	put_part(out, PART_DOUBTS, text_slice(&part));
}

static int by_path_and_inode(const void *left, const void *right)
{
	const struct binary *a = *(const struct binary *const *)left, *b = *(const struct binary *const *)right;

	return strcmp(a->path, b->path) ?: COMPARE(a->inode, b->inode) ?: COMPARE(a->first_mapped, b->first_mapped);
}

static void write_first_mapped(const struct perf *perf, const struct string_table *paths, struct text *out)
{
	SCOPED(text) part = { 0 };
	SCOPED(text) key = { 0 };
	VEC(struct binary *) sorted = { 0 };

	/* The files of a directory are scanned side by side, so the binaries were found in no fixed order. */
	vec_copy(sorted, perf->mappings.binaries);
	vec_sort(sorted, by_path_and_inode);
	vec_each(entry, sorted) {
		const struct binary *binary = *entry;

		if (binary->build_id.len || !binary->inode ||
		    string_table_find(paths, slice_of(binary->path)) == IDMAP_ABSENT)
			continue;
		key.len = 0;
		put_binary_key(binary, &key);
		put_number(&part, binary->first_mapped);
		put_number(&part, (int64_t)key.len);
		text_add(&part, text_slice(&key));
	}
	vec_free(sorted);
	put_part(out, PART_FIRST_MAPPED, text_slice(&part));
}

void cut_section_write(const struct perf *perf, const struct cut_contents *contents, struct text *out)
{
	text_string(out, SIGNATURE);
	text_binary(out, VERSION, 4, SWAP);
	put_part(out, PART_FILTER, contents->filter);
	put_part(out, PART_RECORD, contents->record);
	put_part(out, PART_NOTES, contents->notes);
	put_part(out, PART_DAMAGE, contents->damage);
	write_date(perf, out);
	write_doubts(contents, out);
	write_first_mapped(perf, contents->paths, out);
}

/* The id is 0, which stands for the first event, so the trailer has that event's layout. */
static void put_trailer(const struct perf *perf, const struct perf_gap_row *gap_row, struct text *out)
{
	static const uint64_t in_order[] = { SAMPLE_TID,       SAMPLE_TIME, SAMPLE_ID,
					     SAMPLE_STREAM_ID, SAMPLE_CPU,  SAMPLE_IDENTIFIER };

	for (size_t i = 0; perf->has_trailers && i < COUNT_OF(in_order); i++) {
		uint64_t part = perf->attrs.at[0].sample_type & in_order[i];

		if (part == SAMPLE_CPU) {
			text_binary(out, gap_row->cpu == CPU_UNKNOWN ? UINT32_MAX : gap_row->cpu, 4, perf->swap);
			text_binary(out, 0, 4, perf->swap);
		} else if (part) {
			text_binary(out, part == SAMPLE_TIME ? (uint64_t)gap_row->moment : 0, 8, perf->swap);
		}
	}
}

void cut_write_gap_row(const struct perf *perf, const struct perf_gap_row *gap_row, struct text *out)
{
	SCOPED(text) body = { 0 };
	uint64_t count_for_perf = gap_row->is_repeat ? 0 : (uint64_t)MAX(gap_row->lost, 0);
	const uint64_t words[] = { 0,
				   count_for_perf,
				   GAP_ROW_MARK,
				   (uint64_t)gap_row->moment,
				   (uint64_t)gap_row->lost,
				   gap_row->cpu,
				   gap_row->is_repeat };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		text_binary(&body, words[i], 8, perf->swap);
	put_trailer(perf, gap_row, &body);
	record_write_header(perf, RECORD_LOST, body.len, out);
	text_add(out, text_slice(&body));
}

bool cut_read_gap_row(const struct perf *perf, const struct perf_record *record, struct perf_gap_row *gap_row)
{
	if (!perf->cut.is_read || record->type != RECORD_LOST || record->bytes.len < TRAILER_AT ||
	    record_u64(perf, record, MARK_AT) != GAP_ROW_MARK)
		return false;
	uint64_t cpu = record_u64(perf, record, CPU_AT);

	*gap_row = (struct perf_gap_row){ .moment = MAX((int64_t)record_u64(perf, record, TIME_AT), 0),
					  .lost = MAX((int64_t)record_u64(perf, record, COUNT_AT), COUNT_UNKNOWN),
					  .cpu = cpu < MAX_CPUS ? (uint16_t)cpu : CPU_UNKNOWN,
					  .is_repeat = record_u64(perf, record, IS_REPEAT_AT) };
	return true;
}
