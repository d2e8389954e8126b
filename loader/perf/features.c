#include "loader/perf/features.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text/number.h"
#include "loader/kernel/tracefs_format.h"
#include "loader/kernel/tracing_data.h"
#include "loader/perf/attrs.h"

/* This is the feature being read, and the property list that describes it. */
struct feature {
	struct perf *perf;
	struct cursor *cursor;
	struct property_list *properties;
	const char *label;
};

#define each_counted(feature, left, what) \
	for (uint32_t left = cursor_u32((feature)->cursor, what); (left) && cursor_ok((feature)->cursor); (left)--)

static const char *take_string(struct feature *feature)
{
	return perf_keep_string(
		feature->perf,
		cursor_bytes(feature->cursor, cursor_u32(feature->cursor, "a string's length"), "a string"));
}

static void add_heading(struct feature *feature)
{
	property_list_toned(property_list_add(feature->properties, 0, feature->label, "%s", ""), TONE_HEADING);
}

static const char *describe_string(struct feature *feature)
{
	const char *value = take_string(feature);

	property_list_add(feature->properties, 0, feature->label, "%s", value);
	return value;
}

static void read_string(struct feature *feature)
{
	describe_string(feature);
}

static void read_host_name(struct feature *feature)
{
	feature->perf->host_name = feature->perf->source->provenance.host = describe_string(feature);
}

static void read_release(struct feature *feature)
{
	feature->perf->source->provenance.release = describe_string(feature);
}

static void read_version(struct feature *feature)
{
	feature->perf->source->provenance.recorder_version = describe_string(feature);
}

static void read_architecture(struct feature *feature)
{
	feature->perf->architecture = feature->perf->source->provenance.machine = describe_string(feature);
}

static void describe_strings(struct feature *feature, unsigned depth, const char *label)
{
	SCOPED(text) text = { 0 };

	each_counted(feature, left, "the count of strings")
		text_printf(&text, "%s%s", text.len ? " " : "", take_string(feature));
	property_list_add(feature->properties, depth, label, "%s", text_terminated(&text));
}

static void read_command_line(struct feature *feature)
{
	describe_strings(feature, 0, feature->label);
}

static void read_cpu_count(struct feature *feature)
{
	uint32_t available = cursor_u32(feature->cursor, "the CPUs available"),
		 online = cursor_u32(feature->cursor, "the CPUs online");

	feature->perf->source->cpu_count = MIN(available, MAX_CPUS);
	property_list_add(feature->properties, 0, feature->label, "%" PRIu32 " online, %" PRIu32 " available", online,
			  available);
}

static void read_memory(struct feature *feature)
{
	property_list_add(feature->properties, 0, feature->label, "%s KiB",
			  grouped(cursor_u64(feature->cursor, "the size")).text);
}

static void read_event_names(struct feature *feature)
{
	struct perf *perf = feature->perf;
	struct cursor *cursor = feature->cursor;
	uint32_t count = cursor_u32(cursor, "the count of events"),
		 attr_size = cursor_u32(cursor, "the size of an attr");

	for (uint32_t i = 0; i < count && cursor_skip(cursor, attr_size, "an attr"); i++) {
		uint32_t id_count = cursor_u32(cursor, "the count of ids");
		const char *name = take_string(feature);
		uint32_t known = id_count ? idmap_find(&perf->ids, cursor_u64(cursor, "an id")) : IDMAP_ABSENT;
		uint32_t number = known == IDMAP_ABSENT ? i : perf->attr_of_id.at[known];

		if (cursor_skip(cursor, (uint64_t)(id_count - !!id_count) * 8, "the ids") && number < perf->attrs.count)
			perf->attrs.at[number].name = name;
	}
}

static void read_cpu_topology(struct feature *feature)
{
	struct cursor *cursor = feature->cursor;
	uint32_t cpus = feature->perf->source->cpu_count;

	add_heading(feature);
	describe_strings(feature, 1, "Sockets");
	describe_strings(feature, 1, "Cores");
	/* Later versions of perf have appended more parts. A pipe pads the section, so a few bytes mean nothing. */
	if (cursor_left(cursor) < MAX(cpus, 1) * UINT64_C(8))
		return;
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		int32_t core = (int32_t)cursor_u32(cursor, "a core");

		property_list_add(feature->properties, 1, "", "CPU %" PRIu32 ": core %" PRId32 ", socket %" PRId32, cpu,
				  core, (int32_t)cursor_u32(cursor, "a socket"));
	}
	if (cursor_left(cursor) > 8)
		describe_strings(feature, 1, "Dies");
}

