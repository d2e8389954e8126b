#include "loader/perf/reader.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "base/text/number.h"
#include "loader/io/inflow.h"
#include "loader/perf/addresses.h"
#include "loader/perf/attrs.h"
#include "loader/perf/chains.h"
#include "loader/perf/features.h"
#include "loader/perf/perf.h"
#include "loader/perf/records.h"
#include "loader/perf/scan.h"
#include "loader/perf/types.h"

enum { SECTION_ENTRY_SIZE = 16, EVENT_TYPE_SIZE = 72, FOLDER_VERSION = 1, MOST_FILES_HELD_OPEN = 16 };

/* The header has the size of the data at this offset. */
enum { DATA_SIZE_OFFSET = 48 };

static bool recognise(struct slice head)
{
	return slice_eat(&head, PERF_MAGIC) || slice_eat(&head, PERF_MAGIC_BIG_ENDIAN) ||
	       slice_eat(&head, PERF_MAGIC_FIRST);
}

/* The header's size is small, so the end of it that is not zero tells the byte order under any signature. */
static bool is_big_endian(struct slice head)
{
	return head.len >= PERF_PIPE_HEADER_SIZE && !head.at[8] && head.at[15];
}

static bool reads_as_it_comes(struct slice head)
{
	return head.len >= PERF_PIPE_HEADER_SIZE &&
	       load_u64(head.at + 8, is_big_endian(head) != HOST_IS_BIG_ENDIAN) == PERF_PIPE_HEADER_SIZE;
}

static bool can_grow(const struct source *source)
{
	return source->file.is_pipe && reads_as_it_comes(text_slice(&source->head));
}

/* Reads an offset and a size, and returns a cursor over that section. Its faults go to @err, and not to @from's. */
static struct cursor take_section(struct perf *perf, struct cursor *from, struct error *err, const char *what)
{
	const struct file *file = &perf->source->file;
	uint64_t offset = cursor_u64(from, what), size = cursor_u64(from, what);
	struct cursor section = cursor_in_file(file, offset, perf->swap, err);

	if (size && (offset > file->size || size > file->size - offset))
		error_set(err, MIN(offset, file->size), "%s would end beyond the end of the file", what);
	section.end = cursor_ok(&section) ? offset + size : offset;
	return section;
}

static bool read_attrs(struct perf *perf, struct cursor *header)
{
	uint64_t entry_size = cursor_u64(header, "the size of an attr");
	SCOPED(cursor) attrs = take_section(perf, header, header->err, "the events' attributes");
	uint64_t id_bytes = 0;

	if (entry_size < PERF_FIRST_ATTR_SIZE + SECTION_ENTRY_SIZE || entry_size > UINT16_MAX)
		return error_set(header->err, 16, "an event's attributes cannot be %" PRIu64 " bytes long", entry_size);
	while (cursor_left(&attrs) &&
	       attrs_add(perf, cursor_bytes(&attrs, entry_size - SECTION_ENTRY_SIZE, "an attr"), header->err) &&
	       cursor_ok(&attrs)) {
		SCOPED(cursor) ids = take_section(perf, &attrs, header->err, "an event's ids");

		if ((id_bytes += cursor_left(&ids)) > perf->source->file.size)
			return error_set(header->err, attrs.at, "the events' lists of ids overlap");
		attrs_add_ids(perf, &ids);
	}
	return cursor_ok(header);
}

/* Very old files name their tracepoints here. */
static void read_event_types(struct perf *perf, struct cursor *header)
{
	SCOPED(cursor) types = take_section(perf, header, &(struct error){ 0 }, "the event types");

	for (size_t i = 0; i < perf->attrs.count && cursor_left(&types) >= EVENT_TYPE_SIZE; i++) {
		uint64_t config = cursor_u64(&types, "an event's config");

		attrs_name_by_config(perf, ATTR_TRACEPOINT, config,
				     cursor_bytes(&types, EVENT_TYPE_SIZE - 8, "its name"));
	}
}

/*
 * The bitmap is an array of the recorder's longs, whose size the file does not tell. That matters only if it is
 * big-endian. Every file has the host name feature, so the place of that bit gives the size away.
 */
