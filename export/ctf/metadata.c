#include "export/ctf/metadata.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "export/writer.h"
#include "loader/kernel/kernel_values.h"
#include "loader/kernel/lttng_names.h"

static void put_setting(const char *name, const char *value, struct text *out)
{
	SCOPED(text) shown = { 0 };

	if (!value)
		return;
	escape_for_display(&shown, slice_of(value));
	text_printf(out, "\t%s = ", name);
	escape_as_quoted(out, text_slice(&shown));
	text_string(out, ";\n");
}

static void put_aliases(struct text *out)
{
	for (unsigned bits = 8; bits <= 64; bits *= 2)
		for (const char *kind = "usx"; *kind; kind++)
			text_printf(out,
				    "typealias integer { size = %u; align = 8; signed = %s; base = %d; } := %c%u;\n",
				    bits, *kind == 's' ? "true" : "false", *kind == 'x' ? 16 : 10, *kind, bits);
}

static void put_trace(const struct written_trace *ctf, struct text *out)
{
	text_string(out, "\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tuuid = \"");
	for (size_t i = 0; i < sizeof(ctf->uuid); i++)
		text_printf(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", ctf->uuid[i]);
	text_printf(out,
		    "\";\n\tbyte_order = %s;\n"
		    "\tpacket.header := struct {\n"
		    "\t\tu32 magic;\n\t\tu8 uuid[16];\n\t\tu32 stream_id;\n\t\tu64 stream_instance_id;\n"
		    "\t};\n};\n",
		    HOST_IS_BIG_ENDIAN ? "be" : "le");
}

static bool is_of_perf(const struct written_trace *ctf)
{
	return ctf_converts_as_perf(ctf->export->trace->recording->sources.at[0]);
}

static void put_damage(const struct export *export, struct text *out)
{
	SCOPED(text) lines = { 0 };
	SCOPED(text) name = { 0 };
	unsigned number = 0;

	export_describe_damage(export, "", &lines);
	for (char *rest = lines.len ? (char *)text_terminated(&lines) : NULL; rest && *rest; name.len = 0) {
		text_printf(&name, CTF_DAMAGE_SETTING "%u", ++number);
		put_setting(text_terminated(&name), strsep(&rest, "\n"), out);
	}
}

/* A CTF clock must have a frequency, so only the environment can say that the true one is not known. */
static void put_buffers_in_ticks(const struct written_trace *ctf, struct text *out)
{
	unsigned number = 0;

	vec_each(buffer, ctf->export->trace->recording->buffers) {
		SCOPED(text) title = { 0 };

		if (!(*buffer)->is_in_ticks)
			continue;
		if (ctf_names_buffers(ctf))
			buffer_full_title(*buffer, &title);
		text_printf(out, "\t" CTF_TICKS_SETTING "%u = ", ++number);
		escape_as_quoted(out, text_slice(&title));
		text_string(out, ";\n");
	}
}

static bool has_raw_syscalls(const struct written_trace *ctf)
{
	vec_each(type, ctf->export->trace->recording->catalog.types)
		if (ctf->events_of_type[(*type)->number] && strcmp(type_plain_system(*type), "raw_syscalls") == 0)
			return true;
	return false;
}

/*
 * Returns a kernel release whose task states have the same numbers, or NULL. CTF has no print format to name the states
 * by, and the recording may not tell its own release.
 */
static const char *release_of_states(const struct written_trace *ctf)
{
	vec_each(type, ctf->export->trace->recording->catalog.types)
		if (ctf->events_of_type[(*type)->number] && kernel_release_of_states(*type))
			return kernel_release_of_states(*type);
	return NULL;
}

/* If there are several files, the environment is that of the first. */
static void put_environment(const struct written_trace *ctf, struct text *out)
{
	const struct source *source = ctf->export->trace->recording->sources.at[0];
	const struct provenance *origin = &source->provenance;
	unsigned version = origin->lttng_version ? origin->lttng_version : LTTNG_VERSION_WRITTEN;
	const char *lttng_tracer = origin->is_of_user_space ? "lttng-ust" : "lttng-modules";
	bool is_lttng = ctf->export->options.uses_lttng_names;

	text_string(out, "\nenv {\n");
	put_setting(is_lttng ? "hostname" : "host", origin->host, out);
	put_setting("sysname", "Linux", out);
	put_setting(is_lttng ? "kernel_release" : "release", origin->release, out);
	put_setting("version", origin->recorder_version, out);
	put_setting("machine", origin->machine, out);
	const char *user_domain = origin->lttng_version ? "ust" : NULL;

	put_setting("domain", origin->is_of_user_space ? user_domain : "kernel", out);
	text_printf(out, "\tarchitecture_bit_width = %u;\n", 8 * source->target.long_size);
	if (source->cpu_count && !source->may_have_more_cpus && !recording_has_several(source->recording))
		text_printf(out, "\t" CTF_CPUS_SETTING " = \"%u\";\n", source->cpu_count);
	put_setting(CTF_STATES_SETTING, release_of_states(ctf), out);
	put_damage(ctf->export, out);
	put_buffers_in_ticks(ctf, out);
	const char *own_tracer = is_of_perf(ctf) ? "perf" : "ftrace";

	/* Trace Compass chooses its table of names by these. */
	put_setting("tracer_name", is_lttng ? lttng_tracer : own_tracer, out);
	if (is_lttng)
		text_printf(out, "\ttracer_major = %u;\n\ttracer_minor = %u;\n\ttracer_patchlevel = %u;\n",
			    version / LTTNG_VERSION(1, 0, 0), version / LTTNG_VERSION(0, 1, 0) % 100, version % 100);
	if (is_lttng && has_raw_syscalls(ctf))
		put_setting(CTF_RAW_SYSCALLS_SETTING, "yes", out);
	text_string(out, "};\n");
}

/* A reader takes this for the clock of every stream, so it must not name the clock of only some. */
static const char *clock_of_buffers(const struct export *export)
{
	return export_has_several_clocks(export) ? "several clocks" : export->trace->recording->buffers.at[0]->clock;
}

static void put_clock(const struct written_trace *ctf, struct text *out)
{
	const struct recording *recording = ctf->export->trace->recording;
	bool uses_time_of_day = ctf->export->options.uses_time_of_day;
	const char *name = is_of_perf(ctf) ? "perf_clock" : "trace_clock";
	int64_t offset =
		(int64_t)((uint64_t)ctf->clock_zero +
			  (uses_time_of_day ? (uint64_t)recording->sources.at[0]->provenance.time_of_day_offset : 0));
	int64_t fraction = (offset % SECOND + SECOND) % SECOND;

	text_printf(out, "\nclock {\n\tname = %s;\n", name);
	put_setting("description", is_of_perf(ctf) && !uses_time_of_day ? "perf clock" : clock_of_buffers(ctf->export),
		    out);
	text_printf(out,
		    "\tfreq = %" PRId64 ";\n\tprecision = %d;\n\toffset_s = %" PRId64 ";\n\toffset = %" PRId64 ";\n"
		    "\tabsolute = FALSE;\n};\n"
		    "\ntypealias integer { size = 64; align = 8; signed = false; map = clock.%s.value; } := time64;\n",
		    SECOND, is_of_perf(ctf) ? 10 : 0, offset / SECOND - (offset % SECOND < 0), fraction, name);
}

/* An enumeration in TSDL cannot name flags, so a field with any is a plain integer. */
static bool is_enumeration(const struct field *field)
{
	for (size_t i = 0; i < field->value_names.count; i++)
		if (field->value_names.at[i].is_flag)
			return false;
	return field->value_names.count;
}

static const char *integer_prefix(const struct ctf_field *field)
{
	if (field->is_hex)
		return "x";
	return field->is_signed ? "s" : "u";
}

static void put_integer_type(const struct ctf_field *field, struct text *out)
{
	struct value_names names = field->recorded.value_names;
	bool has_names = is_enumeration(&field->recorded);
	uint64_t most = extend(UINT64_MAX, field->size, false) >> field->is_signed;
	SCOPED(text) name = { 0 };

	text_printf(out, "%s%s%d", has_names ? "enum : " : "", integer_prefix(field), 8 * field->size);
	for (size_t i = 0; has_names && i < names.count; i++, name.len = 0) {
		escape_for_display(&name, slice_of(names.at[i].name));
		text_string(out, i ? ", " : " { ");
		escape_as_quoted(out, text_slice(&name));
		text_string(out, " = ");
		text_integer(out, names.at[i].first, field->is_signed);
		text_string(out, " ... ");
		text_integer(out, field->is_signed ? names.at[i].last : MIN(names.at[i].last, most), field->is_signed);
	}
	text_string(out, has_names ? " }" : "");
}

static void put_fields(const char *scope, const struct written_class *class, struct text *out)
{
	text_printf(out, "\t%s := struct {\n", scope);
	vec_each(field, class->fields) {
		if (field->shape == SHAPE_SEQUENCE)
			text_printf(out, "\t\tu32 %s;\n", field->length_name);
		text_string(out, "\t\t");
		if (field->shape == SHAPE_STRING)
			text_string(out, "string");
		else if (field->shape == SHAPE_REAL)
			text_string(out, "floating_point { exp_dig = 11; mant_dig = 53; align = 8; }");
		else
			put_integer_type(field, out);
		text_printf(out, " %s", field->name);
		if (field->shape == SHAPE_SEQUENCE)
			text_printf(out, "[%s]", field->length_name);
		else if (field->shape == SHAPE_ARRAY)
			text_printf(out, "[%" PRIu32 "]", field->recorded.size / field->recorded.element_size);
		text_string(out, ";\n");
	}
	text_string(out, "\t};\n");
}

static void put_stream(const struct written_trace *ctf, struct text *out)
{
	text_printf(out,
		    "\nstream {\n\tid = 0;\n"
		    "\tevent.header := struct {\n\t\tu32 id;\n\t\ttime64 timestamp;\n\t};\n"
		    "\tpacket.context := struct {\n"
		    "\t\ttime64 timestamp_begin;\n\t\ttime64 timestamp_end;\n"
		    "\t\tu64 content_size;\n\t\tu64 packet_size;\n\t\tu64 packet_seq_num;\n\t\tu64 events_discarded;\n"
		    "\t\tu32 cpu_id;\n%s\t};\n",
		    ctf_names_buffers(ctf) ? "\t\tstring " CTF_BUFFER_FIELD ";\n" : "");
	if (ctf->classes.context.fields.count)
		put_fields("event.context", &ctf->classes.context, out);
	text_string(out, "};\n");
}

void ctf_metadata(const struct written_trace *ctf, struct text *out)
{
	text_string(out, "/* CTF 1.8 */\n\n");
	put_aliases(out);
	put_trace(ctf, out);
	put_environment(ctf, out);
	put_clock(ctf, out);
	put_stream(ctf, out);
	for (size_t i = 0; i < ctf->classes.count; i++) {
		if (!ctf->events_of_type[i])
			continue;
		text_printf(out, "\nevent {\n\tid = %zu;\n", i);
		put_setting("name", ctf->classes.by_type[i].name, out);
		text_string(out, "\tstream_id = 0;\n");
		put_fields("fields", &ctf->classes.by_type[i], out);
		text_string(out, "};\n");
	}
}
