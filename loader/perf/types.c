#include "loader/perf/types.h"

#include <inttypes.h>

#include "loader/kernel/tracefs_format.h"
#include "loader/perf/attrs.h"
#include "loader/perf/chains.h"
#include "loader/perf/records.h"

#define FIELD(declaration, offset, size) "field:" declaration "; offset:" #offset "; size:" #size ";\n"
#define MISC FIELD("u16 common_misc", 4, 2)
#define TASK_FIELDS              \
	FIELD("int pid", 8, 4)   \
	FIELD("int ppid", 12, 4) \
	FIELD("int tid", 16, 4)  \
	FIELD("int ptid", 20, 4) \
	"print fmt: \"pid=%d tid=%d ppid=%d ptid=%d\", REC->pid, REC->tid, REC->ppid, REC->ptid"
#define MAPPING_FIELDS(name_offset)                                                                           \
	MISC FIELD("int pid", 8, 4) FIELD("int tid", 12, 4) FIELD("u64 start", 16, 8) FIELD("u64 len", 24, 8) \
		FIELD("u64 pgoff", 32, 8)                                                                     \
			FIELD("char filename[]", name_offset,                                                 \
			      0) "print fmt: \"filename=%s pid=%d start=0x%llx len=0x%llx pgoff=0x%llx\", "   \
				 "REC->filename, REC->pid, REC->start, REC->len, REC->pgoff"
#define DIRECTION "REC->misc & 0x2000 ? (REC->misc & 0x4000 ? \"preempted\" : \"out\") : \"in\""
#define THROTTLE_FIELDS FIELD("u64 id", 16, 8) "print fmt: \"id=%llu\", REC->id"

/* Side-band records are described as tracefs formats. The payload is the record itself, without its trailer. */
static const struct {
	enum perf_record_type record;
	const char *name, *format;
} side_bands[] = {
	{ RECORD_COMM, "comm",
	  MISC FIELD("int pid", 8, 4) FIELD("int tid", 12, 4)
		  FIELD("char comm[]", 16, 0) "print fmt: \"comm=%s pid=%d tid=%d%s\", REC->comm, REC->pid, REC->tid, "
					      "REC->common_misc & 0x2000 ? \" exec\" : \"\"" },
	{ RECORD_FORK, "fork", TASK_FIELDS },
	{ RECORD_EXIT, "exit", TASK_FIELDS },
	{ RECORD_MMAP, "mmap", MAPPING_FIELDS(40) },
	{ RECORD_MMAP2, "mmap", MAPPING_FIELDS(72) },
	{ RECORD_SWITCH, "switch", FIELD("u16 misc", 4, 2) "print fmt: \"%s\", " DIRECTION },
	{ RECORD_SWITCH_CPU_WIDE, "switch",
	  FIELD("u16 misc", 4, 2) FIELD("int other_pid", 8, 4)
		  FIELD("int other_tid", 12, 4) "print fmt: \"%s other_pid=%d other_tid=%d\", " DIRECTION
						", REC->other_pid, REC->other_tid" },
	{ RECORD_THROTTLE, "throttle", THROTTLE_FIELDS },
	{ RECORD_UNTHROTTLE, "unthrottle", THROTTLE_FIELDS },
	{ RECORD_KSYMBOL, "ksymbol",
	  FIELD("u64 start", 8, 8) FIELD("u32 len", 16, 4) FIELD("u16 removed", 22, 2)
		  FIELD("char name[]", 24, 0) "print fmt: \"name=%s start=0x%llx len=0x%x%s\", REC->name, REC->start, "
					      "REC->len, REC->removed & 1 ? \" removed\" : \"\"" },
};

static struct event_type *add_from_text(struct perf *perf, const char *system, const char *name, const char *format,
					struct error *err)
{
	SCOPED(text) text = { 0 };

	text_printf(&text, "name: %s\nID: 0\n%s", name, format);
	return tracefs_format_add(&perf->source->recording->catalog, &perf->source->target, system,
				  perf_keep(perf, text_slice(&text)), NO_OFFSET, err);
}

