#include "loader/perf/copying.h"

#include "loader/perf/blocks.h"
#include "loader/perf/reader.h"

struct perf *perf_of(const struct source *source)
{
	return source->reader == &perf_reader ? source->reader_state : NULL;
}

struct perf_facts perf_facts(struct perf *perf)
{
	pthread_mutex_lock(&perf->lock);
	struct perf_facts facts = {
		.swap = perf->swap,
		.has_time = perf->has_time,
		.is_backward = perf->is_backward,
		.reads_counters = perf->reads_counters,
		.has_deferred_chains = perf->rowless.has_deferred_chains,
		.has_other_kallsyms = perf->copied_kallsyms || perf->source->options.kallsyms_path,
		.attr_count = perf->attrs.count,
		.skipped_records = perf->rowless.skipped,
	};

	pthread_mutex_unlock(&perf->lock);
	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
		facts.feature_count += perf->stored_features[feature].size > 0;
	return facts;
}

struct stored_attr perf_stored_attr(const struct perf *perf, size_t index)
{
	const struct perf_attr *attr = &perf->attrs.at[index];
	struct slice ids = slice_from(text_slice(&perf->stored_ids), attr->ids_at);

	ids.len = attr->id_count * sizeof(uint64_t);
	return (struct stored_attr){ .bytes = attr->bytes, .ids = ids, .name = attr->name };
}

bool perf_load_feature(const struct perf *perf, unsigned feature, struct text *out, struct error *err)
{
	const struct stored_feature *stored = &perf->stored_features[feature];

	if (!stored->bytes)
		return !stored->size || file_append(&perf->source->file, stored->offset, stored->size, out, err);
	text_add(out, (struct slice){ stored->bytes, (size_t)stored->size });
	return true;
}

/* The scan of a pipe that is followed still adds binaries, and changes what is known of them. */
static void lock_binaries(struct perf *perf)
{
	pthread_mutex_lock(&perf->lock);
	pthread_mutex_lock(&perf->mappings.search.lock);
}

static void unlock_binaries(struct perf *perf)
{
	pthread_mutex_unlock(&perf->mappings.search.lock);
	pthread_mutex_unlock(&perf->lock);
}

/*
 * A path under which two files were mapped gives its id to neither. An export may hold only one of the two, so it must
 * not list that id at all.
 */
void perf_write_build_ids(struct perf *perf, const struct string_table *paths, struct text *out)
{
	const struct binary **takers = NEW_ARRAY(const struct binary *, paths->all.count);

	lock_binaries(perf);
	vec_each(binary, perf->mappings.binaries) {
		uint32_t number = string_table_find(paths, slice_of((*binary)->path));

		if (number != IDMAP_ABSENT && ((*binary)->is_id_listed || !(*binary)->build_id.len))
			takers[number] = *binary;
	}
	vec_each(entry, perf->build_ids) {
		uint32_t number = string_table_find(paths, slice_of(entry->path));

		/* The kernel's entry has another name than its mapping. */
		if (number == IDMAP_ABSENT ? entry->is_kernel
					   : !takers[number] || build_id_equal(&takers[number]->build_id, &entry->id))
			text_add(out, entry->bytes);
	}
	unlock_binaries(perf);
	text_add(out, text_slice(&perf->guest_build_ids));
	free(takers);
}

void perf_write_cut_section(struct perf *perf, const struct cut_contents *contents, struct text *out)
{
	lock_binaries(perf);
	cut_section_write(perf, contents, out);
	unlock_binaries(perf);
}

struct mapping_doubt *perf_doubts(struct perf *perf, size_t *count)
{
	pthread_mutex_lock(&perf->lock);
	struct mapping_doubt *copy = memory_copy(perf->doubts.at, perf->doubts.count, sizeof(*copy));

	*count = perf->doubts.count;
	pthread_mutex_unlock(&perf->lock);
	return copy;
}

struct slice perf_record_of_row(const struct perf *perf, const struct events *events, uint32_t row)
{
	const struct event *event = &events->rows.at[row];
	bool is_own_payload =
		event->type == perf->unknown_type || recording_type(perf->source->recording, event->type)->is_side_band;

	return record_at(perf, events->data.at + (is_own_payload ? event->offset : events->samples.at[row].record_at))
		.bytes;
}

void perf_write_gap_row(const struct perf *perf, const struct gap_row *gap_row, int64_t moment, struct text *out)
{
	cut_write_gap_row(perf,
			  &(struct perf_gap_row){ .moment = moment,
						  .cpu = gap_row->cpu,
						  .is_repeat = gap_row->is_repeat,
						  .lost = gap_row->damage ? COUNT_UNKNOWN : gap_row->lost },
			  out);
}

