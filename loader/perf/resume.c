#include "loader/perf/resume.h"

enum { CONFIRMING_RECORDS = 3 };

enum match { MATCH_NO, MATCH_YES, MATCH_NEEDS_MORE };

static bool is_known_header(const struct perf_record *record)
{
	return record->type && record->type < RECORD_TYPE_COUNT && record->bytes.len >= PERF_RECORD_HEADER_SIZE &&
	       (record->type >= RECORD_FIRST_OF_TOOL || record->bytes.len % 8 == 0);
}

bool slack_hides_records(const struct perf *perf, struct slice slack)
{
	if (slack.len < PERF_RECORD_HEADER_SIZE)
		return false;
	struct perf_record record = record_at(perf, slack.at);

	return is_known_header(&record) && record.bytes.len <= slack.len;
}

static bool is_sound_sample(const struct perf *perf, const struct perf_record *record)
{
	const struct perf_attr *attr = record_stamp(perf, record).attr;
	struct perf_sample sample;

	return attr && sample_parse_wholly(perf, record, attr, &sample) && !sample.slack.len;
}

static enum match match_at_end(bool is_all, bool has_seen_any)
{
	if (!is_all)
		return MATCH_NEEDS_MORE;
	return has_seen_any ? MATCH_YES : MATCH_NO;
}

/*
 * Does a run of records begin here? It must begin with a sample, as only that has enough structure to be told from a
 * payload that happens to look like a header.
 */
static enum match match_records(const struct perf *perf, struct slice rest, bool is_all)
{
	for (int seen = 0; seen <= CONFIRMING_RECORDS; seen++) {
		if (rest.len < PERF_RECORD_HEADER_SIZE)
			return match_at_end(is_all, seen);
		struct perf_record record = record_at(perf, rest.at);

		if (!is_known_header(&record) || (!seen && record.type != RECORD_SAMPLE))
			return MATCH_NO;
		if (record.bytes.len > rest.len)
			return match_at_end(is_all, seen);
		if (record.type == RECORD_SAMPLE && !is_sound_sample(perf, &record))
			return MATCH_NO;
		/* These two are followed by raw data, and not by a record. */
		if (record.type == RECORD_AUXTRACE || record.type == RECORD_TRACING_DATA)
			break;
		rest = slice_from(rest, record.bytes.len);
	}
	return MATCH_YES;
}

bool resume_find(const struct perf *perf, struct slice bytes, bool is_all, size_t *skipped)
{
	enum match match = MATCH_NO;

	for (*skipped = 0; *skipped < bytes.len; ++*skipped)
		if ((match = match_records(perf, slice_from(bytes, *skipped), is_all)) != MATCH_NO)
			break;
	return match == MATCH_YES;
}

bool record_hides_records(const struct perf *perf, const struct perf_record *record)
{
	return !(record->type == RECORD_SAMPLE && is_sound_sample(perf, record)) &&
	       resume_find(perf, slice_from(record->bytes, PERF_RECORD_HEADER_SIZE), true, &(size_t){ 0 });
}