bool types_add_side_band(struct perf *perf, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(side_bands); i++) {
		struct event_type *type = add_from_text(perf, "perf", side_bands[i].name, side_bands[i].format, err);

		if (!type)
			return false;
		type->id = side_bands[i].record;
		type->is_side_band = true;
		perf->side_band_types[side_bands[i].record] = type->number;
	}
	return true;
}

static struct field native_field(const char *name, size_t offset, unsigned size, bool is_hex)
{
	return (struct field){ .name = name,
			       .declared_type = "u64",
			       .offset = (uint32_t)offset + (HOST_IS_BIG_ENDIAN ? 8 - size : 0),
			       .size = size,
			       .element_size = (uint8_t)size,
			       .is_pointer = is_hex };
}

static struct event_type *add_sample_type(struct perf *perf, uint64_t parts, struct error *err)
{
	static const struct {
		const char *name;
		uint64_t parts;
		bool is_hex;
	} values[SAMPLE_VALUE_COUNT] = {
		{ .name = "period", .parts = SAMPLE_PERIOD },
		{ .name = "addr", .parts = SAMPLE_ADDR, .is_hex = true },
		{ .name = "weight", .parts = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT },
		{ .name = "data_src", .parts = SAMPLE_DATA_SRC, .is_hex = true },
		{ .name = "transaction", .parts = SAMPLE_TRANSACTION, .is_hex = true },
		{ .name = "phys_addr", .parts = SAMPLE_PHYS_ADDR, .is_hex = true },
		{ .name = "cgroup", .parts = SAMPLE_CGROUP },
		{ .name = "data_page_size", .parts = SAMPLE_DATA_PAGE_SIZE },
		{ .name = "code_page_size", .parts = SAMPLE_CODE_PAGE_SIZE },
		{ .name = "branches", .parts = SAMPLE_BRANCH_STACK },
	};
	struct catalog *catalog = &perf->source->recording->catalog;
	struct field fields[SAMPLE_VALUE_COUNT + 1];
	struct event_type type = { .system = "", .name = "", .target = &perf->source->target, .role = ROLE_SAMPLE };

	for (size_t i = 0; i < SAMPLE_VALUE_COUNT; i++) {
		if (parts & values[i].parts)
			fields[type.field_count++] = native_field(
				values[i].name, offsetof(struct sample_payload, values) + 8 * i, 8, values[i].is_hex);
		if (i == VALUE_PERIOD && (parts & SAMPLE_IP))
			fields[type.field_count++] =
				native_field("ip", offsetof(struct code_place, ip), type.target->long_size, true);
	}
	type.fields = arena_copy(&catalog->arena, fields, type.field_count * sizeof(*fields));
	return catalog_add(catalog, &type, err);
}

/* Returns "cycles" for "cycles:u", "cycles/period=9/" and "cpu_core/cycles/". */
static struct slice without_settings(const struct perf_attr *attr, struct slice name)
{
	SCOPED(text) usual = { 0 };
	struct slice terms = name;
	struct slice first = slice_cut(&terms, '/');
	struct slice term = { terms.at, strcspn(terms.at, ",/:") };

	attr_usual_name(attr, &usual);
	if (attr->kind != ATTR_TRACEPOINT && term.len && !slice_contains(term, "=") &&
	    !slice_equal(first, text_slice(&usual)))
		return term;
	return slice_cut(&first, ':');
}

/* The name stays as perf has it, so that two settings of one event can be told apart. */
static void give_name(struct perf *perf, const struct perf_attr *attr, struct event_type *type)
{
	struct catalog *catalog = &perf->source->recording->catalog;
	struct slice name = slice_of(attr->name);

	if (attr->kind == ATTR_TRACEPOINT && slice_contains(name, ":"))
		type->system = catalog_name(catalog, slice_cut(&name, ':'));
	type->name = catalog_name(catalog, name);
	type->plain_name = catalog_name(catalog, without_settings(attr, name));
	type->id = (uint32_t)attr->config;
	type->has_frames = attr_shown_parts(attr) & (SAMPLE_IP | SAMPLE_CALLCHAIN);
	/* COMM and FORK records name the tasks. A tracepoint's ids would be of another namespace in a container. */
	type->naming_count = 0;
}

