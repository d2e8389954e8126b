#include "loader/perf/resume.h"

enum { WITNESSES = 3 };

enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_NEEDS_MORE };

static bool is_known_header(const struct perf_record *record)
{
	return record->type && record->type < RECORD_TYPE_COUNT && record->bytes.len >= PERF_RECORD_HEADER_SIZE &&
	       (record->type >= RECORD_FIRST_OF_TOOL || record->bytes.len % 8 == 0);
}

bool slack_hides_records(const struct perf *perf, struct span slack)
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

/* Only a sample has enough structure to be told from a payload that happens to look like a header. */
static enum verdict judge(const struct perf *perf, struct span rest, bool is_all)
{
	for (int seen = 0; seen <= WITNESSES; seen++) {
		if (rest.len < PERF_RECORD_HEADER_SIZE)
			return !is_all ? VERDICT_NEEDS_MORE : seen ? VERDICT_YES : VERDICT_NO;
		struct perf_record record = record_at(perf, rest.at);

		if (!is_known_header(&record) || (!seen && record.type != RECORD_SAMPLE))
			return VERDICT_NO;
		if (record.bytes.len > rest.len)
			return !is_all ? VERDICT_NEEDS_MORE : seen ? VERDICT_YES : VERDICT_NO;
		if (record.type == RECORD_SAMPLE && !is_sound_sample(perf, &record))
			return VERDICT_NO;
		/* What follows these is no record. */
		if (record.type == RECORD_AUXTRACE || record.type == RECORD_TRACING_DATA)
			break;
		rest = span_from(rest, record.bytes.len);
	}
	return VERDICT_YES;
}

bool resume_find(const struct perf *perf, struct span bytes, bool is_all, size_t *skipped)
{
	enum verdict verdict = VERDICT_NO;

	for (*skipped = 0; *skipped < bytes.len; ++*skipped)
		if ((verdict = judge(perf, span_from(bytes, *skipped), is_all)) != VERDICT_NO)
			break;
	return verdict == VERDICT_YES;
}

bool record_hides_records(const struct perf *perf, const struct perf_record *record)
{
	return !(record->type == RECORD_SAMPLE && is_sound_sample(perf, record)) &&
	       resume_find(perf, span_from(record->bytes, PERF_RECORD_HEADER_SIZE), true, &(size_t){ 0 });
}
