#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/live.h"
#include "loader/perfetto/outline.h"
#include "loader/perfetto/perfetto.h"
#include "loader/perfetto/scan.h"

enum { LONGEST_COMMAND = 512, MOST_KINDS = 1024, NO_PARENT = -1 };

static struct known_thread *thread_of(struct facts *facts, int32_t id)
{
	uint32_t number = idmap_add(&facts->thread_ids, (uint32_t)id);

	if (number == facts->threads.count)
		vec_push(facts->threads, (struct known_thread){ .id = id, .parent = NO_PARENT });
	return &facts->threads.at[number];
}

static void give_name(struct facts *facts, struct known_thread *thread, struct slice name)
{
	struct task_name given = task_name_from(slice_until_nul(name));

	if (thread->id <= 0 || !given.text[0] || task_name_equal(&given, &thread->name))
		return;
	thread->name = given;
	vec_push(facts->renamed, (uint32_t)(thread - facts->threads.at));
}

void trace_facts_take_thread(struct perfetto *perfetto, int32_t id, int32_t process, struct slice name)
{
	thread_of(&perfetto->facts, id)->process = process;
	trace_facts_take_name(perfetto, id, name);
}

void trace_facts_take_name(struct perfetto *perfetto, int32_t id, struct slice name)
{
	struct known_thread *thread = thread_of(&perfetto->facts, id);

	thread->has_own_name |= name.len > 0;
	give_name(&perfetto->facts, thread, name);
}

/* Before version 58 a main thread has no name of its own, so it is called by its program, as the kernel does. */
static struct slice name_of_program(struct slice program)
{
	struct slice rest = program;

	/* /proc adds the name of a worker's workqueue. */
	if (slice_eat(&rest, "kworker/"))
		return slice_cut(&program, '-');
	return program.len && (program.at[0] == '/' || program.at[0] == '.') ? slice_basename(program) : program;
}

static void take_process(struct facts *facts, struct slice message)
{
	struct known_thread *thread = thread_of(facts, (int32_t)wire_number(message, PROCESS_PID));
	SCOPED(text) command = { 0 };

	thread->process = thread->id;
	wire_each(field, message) {
		if (field.number == PROCESS_PARENT)
			thread->parent = (int32_t)field.value;
		if (field.number != PROCESS_ARGUMENT)
			continue;
		if (!command.len && !thread->has_own_name)
			give_name(facts, thread, name_of_program(field.bytes));
		text_string(&command, command.len ? " " : "");
		escape_for_display(&command, field.bytes);
	}
	free(thread->command);
	thread->command = memory_printf("%.*s", LONGEST_COMMAND, text_terminated(&command));
}

static void take_process_tree(struct perfetto *perfetto, struct slice tree)
{
	wire_each(field, tree) {
		if (field.number == TREE_PROCESS)
			take_process(&perfetto->facts, field.bytes);
		else if (field.number == TREE_THREAD)
			trace_facts_take_thread(perfetto, (int32_t)wire_number(field.bytes, THREAD_TID),
						(int32_t)wire_number(field.bytes, THREAD_PROCESS),
						wire_bytes(field.bytes, THREAD_NAME));
	}
}

static void keep(struct text *kept, struct slice data)
{
	kept->len = 0;
	text_add(kept, data);
}

void trace_facts_take(struct perfetto *perfetto, const struct packet *packet)
{
	struct facts *facts = &perfetto->facts;
	uint32_t kind = packet->kind == OWN_MESSAGE ? OWN_MESSAGE : MIN(packet->kind, MOST_KINDS);
	uint32_t number = idmap_add(&facts->kinds, kind);

	if (number == facts->tallies.count)
		vec_push(facts->tallies, (struct packet_tally){ .kind = kind });
	facts->tallies.at[number].count++;
	facts->tallies.at[number].bytes += packet->bytes.len;
	if (packet->machine || packet->is_for_perfetto)
		return;
	if (kind == PACKET_PROCESS_TREE) {
		take_process_tree(perfetto, packet->data);
	} else if (kind == PACKET_CONFIG) {
		keep(&facts->config, packet->data);
	} else if (kind == PACKET_TRACE_STATS) {
		keep(&facts->trace_stats, packet->data);
	} else if (kind == PACKET_FTRACE_STATS &&
		   wire_number(packet->data, FTRACE_STATS_PHASE) != FTRACE_STATS_AT_START) {
		keep(&facts->ftrace_stats, packet->data);
	} else if (kind == PACKET_SYSTEM_INFO && !slice_equal(packet->data, text_slice(&facts->system))) {
		keep(&facts->system, packet->data);
		facts->is_behind = true;
	}
}