static void read_numa_topology(struct feature *feature)
{
	add_heading(feature);
	each_counted(feature, left, "the count of nodes")
	{
		uint32_t node = cursor_u32(feature->cursor, "a node");
		uint64_t total = cursor_u64(feature->cursor, "its memory"),
			 unused = cursor_u64(feature->cursor, "its free memory");

		property_list_add(feature->properties, 1, "", "node %" PRIu32 ": CPUs %s; %s KiB, %s free", node,
				  take_string(feature), grouped(total).text, grouped(unused).text);
	}
}

static void read_pmus(struct feature *feature)
{
	add_heading(feature);
	each_counted(feature, left, "the count of PMUs")
	{
		uint32_t kind = cursor_u32(feature->cursor, "a PMU's type");

		property_list_add(feature->properties, 1, take_string(feature), "type %" PRIu32, kind);
	}
}

static void read_groups(struct feature *feature)
{
	add_heading(feature);
	each_counted(feature, left, "the count of groups")
	{
		const char *name = take_string(feature);
		uint32_t leader = cursor_u32(feature->cursor, "its leader"),
			 members = cursor_u32(feature->cursor, "its size");
		SCOPED(text) names = { 0 };

		for (size_t i = leader; i < feature->perf->attrs.count && i - leader < members; i++)
			text_printf(&names, "%s%s", names.len ? ", " : "", feature->perf->attrs.at[i].name ?: "?");
		property_list_add(feature->properties, 1, name, "%s", text_terminated(&names));
	}
}

static void read_caches(struct feature *feature)
{
	add_heading(feature);
	if (cursor_u32(feature->cursor, "the version") != 1)
		return;
	each_counted(feature, left, "the count of caches")
	{
		uint32_t level = cursor_u32(feature->cursor, "a cache's level");

		cursor_skip(feature->cursor, 12, "its shape");
		const char *kind = take_string(feature), *size = take_string(feature);

		property_list_add(feature->properties, 1, "", "L%" PRIu32 " %s, %s, CPUs %s", level, kind, size,
				  take_string(feature));
	}
}

static void describe_time(struct feature *feature, const char *label, uint64_t time, const char *unit)
{
	property_list_add(feature->properties, 0, label, "%" PRIu64 ".%09" PRIu64 "%s", time / SECOND, time % SECOND,
			  unit);
}

static void read_sample_times(struct feature *feature)
{
	uint64_t first = cursor_u64(feature->cursor, "the first time"),
		 last = cursor_u64(feature->cursor, "the last time");

	/* The times are 0 if perf did not read its own samples. */
	if (!last)
		return;
	describe_time(feature, "First sample", first, "");
	describe_time(feature, "Last sample", last, "");
	describe_time(feature, "Duration", last - first, " s");
}

static void read_memory_topology(struct feature *feature)
{
	cursor_u64(feature->cursor, "the version");
	uint64_t block_size = cursor_u64(feature->cursor, "the block size"),
		 nodes = cursor_u64(feature->cursor, "the count of nodes");

	property_list_add(feature->properties, 0, feature->label, "%" PRIu64 ", in blocks of %s", nodes,
			  byte_size(block_size).text);
}

static void read_resolution(struct feature *feature)
{
	property_list_add(feature->properties, 0, feature->label, "%" PRIu64 " ns",
			  cursor_u64(feature->cursor, "the resolution"));
}

static void read_folder_version(struct feature *feature)
{
	feature->perf->is_folder_format = true;
	feature->perf->folder_version = cursor_u64(feature->cursor, "the version");
	property_list_add(feature->properties, 0, feature->label, "%" PRIu64, feature->perf->folder_version);
}

static void read_count(struct feature *feature)
{
	property_list_add(feature->properties, 0, feature->label, "%" PRIu32, cursor_u32(feature->cursor, "the count"));
}