void perf_write_round(const struct perf *perf, struct text *out)
{
	record_write_header(perf, RECORD_FINISHED_ROUND, 0, out);
}

struct side_band perf_side_band(const struct perf *perf, struct slice bytes)
{
	enum { SHORT_PATH_AT = 40, LONG_PATH_AT = 72 };
	struct perf_record record = record_at(perf, bytes.at);
	struct side_band side_band = { .process = (int32_t)record_u32(perf, &record, 8) };

	switch (record.type) {
	case RECORD_COMM:
		side_band.kind = SIDE_BAND_NAME;
		side_band.task = (int32_t)record_u32(perf, &record, 12);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		side_band.kind = record.type == RECORD_FORK ? SIDE_BAND_FORK : SIDE_BAND_EXIT;
		side_band.parent_process = (int32_t)record_u32(perf, &record, 12);
		side_band.task = (int32_t)record_u32(perf, &record, 16);
		side_band.parent_task = (int32_t)record_u32(perf, &record, 20);
		break;
	case RECORD_MMAP:
	case RECORD_MMAP2:
		side_band.kind =
			(record.misc & MISC_MODE_MASK) == MISC_USER ? SIDE_BAND_USER_MAPPING : SIDE_BAND_KERNEL;
		side_band.path =
			slice_until_nul(slice_from(bytes, record.type == RECORD_MMAP ? SHORT_PATH_AT : LONG_PATH_AT));
		break;
	case RECORD_KSYMBOL:
		side_band.kind = SIDE_BAND_KERNEL;
		break;
	default:
		side_band.kind = SIDE_BAND_PASSING;
	}
	return side_band;
}

bool perf_type_is_switch(const struct perf *perf, uint16_t type)
{
	return type == perf->side_band_types[RECORD_SWITCH] || type == perf->side_band_types[RECORD_SWITCH_CPU_WIDE];
}

bool perf_type_is_of_task(const struct perf *perf, uint16_t type)
{
	return type == perf->side_band_types[RECORD_COMM] || type == perf->side_band_types[RECORD_FORK] ||
	       type == perf->side_band_types[RECORD_EXIT];
}

/* The marker and the cookie end the chain. */
static bool find_cookie(const struct perf *perf, struct slice chain, uint64_t *cookie)
{
	if (chain.len < 16 || load_u64(chain.at + chain.len - 16, perf->swap) != CHAIN_USER_DEFERRED)
		return false;
	*cookie = load_u64(chain.at + chain.len - 8, perf->swap);
	return true;
}

bool perf_chain_link(const struct perf *perf, struct slice bytes, struct chain_link *link)
{
	struct perf_record record = record_at(perf, bytes.at);
	struct perf_sample sample;

	if (record.type != RECORD_SAMPLE && record.type != RECORD_CALLCHAIN_DEFERRED)
		return false;
	struct perf_stamp stamp = record_stamp(perf, &record);

	if (record.type == RECORD_CALLCHAIN_DEFERRED)
		link->cookie = record_u64(perf, &record, PERF_RECORD_HEADER_SIZE);
	else if (!stamp.attr || !sample_parse(perf, &record, stamp.attr, &sample) ||
		 !find_cookie(perf, sample.chain, &link->cookie))
		return false;
	/* A task's chain is written before it returns to user space, and only after that does it get a new cookie. */
	link->owner = stamp.task >= 0 ? (uint64_t)stamp.task : link->cookie;
	return true;
}

void counter_totals_free(struct counter_totals *totals)
{
	idmap_free(&totals->keys);
	vec_free(totals->values);
}

void perf_recount(const struct perf *perf, struct counter_totals *totals, char *bytes, uint16_t type, uint64_t period)
{
	struct perf_record record = record_at(perf, bytes);
	struct perf_stamp stamp = record_stamp(perf, &record);
	struct perf_sample sample;
	struct perf_counter counter;

	if (!stamp.attr || !sample_parse(perf, &record, stamp.attr, &sample))
		return;
	for (const char *value = sample.counters.at; counters_next(perf, &stamp, &sample.counters, &counter);
	     value = sample.counters.at) {
		uint32_t number = idmap_add(&totals->keys, counter.key);

		if (number == totals->values.count)
			vec_push(totals->values, 0);
		if (counter.attr && (counter.attr->type == type || counter.attr->counted_type == type)) {
			totals->values.at[number] += period;
			period = 0;
		}
		store_unsigned(bytes + (value - bytes), totals->values.at[number], 8, perf->swap);
	}
}
