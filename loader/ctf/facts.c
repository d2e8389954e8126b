#include "loader/ctf/facts.h"
#include "loader/cut_comments.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "loader/ctf/packet.h"

static const char *either_setting(const struct ctf_trace *trace, const char *lttng_name, const char *perf_name)
{
	const char *value = ctf_setting(&trace->metadata, lttng_name);

	return value ? value : ctf_setting(&trace->metadata, perf_name);
}

static unsigned small_setting(const struct ctf_trace *trace, const char *name)
{
	const char *value = ctf_setting(&trace->metadata, name);
	struct slice digits = slice_of(value ? value : "");
	uint64_t number;

	return slice_eat_number(&digits, 10, &number) ? (unsigned)MIN(number, 99) : 0;
}

static void take_dialect(struct ctf_trace *trace)
{
	const char *tracer = ctf_setting(&trace->metadata, "tracer_name");

	trace->is_of_kernel = ctf_setting_is(&trace->metadata, "domain", "kernel");
	trace->dialect.unknown_syscalls_are_all = ctf_setting(&trace->metadata, CTF_RAW_SYSCALLS_SETTING);
	if (tracer && slice_eat(&(struct slice){ tracer, strlen(tracer) }, "lttng-"))
		trace->dialect.version =
			LTTNG_VERSION(small_setting(trace, "tracer_major"), small_setting(trace, "tracer_minor"),
				      small_setting(trace, "tracer_patchlevel"));
}

static bool differ(const char *a, const char *b)
{
	return a && b && strcmp(a, b) != 0;
}

/* LTTng gives its clock the id of the boot. */
static const char *boot_of(const struct ctf_trace *trace)
{
	return trace->dialect.version && trace->metadata.clocks.count ? trace->metadata.clocks.at[0].identity : NULL;
}

static bool are_of_one_boot(const struct ctf_trace *a, const struct ctf_trace *b)
{
	/* A program in a container has a host name of its own. */
	return !differ(boot_of(a), boot_of(b)) &&
	       !(a->is_of_kernel && b->is_of_kernel &&
		 differ(either_setting(a, "hostname", "host"), either_setting(b, "hostname", "host")));
}

/* Failing other evidence, the size of events_discarded tells, as LTTng declares it as a long. */
static unsigned long_size_of(const struct ctf_trace *trace, const char *machine)
{
	unsigned bits = small_setting(trace, "architecture_bit_width");

	if (bits)
		return bits == 32 ? 4 : 8;
	if (machine)
		return strstr(machine, "64") || strcmp(machine, "s390x") == 0 ? 8 : 4;
	vec_each(stream, trace->metadata.stream_classes)
		for (size_t i = 0; stream->packet_context && i < stream->packet_context->member_count; i++)
			if (strcmp(stream->packet_context->members[i].name, "events_discarded") == 0)
				return stream->packet_context->members[i].class->bits == 32 ? 4 : 8;
	return 8;
}

/* Nothing in a trace can confirm symbols. So they come only from --kallsyms, or from the metadata of our own export. */
static struct symbols *load_symbols(void *context)
{
	const struct source *source = context;
	const struct ctf *ctf = source->reader_state;
	struct text kallsyms = { 0 };

	text_add(&kallsyms, source->options.kallsyms);
	for (struct slice rest = text_slice(&ctf->traces.at[0]->metadata.text);
	     rest.len && !source->options.kallsyms_path;) {
		struct slice line = slice_cut(&rest, '\n');

		if (slice_eat(&line, CTF_SYMBOL_PREFIX))
			text_printf(&kallsyms, "%.*s\n", SLICE_ARGS(line));
	}
	return symbols_parse(kallsyms);
}

static void take_earlier_damage(struct ctf *ctf, const struct ctf_trace *trace)
{
	SCOPED(text) lines = { 0 };
	size_t count = 0;

	vec_each(setting, trace->metadata.environment) {
		if (strncmp(setting->name, CTF_DAMAGE_SETTING, strlen(CTF_DAMAGE_SETTING)) != 0 ||
		    count++ >= MOST_EARLIER_DAMAGE_LINES)
			continue;
		text_printf(&lines, "%s\n", setting->value);
		source_add_note(ctf->source, EARLIER_DAMAGE_LABEL "%s", setting->value);
	}
	ctf->source->earlier_damage = arena_slice(&ctf->arena, text_slice(&lines));
}

