#include "loader/perf/prelude.h"

#include "loader/perf/attrs.h"
#include "loader/perf/features.h"

enum { UPDATE_NAME = 2 };

static void read_feature(struct perf *perf, unsigned feature, struct slice bytes, uint64_t offset)
{
	struct cursor cursor = cursor_over(bytes, offset, perf->swap, &(struct error){ 0 });

	feature_read(perf, feature, &cursor);
}

void prelude_take_tracing_data(struct perf *perf, struct slice bytes, uint64_t offset)
{
	read_feature(perf, FEATURE_TRACING_DATA, bytes, offset);
}

bool prelude_take(struct perf *perf, const struct perf_record *record, uint64_t offset, struct error *err)
{
	struct slice body = slice_from(record->bytes, PERF_RECORD_HEADER_SIZE);
	struct cursor cursor = cursor_over(record->bytes, offset, perf->swap, &(struct error){ 0 });

	if (record->type == RECORD_ATTR && perf->is_pipe_format) {
		if (!attrs_add(perf, body, err))
			return false;
		cursor.at = MIN(PERF_RECORD_HEADER_SIZE + (uint64_t)vec_last(perf->attrs)->size, cursor.end);
		attrs_add_ids(perf, &cursor);
	} else if (record->type == RECORD_ID_INDEX) {
		cursor.at = PERF_RECORD_HEADER_SIZE;
		attrs_read_id_index(perf, &cursor);
	} else if (record->type == RECORD_BUILD_ID) {
		feature_read_build_id(perf, &cursor);
	} else if (record->type == RECORD_EVENT_TYPE) {
		attrs_name_by_config(perf, ATTR_TRACEPOINT, record_u64(perf, record, 8), slice_from(body, 8));
	} else if (record->type == RECORD_FEATURE || record->type == RECORD_EVENT_UPDATE) {
		vec_push(perf->waiting, (struct waiting_record){ perf_keep(perf, record->bytes).at, offset });
	}
	return true;
}

void prelude_end(struct perf *perf)
{
	vec_each(waiting, perf->waiting) {
		struct perf_record record = record_at(perf, waiting->bytes);
		uint64_t kind = record_u64(perf, &record, 8);
		const struct perf_attr *attr = attr_of_id(perf, record_u64(perf, &record, 16));
		struct slice feature = slice_from(record.bytes, 16);

		/* The last feature is an empty one that marks the end. */
		if (record.type == RECORD_FEATURE && feature.len)
			read_feature(perf, (unsigned)MIN(kind, FEATURE_COUNT), feature, waiting->offset + 16);
		else if (record.type == RECORD_EVENT_UPDATE && kind == UPDATE_NAME && attr)
			perf->attrs.at[attr - perf->attrs.at].name =
				perf_keep_string(perf, slice_from(record.bytes, 24));
	}
	vec_free(perf->waiting);
}