static void read_compression(struct feature *feature)
{
	cursor_skip(feature->cursor, 4, "the version");
	uint32_t kind = cursor_u32(feature->cursor, "the kind"), level = cursor_u32(feature->cursor, "the level");

	feature->perf->is_compressed = true;
	property_list_add(feature->properties, 0, feature->label, "%s, level %" PRIu32 ", ratio %" PRIu32,
			  kind == 1 ? "zstd" : "of an unknown kind", level, cursor_u32(feature->cursor, "the ratio"));
}

static void describe_pairs(struct feature *feature, struct text *out)
{
	each_counted(feature, left, "the count of capabilities")
	{
		const char *name = take_string(feature);

		text_printf(out, "%s%s=%s", out->len ? " " : "", name, take_string(feature));
	}
}

static void read_cpu_capabilities(struct feature *feature)
{
	SCOPED(text) text = { 0 };

	describe_pairs(feature, &text);
	property_list_add(feature->properties, 0, feature->label, "%s", text_terminated(&text));
}

static void read_pmu_capabilities(struct feature *feature)
{
	add_heading(feature);
	each_counted(feature, left, "the count of PMUs")
	{
		SCOPED(text) text = { 0 };

		describe_pairs(feature, &text);
		property_list_add(feature->properties, 1, take_string(feature), "%s", text_terminated(&text));
	}
}

static void read_reference_time(struct feature *feature)
{
	cursor_skip(feature->cursor, 8, "the version and the clock");
	uint64_t wall = cursor_u64(feature->cursor, "the time of day"),
		 own = cursor_u64(feature->cursor, "the clock's time");
	char date[64] = "";
	struct tm parts;

	feature->perf->source->provenance.knows_time_of_day = cursor_ok(feature->cursor);
	feature->perf->source->provenance.time_of_day_offset = (int64_t)(wall - own);
	if (gmtime_r(&(time_t){ (time_t)(wall / SECOND) }, &parts))
		strftime(date, sizeof(date), "%F %T", &parts);
	property_list_add(feature->properties, 0, feature->label, "%" PRIu64 ".%09" PRIu64 " was %s.%09" PRIu64 " UTC",
			  own / SECOND, own % SECOND, date, wall % SECOND);
}

static void read_core_kinds(struct feature *feature)
{
	add_heading(feature);
	each_counted(feature, left, "the count of kinds")
	{
		const char *name = take_string(feature);

		property_list_add(feature->properties, 1, name, "CPUs %s", take_string(feature));
	}
}

void feature_read_build_id(struct perf *perf, struct cursor *cursor)
{
	enum { BEFORE_PATH = 36, ID_ROOM = 24 };
	uint64_t start = cursor->at;

	cursor_skip(cursor, 4, "a build id's type");
	unsigned misc = cursor_u16(cursor, "its flags"), size = cursor_u16(cursor, "its size"),
		 mode = misc & MISC_MODE_MASK;
	uint64_t offset = cursor_offset(cursor);

	cursor_skip(cursor, 4, "its process");
	struct slice bytes = cursor_bytes(cursor, ID_ROOM, "a build id");

	if (size < BEFORE_PATH || !bytes.len) {
		error_set(cursor->err, offset, "a build id's entry is too short");
		return;
	}
	bytes.len = misc & MISC_BUILD_ID_HAS_SIZE ? (uint8_t)bytes.at[LONGEST_BUILD_ID] : LONGEST_BUILD_ID;
	struct perf_build_id entry = { .id = build_id_from(bytes), .is_kernel = mode == MISC_KERNEL };

	entry.path = perf_keep_string(perf, cursor_bytes(cursor, size - BEFORE_PATH, "its path"));
	cursor->at = start;
	entry.bytes = perf_keep(perf, cursor_bytes(cursor, size, "a build id's entry"));
	if (mode == MISC_KERNEL || mode == MISC_USER)
		vec_push(perf->build_ids, entry);
	else
		text_add(&perf->guest_build_ids, entry.bytes);
}