static bool has_feature(const struct perf *perf, const char *bitmap, unsigned feature)
{
	unsigned size =
		load_u64(bitmap, perf->swap) >> FEATURE_HOSTNAME & 1 || perf->swap == HOST_IS_BIG_ENDIAN ? 8 : 4;

	return load_unsigned(bitmap + (size_t)(feature / (8 * size)) * size, size, perf->swap) >> feature % (8 * size) &
	       1;
}

static void read_features(struct perf *perf, const char *bitmap, uint64_t table_offset)
{
	struct error cut_off = { 0 };
	SCOPED(cursor) table = cursor_in_file(&perf->source->file, table_offset, perf->swap, &cut_off);

	for (unsigned feature = 0; feature < FEATURE_COUNT && cursor_ok(&table); feature++) {
		if (!has_feature(perf, bitmap, feature))
			continue;
		SCOPED(cursor) section = take_section(perf, &table, &(struct error){ 0 }, "the table of features");

		if (cursor_ok(&table))
			feature_read(perf, feature, &section);
	}
	if (cut_off.is_set)
		source_add_damage(perf->source, &cut_off);
}

static struct perf_input *open_file_format(struct perf *perf, struct error *err)
{
	struct source *source = perf->source;
	SCOPED(cursor) header = cursor_in_file(&source->file, 8, perf->swap, err);
	uint64_t header_size = cursor_u64(&header, "the header's size");
	char bitmap[FEATURE_COUNT / 8] = { 0 };

	if (!read_attrs(perf, &header))
		return NULL;
	uint64_t start = cursor_u64(&header, "the data's offset"), size = cursor_u64(&header, "the data's size");
	uint64_t end = size && size <= UINT64_MAX - start ? start + size : UINT64_MAX;

	read_event_types(perf, &header);
	if (!cursor_ok(&header) ||
	    (header_size >= PERF_HEADER_SIZE && !file_read(&source->file, header.at, sizeof(bitmap), bitmap, err)))
		return NULL;
	property_list_add(&source->header, 0, "Data", "%s at 0x%" PRIx64,
			  size ? byte_size(size).text : "of no stated size", start);
	if (!size)
		source_add_damage(
			source,
			&(struct error){
				.is_set = true,
				.offset = DATA_SIZE_OFFSET,
				.text = "the recording was not finished, so it lacks its events' names and formats" });
	else if (end <= source->file.size)
		read_features(perf, bitmap, end);
	struct perf_input *input =
		input_add(perf, source->folder ? "data" : NULL, source->file, start, MIN(end, source->file.size));

	input->claimed_end = size ? end : 0;
	input->losses.is_cut_off = !size;
	return input;
}

static int is_data_file(const struct dirent *entry)
{
	return strncmp(entry->d_name, "data.", strlen("data.")) == 0;
}

static void add_missing_file(struct perf *perf, const struct error *cause)
{
	source_add_damage(perf->source, cause);
	perf->missing_file = *cause;
}

static void add_data_file(struct perf *perf, const char *name)
{
	SCOPED(text) path = { 0 };
	struct error fault = { 0 };
	struct file file;

	text_printf(&path, "%s/%s", perf->source->folder, name);
	if (!file_open(&file, text_terminated(&path), &fault)) {
		error_wrap(&fault, "%s", name);
		add_missing_file(perf, &fault);
		return;
	}
	if (perf->inputs.count > MOST_FILES_HELD_OPEN)
		file_release_descriptor(&file, perf_keep_string(perf, text_slice(&path)));
	input_add(perf, perf_keep_string(perf, slice_of(name)), file, 0, file.size);
}

/*
 * The recorder makes a data file for each of its buffers, numbers them from 0, and keeps those that stay empty. So a
 * gap in the numbers is a missing file.
 */