bool ctf_take_origin(struct ctf *ctf, struct error *err)
{
	struct source *source = ctf->source;
	const struct ctf_trace *main = ctf->traces.at[0];

	vec_each(trace, ctf->traces) {
		take_dialect(*trace);
		if ((*trace)->is_of_kernel && !main->is_of_kernel)
			main = *trace;
	}
	vec_each(trace, ctf->traces)
		if (main->is_of_kernel && !are_of_one_boot(main, *trace))
			return error_set(err, NO_OFFSET,
					 "holds traces of different machines or boots, whose tasks would be confused; "
					 "name each one's directory, as in: trnav %s/%s %s/%s",
					 source->folder, main->folder, source->folder, (*trace)->folder);
	source->provenance = (struct provenance){ .host = either_setting(main, "hostname", "host"),
						  .release = either_setting(main, "kernel_release", "release"),
						  .machine = ctf_setting(&main->metadata, "machine"),
						  .recorder_version = ctf_setting(&main->metadata, "version"),
						  .lttng_version = main->dialect.version,
						  .is_of_user_space = !main->is_of_kernel };
	source->target.long_size = long_size_of(main, source->provenance.machine);
	source->target.load_symbols = load_symbols;
	source->target.symbols_context = source;
	source->description = main->metadata.is_json ? "CTF 2" : "CTF 1.8";
	if (source->options.kallsyms_path)
		source_add_note(source, "a CTF trace cannot confirm that %s is of the boot that was recorded",
				source->options.kallsyms_path);
	take_earlier_damage(ctf, main);
	if (ctf->traces.count == 1)
		source_read_cut_comments(source, text_slice(&main->metadata.text), CTF_COMMENT_PREFIX);
	return true;
}

static void describe_clock(const struct ctf_clock *clock, struct property_list *properties)
{
	property_list_add(properties, 1, "Clock", "%s", clock->name);
	if (clock->description)
		property_list_add(properties, 2, "Description", "%s", clock->description);
	property_list_add(properties, 2, "Frequency", "%s Hz", grouped(clock->frequency).text);
	property_list_add(properties, 2, "Offset", "%" PRId64 " s and %" PRId64 " cycles%s", clock->offset_seconds,
			  clock->offset_cycles, clock->counts_from_1970 ? ", from 1970" : "");
	if (clock->identity)
		property_list_add(properties, 2, "Identity", "%s", clock->identity);
}

static void describe_trace(struct source *source, const struct ctf_trace *trace, uint32_t number)
{
	const struct ctf_metadata *metadata = &trace->metadata;
	const char *title = trace->folder[0] ? trace->folder : source->name;
	struct property_list *properties = &source->header;
	SCOPED(text) uuid = { 0 };

	property_list_toned(property_list_add(properties, 0, "Trace", "%s", title), TONE_HEADING);
	property_list_link(property_list_add(properties, 1, "Metadata", "%s%s, %s",
					     metadata->is_json ? "CTF 2 JSON" : "CTF 1.8 TSDL",
					     metadata->is_packetized ? " in packets" : "",
					     byte_size(metadata->text.len).text),
			   LINK_TEXT, source_add_text(source, number));
	text_hex_bytes(&uuid, (struct slice){ (const char *)metadata->uuid, CTF_UUID_SIZE }, '\0');
	if (metadata->has_uuid)
		property_list_add(properties, 1, "UUID", "%s", text_terminated(&uuid));
	if (metadata->order)
		property_list_add(properties, 1, "Byte order", "%s-endian",
				  metadata->order == ORDER_BIG ? "big" : "little");
	property_list_add(properties, 1, "Stream classes", "%s", grouped(metadata->stream_classes.count).text);
	property_list_add(properties, 1, "Event classes", "%s", grouped(metadata->event_classes.count).text);
	for (size_t i = 0; i < MIN(metadata->clocks.count, (size_t)CTF_MOST_SETTINGS); i++)
		describe_clock(&metadata->clocks.at[i], properties);
	if (metadata->environment.count)
		property_list_toned(property_list_add(&source->settings, 0, "Environment", "%s", title), TONE_HEADING);
	vec_each(setting, metadata->environment)
		property_list_add(&source->settings, 1, setting->name, "%s", setting->value);
}

void ctf_describe(struct ctf *ctf)
{
	struct source *source = ctf->source;
	const struct provenance *origin = &source->provenance;
	uint64_t size = 0;

	vec_each(file, ctf->files)
		size += ctf_file_size(*file);
	property_list_add(&source->header, 0, "Format", "%s", source->description);
	property_list_add(&source->header, 0, "Streams", "%s in %s file%s, %s", grouped(ctf->streams.count).text,
			  grouped(ctf->files.count).text, plural(ctf->files.count), byte_size(size).text);
	if (source->cpu_count)
		property_list_add(&source->header, 0, "CPUs", "%u", source->cpu_count);
	if (origin->host)
		property_list_add(&source->header, 0, "Host", "%s", origin->host);
	if (origin->release)
		property_list_add(&source->header, 0, "Kernel", "%s", origin->release);
	for (uint32_t i = 0; i < ctf->traces.count; i++)
		describe_trace(source, ctf->traces.at[i], i);
}