static void read_build_ids(struct feature *feature)
{
	SCOPED(text) id = { 0 };

	while (cursor_left(feature->cursor) && cursor_ok(feature->cursor))
		feature_read_build_id(feature->perf, feature->cursor);
	vec_each(entry, feature->perf->build_ids) {
		id.len = 0;
		text_hex_bytes(&id, (struct slice){ (const char *)entry->id.bytes, entry->id.len }, '\0');
		property_list_add(&feature->perf->features, 2, "", "%s %s", text_terminated(&id), entry->path);
	}
}

static void keep_format(void *context, const char *system, struct slice text, uint64_t offset, struct error *err)
{
	struct perf *perf = context;
	struct slice line = tracefs_format_line(text, "ID:"), name = tracefs_format_line(text, "name:");
	uint64_t id;

	(void)offset;
	(void)err;
	if (!slice_eat_number(&line, 10, &id) || idmap_add(&perf->format_ids, id) < perf->formats.count)
		return;
	vec_push(perf->formats, (struct perf_format){ system, text });
	perf_link_text(perf, property_list_add(&perf->features, 2, "", "%s:%.*s", system, SLICE_ARGS(name)), text);
}

static void read_tracing_data(struct feature *feature)
{
	struct source *source = feature->perf->source;
	struct cursor *cursor = feature->cursor;
	struct tracing_data data = {
		.source = source, .cursor = cursor, .take_format = keep_format, .context = feature->perf
	};
	struct page_layout pages;

	if (!slice_is(cursor_bytes(cursor, strlen(TRACING_MAGIC), "the signature"), TRACING_MAGIC))
		error_set(cursor->err, cursor_offset(cursor), "the signature is missing");
	cursor_string(cursor, "the version");
	cursor_skip(cursor, 6, "the byte order and sizes");
	feature->perf->has_tracing_data = tracing_read_page_layout(&data, &pages);
	tracing_read_ftrace_formats(&data);
	tracing_read_systems(&data);
	cursor_skip(cursor, cursor_u32(cursor, "kallsyms"), "kallsyms");
	tracing_read_printk_strings(&data);
}

/* The section is pairs of strings. The value of event_type_info has a line of "name,type,config" for each event. */
static void read_simpleperf_facts(struct feature *feature)
{
	add_heading(feature);
	while (cursor_left(feature->cursor) && cursor_ok(feature->cursor)) {
		const char *key = perf_keep_string(feature->perf, cursor_string(feature->cursor, "a fact's name"));
		struct slice value = cursor_string(feature->cursor, "a fact");
		uint64_t kind, config;

		property_list_add(feature->properties, 1, key, "%.*s", SLICE_ARGS(value));
		while (strcmp(key, "event_type_info") == 0 && value.len) {
			struct slice line = slice_cut(&value, '\n'), name = slice_cut(&line, ',');

			if (slice_eat_number(&line, 10, &kind) && slice_eat(&line, ",") &&
			    slice_eat_number(&line, 10, &config))
				attrs_name_by_config(feature->perf, (uint32_t)kind, config, name);
		}
	}
}

static void read_cut(struct feature *feature)
{
	cut_section_read(feature->perf, feature->cursor);
}