static void check_numbering(struct perf *perf, struct dirent **entries, int count)
{
	struct error fault = { 0 };
	uint64_t expected = 0, number;
	bool has_gap = false;

	for (int i = 0; i < count && !has_gap; i++) {
		struct slice suffix = slice_from(slice_of(entries[i]->d_name), strlen("data."));

		if (slice_eat_number(&suffix, 10, &number) && !suffix.len && !(has_gap = number > expected))
			expected = number + 1;
	}
	if (count && !has_gap && expected >= perf->buffer_count)
		return;
	error_set(&fault, NO_OFFSET, "data.%" PRIu64 " is missing, with its events", expected);
	add_missing_file(perf, &fault);
}

static bool add_data_files(struct perf *perf, struct error *err)
{
	struct dirent **entries = NULL;

	if (perf->folder_version != FOLDER_VERSION)
		return error_set(err, NO_OFFSET, "directory format version %" PRIu64 " is not supported, only %d",
				 perf->folder_version, FOLDER_VERSION);
	if (!perf->source->folder)
		return error_set(err, NO_OFFSET,
				 "this is only the header of a recording that is a directory; open that instead");
	int count = scandir(perf->source->folder, &entries, is_data_file, versionsort);

	if (count < 0)
		error_set(err, NO_OFFSET, "%s", strerror(errno));
	if (count > PERF_MOST_FILES)
		error_set(err, NO_OFFSET, "there are more data files than the limit of %d", PERF_MOST_FILES);
	if (!err->is_set)
		check_numbering(perf, entries, count);
	for (int i = 0; i < count; i++) {
		if (!err->is_set)
			add_data_file(perf, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return !err->is_set;
}

/* Without tracing data, only the architecture's name tells the size of a long. */
static void set_up_target(struct perf *perf)
{
	struct source *source = perf->source;
	const char *machine = perf->architecture;
	SCOPED(text) path = { 0 };

	if (!perf->has_tracing_data && machine && !strstr(machine, "64") && strcmp(machine, "s390x") != 0)
		source->target.long_size = 4;
	if (source->folder) {
		struct file file;

		text_printf(&path, "%s/kcore_dir/kallsyms", source->folder);
		if (file_open(&file, text_terminated(&path), &(struct error){ 0 }))
			perf->copied_kallsyms = perf_keep_string(perf, text_slice(&path));
		file_close(&file);
	}
	source->target.load_symbols = addresses_load_kernel_symbols;
	source->target.complete_chain = chains_complete;
	source->target.symbols_context = perf;
}

static const char *layout_name(const struct perf *perf)
{
	if (perf->is_pipe_format)
		return " pipe";
	return perf->is_folder_format ? " directory" : "";
}

static void describe_settings(struct perf *perf)
{
	struct source *source = perf->source;
	SCOPED(text) text = { 0 };

	text_printf(&text, "perf%s%s", layout_name(perf), perf->is_compressed ? " zstd" : "");
	source->description = perf_keep_string(perf, text_slice(&text));
	property_list_toned(property_list_add(&source->header, 0, "Events", "%zu", perf->attrs.count), TONE_HEADING);
	vec_each(attr, perf->attrs)
		property_list_add(&source->header, 1, "", "%s", attr->name);
	attrs_describe(perf, &source->settings);
	if (perf->features.rows.count)
		property_list_toned(property_list_add(&source->settings, 0, "", "Features"), TONE_HEADING);
	property_list_append(&source->settings, &perf->features, 0);
}

/* The prelude has been read from the pipe. The scan goes on in the pipe's copy. */
static bool start_growing(struct perf *perf, struct perf_input *input, struct error *err)
{
	static const struct growth_ops ops = { .receive = inflow_receive, .take = perf_take };
	struct source *source = perf->source;
	bool has_copy = inflow_open(source, &ops, err);

	input->file = source->file;
	perf->mappings.grows = true;
	source->target.mappings = &perf->mappings;
	return has_copy && block_splitter_read_from(&input->splitter, &source->file, err);
}

static bool open_perf(struct source *source, struct error *err)
{
	struct perf *perf = NEW(struct perf);
	struct slice head = text_slice(&source->head);

	*perf = (struct perf){ .source = source,
			       .swap = is_big_endian(head) != HOST_IS_BIG_ENDIAN,
			       .is_pipe_format = reads_as_it_comes(head),
			       .spool.file.fd = -1,
			       .time_offset = source->options.raw_times ? 0 : source->options.time_offset };
	source->reader_state = perf;
	source->target.swap = perf->swap;
	pthread_mutex_init(&perf->lock, NULL);
	mappings_init(&perf->mappings);
	property_list_add(&source->header, 0, "Format", "perf.data%s", perf->is_pipe_format ? ", as for a pipe" : "");
	source_describe_file(source);
	if (!types_add_side_band(perf, err))
		return false;
	struct perf_input *first =
		perf->is_pipe_format ? input_add(perf, NULL, source->file, PERF_PIPE_HEADER_SIZE, source->file.size)
				     : open_file_format(perf, err);

	/* Nothing in a pipe's stream says how long it should be. */
	if (perf->is_pipe_format)
		first->losses.is_cut_off = source->is_partly_unpacked;
	if (!first || !scan_prelude(first, err) || (perf->is_folder_format && !add_data_files(perf, err)))
		return false;
	set_up_target(perf);
	if (!types_add_events(perf, err))
		return false;
	perf->buffer = source_add_buffer(source, slice_of(""));
	perf->buffer->kind = "perf's ring buffers";
	perf->buffer->clock = attrs_clock_name(perf);
	perf->buffer->has_no_time = !perf->has_time;
	describe_settings(perf);
	perf->is_open = true;
	return !perf_will_grow(perf) || start_growing(perf, first, err);
}

#define RECORD_NAME(name, number) [number] = #name,

static const char *handling_suffix(bool is_side_band, bool is_skipped)
{
	if (is_side_band)
		return ", side-band";
	return is_skipped ? ", skipped" : "";
}

static void describe_records(const struct perf *perf, struct property_list *properties)
{
	static const char *const names[RECORD_TYPE_COUNT] = { PERF_RECORDS(RECORD_NAME) };
	uint64_t unknown = 0, aux_bytes = 0;

	property_list_toned(property_list_add(properties, 0, "", "Records"), TONE_HEADING);
	vec_each(input, perf->inputs) {
		unknown += (*input)->unknown_records;
		aux_bytes += (*input)->aux_bytes;
	}
	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++) {
		bool is_side_band = type < RECORD_FIRST_OF_TOOL && perf->side_band_types[type];
		bool is_skipped = (type < RECORD_FIRST_OF_TOOL && !is_side_band && type != RECORD_SAMPLE &&
				   type != RECORD_LOST && type != RECORD_LOST_SAMPLES) ||
				  type == RECORD_STAT;
		uint64_t count = 0;

		vec_each(input, perf->inputs)
			count += (*input)->record_counts[type];
		if (!names[type])
			unknown += count;
		else if (count && type == RECORD_AUXTRACE)
			property_list_add(properties, 1, names[type], "%s, with %s of hardware trace, skipped",
					  grouped(count).text, byte_size(aux_bytes).text);
		else if (count)
			property_list_add(properties, 1, names[type], "%s%s", grouped(count).text,
					  handling_suffix(is_side_band, is_skipped));
	}
	if (unknown)
		property_list_add(properties, 1, "unknown", "%s, skipped", grouped(unknown).text);
}

static void describe_scan(struct source *source, struct property_list *properties)
{
	struct perf *perf = source->reader_state;

	target_symbols(&source->target);
	property_list_add(properties, 1, "Symbols", "%s",
			  perf->symbols_path ? perf->symbols_path : "none for the kernel; try --kallsyms");
	/* The counts belong to another thread while the pipe is read. */
	if (source->recording->is_staging)
		return;
	property_list_toned(property_list_add(properties, 0, "", "Data files"), TONE_HEADING);
	vec_each(entry, perf->inputs) {
		const struct perf_input *input = *entry;
		uint64_t samples = input->record_counts[RECORD_SAMPLE];

		property_list_add(properties, 1, input->splitter.name ? input->splitter.name : source->name,
				  "%s sample%s, %s%s%s%s", grouped(samples).text, plural(samples),
				  byte_size(input->file.is_pipe ? input->offset : input->file.size).text,
				  input->unpacked_bytes ? ", " : "",
				  input->unpacked_bytes ? byte_size(input->unpacked_bytes).text : "",
				  input->unpacked_bytes ? " unpacked" : "");
	}
	describe_records(perf, properties);
}

static bool load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	(void)err;
	text_add(out, ((struct perf *)source->reader_state)->texts.at[number]);
	return true;
}