void trace_facts_save_names(struct perfetto *perfetto)
{
	struct facts *facts = &perfetto->facts;

	vec_each(number, facts->renamed)
		source_stage_saved_name(perfetto->source, facts->threads.at[*number].id,
					facts->threads.at[*number].name);
	facts->renamed.count = 0;
}

/* Returns NULL if the message has no such text. */
static const char *kept_text(struct source *source, struct slice message, uint32_t field)
{
	struct slice text = wire_bytes(message, field);

	return text.len ? catalog_name(&source->recording->catalog, text) : NULL;
}

void trace_facts_declare(struct perfetto *perfetto)
{
	struct source *source = perfetto->source;
	struct provenance *provenance = &source->provenance;
	struct slice system = text_slice(&perfetto->facts.system), uname = wire_bytes(system, SYSTEM_UNAME);
	uint64_t cpus = wire_number(system, SYSTEM_CPUS);

	if (perfetto->facts.is_behind) {
		provenance->release = kept_text(source, uname, UNAME_RELEASE);
		provenance->machine = kept_text(source, uname, UNAME_MACHINE);
		provenance->recorder_version = kept_text(source, system, SYSTEM_RECORDER);
		types_renew(&perfetto->types);
	}
	perfetto->facts.is_behind = false;
	provenance->knows_time_of_day = clocks_time_of_day(&perfetto->clocks, &provenance->time_of_day_offset);
	source->cpu_count = MAX(source->cpu_count, MAX(perfetto->lanes.cpu_count, (unsigned)MIN(cpus, MAX_CPUS)));
	source->may_have_more_cpus = !cpus;
}

static void add_text(struct source *source, const char *label, const char *text)
{
	if (text)
		property_list_add(&source->header, 0, label, "%s", text);
}

static void describe_system(struct perfetto *perfetto)
{
	struct source *source = perfetto->source;
	struct slice system = text_slice(&perfetto->facts.system), uname = wire_bytes(system, SYSTEM_UNAME);
	uint64_t page_size = wire_number(system, SYSTEM_PAGE_SIZE);
	size_t threads = perfetto->facts.threads.count;

	source_describe_size(source);
	add_text(source, "Recorder", source->provenance.recorder_version);
	add_text(source, "System", kept_text(source, uname, UNAME_SYSTEM));
	add_text(source, "Release", source->provenance.release);
	add_text(source, "Version", kept_text(source, uname, UNAME_VERSION));
	add_text(source, "Machine", source->provenance.machine);
	add_text(source, "Android build", kept_text(source, system, SYSTEM_ANDROID_BUILD));
	if (source->cpu_count)
		property_list_add(&source->header, 0, "CPUs", "%s%u", source->may_have_more_cpus ? "at least " : "",
				  source->cpu_count);
	if (page_size)
		property_list_add(&source->header, 0, "Page size", "%s bytes", grouped(page_size).text);
	if (threads)
		property_list_link(property_list_add(&source->header, 0, "Process tree", "%s thread%s",
						     grouped(threads).text, plural(threads)),
				   LINK_TEXT, source_add_text(source, 0));
}

static void describe_message(struct property_list *properties, const char *heading, enum outlined_message which,
			     const struct text *message)
{
	if (!message->len)
		return;
	property_list_toned(property_list_add(properties, 0, "", "%s", heading), TONE_HEADING);
	outline_add(properties, 1, which, text_slice(message));
}

static int by_count(const void *left, const void *right)
{
	const struct packet_tally *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->kind, b->kind);
}

static void describe_packets(struct facts *facts)
{
	SCOPED(text) label = { 0 };

	vec_sort(facts->tallies, by_count);
	property_list_toned(property_list_add(&facts->packets, 0, "", "Packets"), TONE_HEADING);
	vec_each(tally, facts->tallies) {
		const char *name = tally->kind ? packet_kind_name(tally->kind) : "sequence state";

		label.len = 0;
		if (name)
			text_string(&label, name);
		else
			text_printf(&label, "field %u%s", tally->kind, tally->kind == MOST_KINDS ? " and up" : "");
		property_list_add(&facts->packets, 1, text_terminated(&label), "%s (%s)%s", grouped(tally->count).text,
				  byte_size(tally->bytes).text, scan_reads_kind(tally->kind) ? "" : ", not read");
	}
	describe_message(&facts->packets, "The kernel's statistics", OUTLINE_OF_FTRACE_STATS, &facts->ftrace_stats);
	describe_message(&facts->packets, "Perfetto's statistics", OUTLINE_OF_TRACE_STATS, &facts->trace_stats);
}