static const struct {
	void (*read)(struct feature *feature);
	const char *label;
} readers[FEATURE_COUNT] = {
	[FEATURE_TRACING_DATA] = { .read = read_tracing_data },
	[FEATURE_BUILD_ID] = { .read = read_build_ids },
	[FEATURE_HOSTNAME] = { .read = read_host_name, .label = "Host" },
	[FEATURE_OSRELEASE] = { .read = read_release, .label = "Kernel" },
	[FEATURE_VERSION] = { .read = read_version, .label = "perf version" },
	[FEATURE_ARCH] = { .read = read_architecture, .label = "Architecture" },
	[FEATURE_NRCPUS] = { .read = read_cpu_count, .label = "CPUs" },
	[FEATURE_CPUDESC] = { .read = read_string, .label = "CPU" },
	[FEATURE_CPUID] = { .read = read_string, .label = "CPU id" },
	[FEATURE_TOTAL_MEM] = { .read = read_memory, .label = "Memory" },
	[FEATURE_CMDLINE] = { .read = read_command_line, .label = "Command" },
	[FEATURE_EVENT_DESC] = { .read = read_event_names },
	[FEATURE_CPU_TOPOLOGY] = { .read = read_cpu_topology, .label = "CPU topology" },
	[FEATURE_NUMA_TOPOLOGY] = { .read = read_numa_topology, .label = "NUMA topology" },
	[FEATURE_PMU_MAPPINGS] = { .read = read_pmus, .label = "PMUs" },
	[FEATURE_GROUP_DESC] = { .read = read_groups, .label = "Groups" },
	[FEATURE_CACHE] = { .read = read_caches, .label = "Caches" },
	[FEATURE_SAMPLE_TIME] = { .read = read_sample_times },
	[FEATURE_MEM_TOPOLOGY] = { .read = read_memory_topology, .label = "Memory nodes" },
	[FEATURE_CLOCKID] = { .read = read_resolution, .label = "Clock resolution" },
	[FEATURE_DIR_FORMAT] = { .read = read_folder_version, .label = "Directory version" },
	[FEATURE_BPF_PROG_INFO] = { .read = read_count, .label = "BPF programs" },
	[FEATURE_BPF_BTF] = { .read = read_count, .label = "BPF type sets" },
	[FEATURE_COMPRESSED] = { .read = read_compression, .label = "Compression" },
	[FEATURE_CPU_PMU_CAPS] = { .read = read_cpu_capabilities, .label = "CPU capabilities" },
	[FEATURE_CLOCK_DATA] = { .read = read_reference_time, .label = "Reference time" },
	[FEATURE_HYBRID_TOPOLOGY] = { .read = read_core_kinds, .label = "Kinds of core" },
	[FEATURE_PMU_CAPS] = { .read = read_pmu_capabilities, .label = "PMU capabilities" },
	[FEATURE_SIMPLEPERF_FACTS] = { .read = read_simpleperf_facts, .label = "simpleperf" },
	[FEATURE_TRNAV_CUT] = { .read = read_cut },
};

/* A pipe's bytes are copied, as they cannot be read again. */
static struct stored_feature locate_feature(struct perf *perf, const struct cursor *cursor)
{
	struct stored_feature stored = { .offset = cursor->at, .size = cursor_left(cursor) };

	if (cursor->data)
		stored.bytes = perf_keep(perf, (struct slice){ cursor->data + cursor->at, (size_t)stored.size }).at;
	return stored;
}

#define FEATURE_NAME(name) #name,

void feature_read(struct perf *perf, unsigned feature, struct cursor *cursor)
{
	static const char *const names[] = { PERF_FEATURES(FEATURE_NAME) };
	struct property_list *header = &perf->source->header;
	uint64_t size = cursor_left(cursor);
	struct stored_feature stored = locate_feature(perf, cursor);
	size_t rows_before = header->rows.count;
	SCOPED(text) name = { 0 };

	if (feature < FEATURE_KNOWN_COUNT)
		text_string(&name, names[feature]);
	else if (feature == FEATURE_TRNAV_CUT)
		text_string(&name, "TRNAV_CUT");
	else
		text_printf(&name, "feature %u", feature);
	property_list_add(&perf->features, 1, text_terminated(&name), "%s", byte_size(size).text);
	if (size > PERF_LARGEST_SECTION)
		error_set(cursor->err, cursor_offset(cursor), "it is over the limit of %d MiB",
			  PERF_LARGEST_SECTION >> 20);
	/* A recorder leaves a section empty where it could not find the fact. */
	if (size && cursor_ok(cursor) && feature < FEATURE_COUNT && readers[feature].read)
		readers[feature].read(&(struct feature){
			.perf = perf, .cursor = cursor, .properties = header, .label = readers[feature].label });
	/* The formats before a fault are used, so an export needs them too. */
	if (feature < FEATURE_COUNT &&
	    (cursor_ok(cursor) || (feature == FEATURE_TRACING_DATA && size <= PERF_LARGEST_SECTION)))
		perf->stored_features[feature] = stored;
	if (cursor_ok(cursor))
		return;
	header->rows.count = rows_before;
	error_wrap(cursor->err, "%s", name.at);
	source_add_damage(perf->source, cursor->err);
}
