#include "loader/perf/attrs.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "loader/perf/records.h"

static uint64_t attr_word(const struct perf *perf, struct slice bytes, size_t offset, unsigned size)
{
	return offset + size <= bytes.len ? load_unsigned(bytes.at + offset, size, perf->swap) : 0;
}

/* Returns the size that an attr declares. The first version left it 0. */
static uint32_t attr_size_in(const struct perf *perf, struct slice bytes)
{
	uint32_t size = (uint32_t)attr_word(perf, bytes, 4, 4);

	return size ? size : PERF_FIRST_ATTR_SIZE;
}

/* The flags are C bit-fields, which a big-endian compiler lays out from the top of each byte. */
static uint64_t attr_flags(const struct perf *perf, struct slice bytes)
{
	bool is_big_endian = perf->swap != HOST_IS_BIG_ENDIAN;
	uint64_t flags = 0;

	for (unsigned bit = 0; bit < 64; bit++) {
		uint64_t byte = attr_word(perf, bytes, 40 + bit / 8, 1);
		unsigned shift = is_big_endian ? 7 - bit % 8 : bit % 8;

		flags |= (byte >> shift & 1) << bit;
	}
	return flags;
}

bool attrs_add(struct perf *perf, struct slice bytes, struct error *err)
{
	if (perf->attrs.count == PERF_MOST_ATTRS)
		return error_set(err, NO_OFFSET, "there are more events than the limit of %d", PERF_MOST_ATTRS);
	bytes.len = MIN(bytes.len, attr_size_in(perf, bytes));
	struct perf_attr attr = {
		.bytes = perf_keep(perf, bytes),
		.ids_at = perf->stored_ids.len,
		.kind = (uint32_t)attr_word(perf, bytes, 0, 4),
		.size = attr_size_in(perf, bytes),
		.config = attr_word(perf, bytes, 8, 8),
		.period = attr_word(perf, bytes, 16, 8),
		.sample_type = attr_word(perf, bytes, 24, 8),
		.read_format = attr_word(perf, bytes, 32, 8),
		.flags = attr_flags(perf, bytes),
		.config1 = attr_word(perf, bytes, 56, 8),
		.config2 = attr_word(perf, bytes, 64, 8),
		.branch_sample_type = attr_word(perf, bytes, 72, 8),
		.user_registers = attr_word(perf, bytes, 80, 8),
		.user_stack_size = (uint32_t)attr_word(perf, bytes, 88, 4),
		.clock = (int32_t)attr_word(perf, bytes, 92, 4),
		.interrupt_registers = attr_word(perf, bytes, 96, 8),
		.most_frames = (uint16_t)attr_word(perf, bytes, 108, 2),
	};

	attr_locate_place(&attr);
	perf->has_time |= !!(attr.sample_type & SAMPLE_TIME);
	perf->has_cpus |= !!(attr.sample_type & SAMPLE_CPU);
	perf->has_trailers |= attr_has(&attr, FLAG_SAMPLE_ID_ALL);
	perf->reads_counters |= (attr.sample_type & SAMPLE_READ) && (attr.read_format & READ_ID);
	perf->is_backward |= attr_has(&attr, FLAG_WRITE_BACKWARD);
	vec_push(perf->attrs, attr);
	return true;
}

void attrs_add_ids(struct perf *perf, struct cursor *cursor)
{
	for (; cursor_left(cursor) >= 8 && cursor_ok(cursor); vec_last(perf->attrs)->id_count++) {
		uint64_t id = cursor_u64(cursor, "an event's id");

		text_binary(&perf->stored_ids, id, sizeof(id), perf->swap);
		if (idmap_add(&perf->ids, id) < perf->attr_of_id.count)
			continue;
		vec_push(perf->attr_of_id, (uint32_t)perf->attrs.count - 1);
		vec_push(perf->cpu_of_id, CPU_UNKNOWN);
	}
}

void attrs_read_id_index(struct perf *perf, struct cursor *cursor)
{
	for (uint64_t left = cursor_u64(cursor, "the count of ids"); left; left--) {
		uint32_t number = idmap_find(&perf->ids, cursor_u64(cursor, "an id"));
		uint64_t buffer = cursor_u64(cursor, "its buffer"), cpu = cursor_u64(cursor, "its CPU");

		if (!cursor_skip(cursor, sizeof(uint64_t), "its thread"))
			return;
		if (number == IDMAP_ABSENT || buffer >= INT32_MAX)
			continue;
		perf->buffer_count = MAX(perf->buffer_count, buffer + 1);
		perf->cpu_of_id.at[number] = cpu < MAX_CPUS ? (uint16_t)cpu : CPU_UNKNOWN;
	}
}

void attrs_name_by_config(struct perf *perf, uint32_t kind, uint64_t config, struct slice name)
{
	vec_each(attr, perf->attrs)
		if (attr->kind == kind && attr->config == config && !attr->name)
			attr->name = perf_keep_string(perf, name);
}

/* Returns word number @index of the space-separated @words, or an empty slice past the last. */
static struct slice word_at(const char *words, uint64_t index)
{
	struct slice rest = slice_of(words);

	while (index-- && rest.len)
		slice_cut(&rest, ' ');
	return slice_cut(&rest, ' ');
}