static uint64_t sum_of_cpus(const struct facts *facts, uint32_t figure)
{
	uint64_t sum = 0;

	wire_each(field, text_slice(&facts->ftrace_stats))
		if (field.number == FTRACE_STATS_CPU)
			sum += wire_number(field.bytes, figure);
	return sum;
}

static void note_omissions(struct perfetto *perfetto)
{
	static const char *const reasons[] = {
		[OMITTED_FOR_MACHINE] = "from other machines, which trnav does not read",
		[OMITTED_FOR_STATE] = "in need of names or defaults that were lost",
		[OMITTED_FOR_TIME] = "without a time that can be put on the trace's clock",
		[OMITTED_FOR_KIND] = "with a legacy kind of track event",
	};
	const struct facts *facts = &perfetto->facts;
	uint64_t overrun = sum_of_cpus(facts, CPU_STATS_OVERRUN);
	uint64_t dropped = sum_of_cpus(facts, CPU_STATS_DROPPED) + sum_of_cpus(facts, CPU_STATS_COMMIT_OVERRUN);

	for (size_t i = 0; i < OMISSION_COUNT; i++)
		if (facts->omissions[i])
			source_add_note(perfetto->source, "left out: %s packet%s %s", grouped(facts->omissions[i]).text,
					plural(facts->omissions[i]), reasons[i]);
	if (overrun)
		source_add_note(perfetto->source, "the kernel overwrote %s event%s before Perfetto read them%s",
				grouped(overrun).text, plural(overrun),
				perfetto->lanes.overruns ? "" : ", and the trace does not say where");
	if (dropped)
		source_add_note(perfetto->source, "the kernel dropped %s event%s, and the trace does not say where",
				grouped(dropped).text, plural(dropped));
	if (perfetto->lanes.has_unconverted_times)
		source_add_note(perfetto->source,
				"ftrace's clock cannot be tied to the trace's, so its times are as recorded");
}

void trace_facts_conclude(struct perfetto *perfetto)
{
	describe_system(perfetto);
	describe_message(&perfetto->source->settings, "Configuration", OUTLINE_OF_CONFIG, &perfetto->facts.config);
	describe_packets(&perfetto->facts);
	note_omissions(perfetto);
}

static uint64_t buffer_of_ftrace(const struct facts *facts)
{
	wire_each(field, text_slice(&facts->config)) {
		struct slice source = wire_bytes(field.bytes, DATA_SOURCE_CONFIG);

		if (field.number == CONFIG_DATA_SOURCE &&
		    slice_is(wire_bytes(source, DATA_SOURCE_NAME), "linux.ftrace"))
			return wire_number(source, DATA_SOURCE_BUFFER);
	}
	return 0;
}

uint64_t trace_facts_buffer_figure(const struct facts *facts, uint32_t field)
{
	uint64_t before = buffer_of_ftrace(facts);

	wire_each(buffer, text_slice(&facts->trace_stats))
		if (buffer.number == TRACE_STATS_BUFFER && !before--)
			return wire_number(buffer.bytes, field);
	return 0;
}

void trace_facts_list_threads(const struct facts *facts, struct text *out)
{
	text_printf(out, "%8s %8s %8s  %s\n", "THREAD", "PROCESS", "PARENT", "COMMAND OR NAME");
	vec_each(thread, facts->threads) {
		text_printf(out, "%8d ", thread->id);
		if (thread->process)
			text_printf(out, "%8d ", thread->process);
		else
			text_printf(out, "%8s ", "");
		if (thread->parent == NO_PARENT)
			text_printf(out, "%8s  ", "");
		else
			text_printf(out, "%8d  ", thread->parent);
		if (thread->command)
			text_string(out, thread->command);
		else
			escape_for_display(out, slice_of(thread->name.text));
		text_char(out, '\n');
	}
}

void trace_facts_free(struct facts *facts)
{
	text_free(&facts->system);
	text_free(&facts->config);
	text_free(&facts->ftrace_stats);
	text_free(&facts->trace_stats);
	vec_each(thread, facts->threads)
		free(thread->command);
	vec_free(facts->threads);
	vec_free(facts->renamed);
	vec_free(facts->tallies);
	idmap_free(&facts->thread_ids);
	idmap_free(&facts->kinds);
	property_list_free(&facts->packets);
}