static void close_perf(struct source *source)
{
	struct perf *perf = source->reader_state;

	vec_each(input, perf->inputs)
		input_free(*input);
	vec_free(perf->inputs);
	vec_free(perf->waiting);
	vec_free(perf->attrs);
	vec_free(perf->attr_of_id);
	vec_free(perf->cpu_of_id);
	vec_free(perf->formats);
	vec_free(perf->texts);
	vec_free(perf->build_ids);
	vec_free(perf->modules);
	vec_free(perf->doubts);
	text_free(&perf->stored_ids);
	text_free(&perf->guest_build_ids);
	cut_section_free(&perf->cut);
	rowless_store_free(&perf->rowless);
	idmap_free(&perf->ids);
	idmap_free(&perf->format_ids);
	property_list_free(&perf->features);
	mappings_free(&perf->mappings);
	idmap_free(&perf->deferred.cookies);
	vec_free(perf->deferred.chain_numbers);
	string_table_free(&perf->deferred.chains);
	spool_close(&perf->spool);
	arena_free(&perf->arena);
	free(perf);
}

static bool get_format(const struct source *source, size_t index, struct stored_format *out)
{
	const struct perf *perf = source->reader_state;

	if (index >= perf->formats.count)
		return false;
	*out = (struct stored_format){ .system = perf->formats.at[index].system, .text = perf->formats.at[index].text };
	return true;
}