void attr_usual_name(const struct perf_attr *attr, struct text *out)
{
	static const char *const names[] = {
		[ATTR_HARDWARE] = "cycles instructions cache-references cache-misses branches branch-misses bus-cycles "
				  "stalled-cycles-frontend stalled-cycles-backend ref-cycles",
		[ATTR_SOFTWARE] = "cpu-clock task-clock page-faults context-switches cpu-migrations minor-faults "
				  "major-faults alignment-faults emulation-faults dummy bpf-output cgroup-switches",
	};
	/* On a machine with two kinds of core, the high half says which. */
	uint32_t config = (uint32_t)attr->config;
	struct slice name = attr->kind < COUNT_OF(names) ? word_at(names[attr->kind], config) : slice_of("");
	struct slice cache = word_at("L1-dcache L1-icache LLC dTLB iTLB branch node", config & 0xff);
	struct slice access =
		word_at(config >> 16 ? "load-misses store-misses prefetch-misses" : "loads stores prefetches",
			config >> 8 & 0xff);

	if (name.len)
		text_add(out, name);
	else if (attr->kind == ATTR_CACHE && cache.len && access.len)
		text_printf(out, "%.*s-%.*s", SLICE_ARGS(cache), SLICE_ARGS(access));
	else if (attr->kind == ATTR_TRACEPOINT)
		text_printf(out, "tracepoint-%" PRIu64, attr->config);
	else if (attr->kind == ATTR_BREAKPOINT)
		text_printf(out, "breakpoint-%" PRIx64, attr->config1);
	else if (attr->kind == ATTR_RAW)
		text_printf(out, "r%" PRIx64, attr->config);
	else
		text_printf(out, "pmu%" PRIu32 "-%" PRIx64, attr->kind, attr->config);
}

const char *attrs_clock_name(const struct perf *perf)
{
	static const char *const names[] = {
		[0] = "realtime", [1] = "mono", [4] = "mono_raw", [7] = "boot", [11] = "tai"
	};
	const struct perf_attr *first = perf->attrs.at;

	if (!perf->has_time)
		return "none";
	if (!attr_has(first, FLAG_USE_CLOCKID))
		return "perf";
	return (uint32_t)first->clock < COUNT_OF(names) && names[first->clock] ? names[first->clock] : "unknown";
}

static void describe_bits(struct property_list *properties, const char *label, uint64_t bits, const char *names)
{
	SCOPED(text) text = { 0 };

	for (; bits; bits &= bits - 1) {
		struct slice name = word_at(names, (uint64_t)__builtin_ctzll(bits));

		text_string(&text, text.len ? " " : "");
		if (name.len)
			text_add(&text, name);
		else
			text_printf(&text, "bit%d", __builtin_ctzll(bits));
	}
	if (text.len)
		property_list_add(properties, 1, label, "%s", text_terminated(&text));
}

static void describe_number(struct property_list *properties, const char *label, uint64_t value, bool is_mask)
{
	if (value)
		property_list_add(properties, 1, label, is_mask ? "%#" PRIx64 : "%" PRIu64, value);
}

#define SAMPLE_PART_NAME(name) #name " "

void attrs_describe(struct perf *perf, struct property_list *properties)
{
	static const char flag_names[] =
		"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq "
		"inherit_stat enable_on_exec task watermark - - mmap_data sample_id_all exclude_host exclude_guest "
		"exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec use_clockid context_switch "
		"write_backward namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread "
		"remove_on_exec sigtrap";

	vec_each(attr, perf->attrs) {
		struct slice kind = word_at("hardware software tracepoint cache raw breakpoint", attr->kind);

		property_list_toned(property_list_add(properties, 0, "", "%s", attr->name), TONE_HEADING);
		property_list_add(properties, 1, "type", "%" PRIu32 " %.*s", attr->kind, SLICE_ARGS(kind));
		property_list_add(properties, 1, "config", "%#" PRIx64, attr->config);
		describe_number(properties, "config1", attr->config1, true);
		describe_number(properties, "config2", attr->config2, true);
		describe_number(properties, attr_has(attr, FLAG_FREQUENCY) ? "sample_freq" : "sample_period",
				attr->period, false);
		describe_bits(properties, "sample_type", attr->sample_type, PERF_SAMPLE_PARTS(SAMPLE_PART_NAME));
		describe_bits(properties, "read_format", attr->read_format,
			      "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST");
		describe_bits(properties, "flags", attr->flags & ~(UINT64_C(3) << FLAG_PRECISE), flag_names);
		describe_number(properties, "precise_ip", attr->flags >> FLAG_PRECISE & 3, false);
		describe_number(properties, "branch_sample_type", attr->branch_sample_type, true);
		describe_number(properties, "sample_regs_user", attr->user_registers, true);
		describe_number(properties, "sample_regs_intr", attr->interrupt_registers, true);
		describe_number(properties, "sample_stack_user", attr->user_stack_size, false);
		describe_number(properties, "sample_max_stack", attr->most_frames, false);
		describe_number(properties, "clockid", (uint32_t)attr->clock, false);
		property_list_add(properties, 1, "size", "%" PRIu32 " bytes, %s id%s", attr->size,
				  grouped(attr->id_count).text, plural(attr->id_count));
	}
}