static struct event_type *add_tracepoint(struct perf *perf, const struct perf_attr *attr)
{
	uint32_t number = attr->kind == ATTR_TRACEPOINT ? idmap_find(&perf->format_ids, attr->config) : IDMAP_ABSENT;
	struct error fault = { 0 };

	if (number == IDMAP_ABSENT) {
		if (attr->kind == ATTR_TRACEPOINT && perf->has_tracing_data) {
			error_set(&fault, NO_OFFSET, "the format of tracepoint %" PRIu64 " is missing", attr->config);
			source_add_damage(perf->source, &fault);
		}
		return NULL;
	}
	struct event_type *type =
		tracefs_format_add(&perf->source->recording->catalog, &perf->source->target,
				   perf->formats.at[number].system, perf->formats.at[number].text, NO_OFFSET, &fault);

	if (!type)
		source_add_damage(perf->source, &fault);
	return type;
}

static void settle_name(struct perf *perf, struct perf_attr *attr)
{
	uint32_t number = attr->kind == ATTR_TRACEPOINT ? idmap_find(&perf->format_ids, attr->config) : IDMAP_ABSENT;
	SCOPED(text) name = { 0 };

	if (attr->name && attr->name[0])
		return;
	if (number == IDMAP_ABSENT)
		attr_usual_name(attr, &name);
	else
		text_printf(&name, "%s:%.*s", perf->formats.at[number].system,
			    SLICE_ARGS(tracefs_format_line(perf->formats.at[number].text, "name:")));
	attr->name = perf_keep_string(perf, text_slice(&name));
}

static bool add_event(struct perf *perf, struct perf_attr *attr, uint64_t counted_parts, struct error *err)
{
	settle_name(perf, attr);
	attr->is_off_cpu = attr->kind == ATTR_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT &&
			   slice_is(without_settings(attr, slice_of(attr->name)), "offcpu-time");
	attr->has_inner_sample = attr->is_off_cpu && (attr->sample_type & SAMPLE_RAW);
	attr->has_partial_chains = attr_has_partial_chains(attr);

	/* When sampling at a frequency, the attr's period holds that frequency. */
	uint64_t parts = attr_shown_parts(attr) | (attr_has(attr, FLAG_FREQUENCY) ? 0 : SAMPLE_PERIOD);
	struct event_type *type = attr->sample_type & SAMPLE_RAW ? add_tracepoint(perf, attr) : NULL;

	if (!type && attr->kind == ATTR_TRACEPOINT && (attr->sample_type & SAMPLE_RAW))
		type = add_from_text(perf, "", "raw", FIELD("u8 data[]", 0, 0), err);
	attr->has_raw_payload = type;
	if (!type && !(type = add_sample_type(perf, parts, err)))
		return false;
	give_name(perf, attr, type);
	attr->type = type->number;
	if (!perf->reads_counters)
		return true;
	if (!(type = add_sample_type(perf, counted_parts, err)))
		return false;
	give_name(perf, attr, type);
	type->has_frames = counted_parts & (SAMPLE_IP | SAMPLE_CALLCHAIN);
	attr->counted_type = type->number;
	return true;
}

bool types_add_events(struct perf *perf, struct error *err)
{
	/*
	 * A counter's change has the parts of the sample that read it, so its type has those that all such samples
	 * share.
	 */
	uint64_t counted_parts = UINT64_MAX;

	vec_each(attr, perf->attrs)
		if (attr->sample_type & SAMPLE_READ)
			counted_parts &= attr->sample_type | SAMPLE_PERIOD;
	vec_each(attr, perf->attrs)
		if (!add_event(perf, attr, counted_parts, err))
			return false;
	struct event_type *unknown = add_from_text(perf, "", "unknown", FIELD("u8 data[]", 8, 0), err);

	perf->unknown_type = unknown ? unknown->number : 0;
	return unknown;
}