static bool describe_samples(const struct source *source, const struct event_type *type, struct sample_description *out)
{
	const struct perf *perf = source->reader_state;

	vec_each(attr, perf->attrs) {
		if (attr->type != type->number && attr->counted_type != type->number)
			continue;
		*out = (struct sample_description){
			.recorded_parts = attr->sample_type,
			.shown_parts = attr_shown_parts(attr),
			.is_bpf_output = attr->kind == ATTR_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT,
			.reader_data = attr,
		};
		return true;
	}
	return false;
}

static uint64_t get_sample_extra(const struct source *source, const struct sample_description *description,
				 const char *at, enum sample_extra which)
{
	const struct perf *perf = source->reader_state;
	struct perf_record record = record_at(perf, at);
	struct perf_extras extras = sample_extras(perf, &record, description->reader_data);

	switch (which) {
	case EXTRA_ID:
		return extras.id;
	case EXTRA_STREAM_ID:
		return extras.stream_id;
	case EXTRA_WEIGHT:
		return extras.values[VALUE_WEIGHT];
	case EXTRA_DATA_SOURCE:
		return extras.values[VALUE_DATA_SOURCE];
	case EXTRA_TRANSACTION:
		return extras.values[VALUE_TRANSACTION];
	}
	return 0;
}

static struct slice get_sample_raw(const struct source *source, const struct sample_description *description,
				   const char *at)
{
	const struct perf *perf = source->reader_state;
	struct perf_record record = record_at(perf, at);
	struct perf_sample parsed;

	sample_parse(perf, &record, description->reader_data, &parsed);
	return parsed.raw;
}

static const struct sample_ops sample_ops = {
	.describe = describe_samples,
	.extra = get_sample_extra,
	.raw = get_sample_raw,
};

const struct reader_ops perf_reader = {
	.name = "perf.data",
	.recognise = recognise,
	.reads_as_it_comes = reads_as_it_comes,
	.can_grow = can_grow,
	.file_in_folder = "data",
	.open = open_perf,
	.scan = perf_scan,
	.decode = perf_decode,
	.describe_scan = describe_scan,
	.load_text = load_text,
	.close = close_perf,
	.get_format = get_format,
	.samples = &sample_ops,
};
