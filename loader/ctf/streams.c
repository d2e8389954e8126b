#include "loader/ctf/streams.h"

#include <fnmatch.h>

#include "loader/ctf/blocks.h"
#include "loader/ctf/index.h"
#include "loader/ctf/packet.h"

enum { LONGEST_SEARCH = 64 << 20 };

/* This is what a file's first valid packet tells. */
struct first_packet {
	struct ctf_file *file;
	size_t file_number;
	uint32_t buffer; /* among the source's */
	uint16_t cpu;
	bool is_alone; /* nothing ties it to other files */
	uint64_t instance, time, sequence_number;
};

/* A channel of a trace becomes one buffer. */
struct channel {
	const struct ctf_file *first;
	const char *given_name; /* the name in its packets, or NULL */
};

struct stream_end {
	struct stream *stream;
	struct first_packet last; /* of its last file */
};

struct ctf_grouping {
	struct ctf *ctf;
	VEC(struct first_packet) first_packets; /* of the files that are in no stream yet */
	struct string_table keys;		/* indexes @channels */
	VEC(struct channel) channels;
	VEC(struct buffer *) buffers;
	size_t declared_channels;
	struct string_table stream_keys; /* indexes @ends */
	VEC(struct stream_end) ends;
	struct ctf_window window;
};

struct ctf_grouping *ctf_grouping_new(struct ctf *ctf)
{
	struct ctf_grouping *grouping = NEW(struct ctf_grouping);

	grouping->ctf = ctf;
	return grouping;
}

void ctf_grouping_free(struct ctf_grouping *grouping)
{
	vec_free(grouping->first_packets);
	string_table_free(&grouping->keys);
	vec_free(grouping->channels);
	vec_free(grouping->buffers);
	string_table_free(&grouping->stream_keys);
	vec_free(grouping->ends);
	ctf_window_free(&grouping->window);
	free(grouping);
}

static uint32_t channel_of(struct ctf_grouping *grouping, const struct ctf_file *file, struct slice given_name)
{
	const struct ctf_stream_plan *plan = file->plan ? file->plan : file->trace->streams.at;
	SCOPED(text) key = { 0 };

	text_varint(&key, file->trace->number);
	text_varint(&key, plan->class->id);
	text_add(&key, given_name);
	uint32_t number = string_table_add(&grouping->keys, text_slice(&key));

	if (number == grouping->channels.count)
		vec_push(grouping->channels,
			 (struct channel){ file,
					   given_name.len ? arena_string(&grouping->ctf->arena, given_name) : NULL });
	return number;
}

/* Returns "chan" for "chan_3" and for "chan_3_17". */
static struct slice channel_name(const struct ctf_file *file)
{
	struct slice name = slice_basename(slice_of(file->name));

	for (int numbers = 0; numbers < 2; numbers++) {
		size_t len = name.len;

		while (len > 1 && name.at[len - 1] >= '0' && name.at[len - 1] <= '9')
			len--;
		if (len > 1 && len < name.len && name.at[len - 1] == '_')
			name.len = len - 1;
	}
	return name;
}

/* Returns 3 for "chan_3". A name with two numbers gives CPU_UNKNOWN, as either could be the CPU. */
static uint64_t cpu_in_name(const struct ctf_file *file)
{
	struct slice rest = slice_from(slice_basename(slice_of(file->name)), channel_name(file).len);
	uint64_t cpu;

	return slice_eat(&rest, "_") && slice_eat_number(&rest, 10, &cpu) && !rest.len ? cpu : CPU_UNKNOWN;
}

/* Only LTTng writes an index, and it numbers a channel's streams by their CPUs. */
static struct first_packet first_packet_in_index(struct ctf_grouping *grouping, struct ctf_file *file)
{
	SCOPED(ctf_index) index = ctf_index_load(file);
	struct ctf_index_entry first = index.count ? ctf_index_entry(&index, 0) : (struct ctf_index_entry){ 0 };
	uint32_t class = idmap_find(&file->trace->stream_ids, first.stream_class);
	uint64_t cpu = first.has_instance ? first.instance : cpu_in_name(file);

	file->plan = class == IDMAP_ABSENT ? NULL : &file->trace->streams.at[class];
	return (struct first_packet){ .file = file,
				      .buffer = channel_of(grouping, file, slice_of("")),
				      .cpu = cpu < MAX_CPUS ? (uint16_t)cpu : CPU_UNKNOWN,
				      .is_alone = cpu >= MAX_CPUS || !file->plan,
				      .instance = cpu,
				      .time = first.begin,
				      .sequence_number = first.sequence_number };
}

static bool find_first_packet(struct ctf_window *window, struct ctf_packet *packet)
{
	uint64_t until = MIN(ctf_file_size(window->of), (uint64_t)LONGEST_SEARCH);

	return ctf_packet_read(window, 0, packet, &(struct error){ 0 }) ||
	       ctf_packet_read(window, ctf_packet_find(window, 1, until), packet, &(struct error){ 0 });
}

bool ctf_file_has_packet(const struct ctf_file *file)
{
	SCOPED(ctf_window) window = { 0 };
	struct ctf_packet packet;

	ctf_window_on(&window, file);
	return find_first_packet(&window, &packet);
}

static struct first_packet first_packet_of(struct ctf_grouping *grouping, struct ctf_window *window,
					   struct ctf_file *file)
{
	struct ctf_packet packet;

	if (file->absence)
		return first_packet_in_index(grouping, file);
	ctf_window_on(window, file);
	if (!find_first_packet(window, &packet))
		return (struct first_packet){ .file = file,
					      .buffer = channel_of(grouping, file, slice_of("")),
					      .cpu = CPU_UNKNOWN,
					      .is_alone = true };
	const uint64_t *roles = packet.cursor.roles;
	bool has_cpu = ctf_packet_has(&packet, CTF_CPU) && roles[CTF_CPU] < MAX_CPUS;
	bool has_instance = ctf_packet_has(&packet, CTF_STREAM_INSTANCE);

	file->plan = packet.plan;
	/* Old versions of LTTng split a stream over files without numbering it, but had one stream for each CPU. */
	return (struct first_packet){ .file = file,
				      .buffer = channel_of(grouping, file, packet.cursor.buffer_name),
				      .cpu = has_cpu ? (uint16_t)roles[CTF_CPU] : CPU_UNKNOWN,
				      .is_alone = !has_instance && !(has_cpu && file->trace->dialect.version),
				      .instance = has_instance ? roles[CTF_STREAM_INSTANCE] : roles[CTF_CPU],
				      .time = roles[CTF_TIME],
				      .sequence_number = roles[CTF_SEQUENCE_NUMBER] };
}

void ctf_take_file(struct ctf *ctf, struct ctf_file *file)
{
	struct ctf_grouping *grouping = ctf->grouping;
	struct first_packet first = first_packet_of(grouping, &grouping->window, file);

	ctf_window_close(&grouping->window);
	first.file_number = ctf->files.count;
	vec_push(grouping->first_packets, first);
	vec_push(ctf->files, file);
}

static int by_stream_and_time(const void *left, const void *right)
{
	const struct first_packet *a = left, *b = right;
	const uint64_t ours[] = { a->buffer, a->is_alone, a->instance, a->time, a->sequence_number, a->file_number };
	const uint64_t theirs[] = { b->buffer, b->is_alone, b->instance, b->time, b->sequence_number, b->file_number };

	for (size_t i = 0; i < COUNT_OF(ours); i++)
		if (ours[i] != theirs[i])
			return ours[i] < theirs[i] ? -1 : 1;
	return 0;
}

static void name_buffer(const struct ctf_grouping *grouping, const struct channel *channel, struct text *out)
{
	const struct ctf_trace *trace = channel->first->trace;

	if (grouping->ctf->traces.count > 1)
		text_string(out, trace->folder);
	if (channel->given_name && strcmp(channel->given_name, buffer_title(&(struct buffer){ .name = "" })) != 0)
		text_string(out, channel->given_name);
	else if (!channel->given_name && trace->streams.count > 1 && grouping->channels.count > 1)
		text_add(out, channel_name(channel->first));
	else if (out->len)
		out->len--;
}

static bool counts_ticks(const struct channel *channel)
{
	vec_each(setting, channel->first->trace->metadata.environment)
		if (strncmp(setting->name, CTF_TICKS_SETTING, strlen(CTF_TICKS_SETTING)) == 0 &&
		    strcmp(setting->value, channel->given_name ? channel->given_name : "") == 0)
			return true;
	return false;
}

/*
 * Our own export tells ftrace's clock. It matters whether that is "mono", as timers then need no estimate, and what it
 * counts if that is not nanoseconds.
 */
static const char *name_of_clock(const struct ctf_clock *clock)
{
	bool is_told = strcmp(clock->name, "trace_clock") == 0 && clock->description &&
		       (strcmp(clock->description, "mono") == 0 || is_tick_clock(slice_of(clock->description)));

	return is_told ? clock->description : clock->name;
}

static void describe_buffer(const struct ctf_grouping *grouping, const struct channel *channel, struct buffer *buffer)
{
	struct source *source = grouping->ctf->source;
	const struct ctf_file *file = channel->first;
	const struct ctf_clock *clock = (file->plan ? file->plan : file->trace->streams.at)->clock;
	SCOPED(text) name = { 0 };

	name_buffer(grouping, channel, &name);
	buffer->name = catalog_name(&source->recording->catalog, text_slice(&name));
	buffer->clock = catalog_name(&source->recording->catalog, slice_of(clock ? name_of_clock(clock) : "none"));
	buffer->has_no_time = !clock;
	buffer->is_in_ticks = counts_ticks(channel);
}

static unsigned cpu_count_of(const struct ctf_grouping *grouping)
{
	unsigned count = grouping->ctf->source->cpu_count;

	vec_each(first, grouping->first_packets)
		if (first->cpu != CPU_UNKNOWN)
			count = MAX(count, first->cpu + 1U);
	return count;
}

/* Only our own export tells how many CPUs the machine had. */
static bool has_all_cpus(const struct ctf *ctf)
{
	const char *told = ctf->traces.count == 1 ? ctf_setting(&ctf->traces.at[0]->metadata, CTF_CPUS_SETTING) : NULL;

	return told && strtoul(told, NULL, 10) == ctf->source->cpu_count;
}

bool ctf_buffers_are_behind(const struct ctf *ctf)
{
	const struct ctf_grouping *grouping = ctf->grouping;

	return grouping->declared_channels < grouping->channels.count ||
	       cpu_count_of(grouping) > ctf->source->cpu_count;
}

void ctf_declare_buffers(struct ctf *ctf)
{
	struct ctf_grouping *grouping = ctf->grouping;

	/* A trace with no files has a buffer too. */
	while (grouping->buffers.count < MAX(grouping->channels.count, 1)) {
		struct buffer *buffer = source_add_buffer(ctf->source, slice_of(""));

		buffer->kind = "CTF packets";
		vec_push(grouping->buffers, buffer);
	}
	/* A buffer's name depends on which others there are, so the earlier ones are named anew. */
	for (size_t i = 0; i < grouping->channels.count; i++)
		describe_buffer(grouping, &grouping->channels.at[i], grouping->buffers.at[i]);
	grouping->declared_channels = grouping->channels.count;
	ctf->source->cpu_count = cpu_count_of(grouping);
	ctf->source->may_have_more_cpus = !has_all_cpus(ctf);
}

/*
 * Were the stream's earlier packets overwritten? A flight recorder keeps less of a busy CPU than of an idle one. It
 * leaves snapshots, which have no index, or a ring of numbered files. A rotated chunk does not begin with the first
 * packet either, but lacks nothing of its own time.
 */
static bool follows_overwritten(const struct first_packet *first)
{
	struct slice name = slice_basename(slice_of(first->file->path));
	SCOPED(text) index = { 0 };
	SCOPED(text) numbered = { 0 };
	struct stat status;

	if (!first->sequence_number || !first->file->trace->dialect.version)
		return false;
	text_printf(&index, "%.*sindex", (int)(name.at - first->file->path), first->file->path);
	text_printf(&numbered, "*_%u_+([0-9])", first->cpu);
	return lstat(text_terminated(&index), &status) < 0 ||
	       fnmatch(text_terminated(&numbered), name.at, FNM_EXTMATCH) == 0;
}

static bool begin_stream(struct ctf_grouping *grouping, const struct first_packet *first, struct error *err)
{
	struct stream wanted = { .buffer = grouping->buffers.at[first->buffer],
				 .cpu = first->cpu,
				 .stored_size = ctf_file_size(first->file),
				 .reader_state = ctf_lister_new(first->file) };

	first->file->follows_overwritten = follows_overwritten(first);
	struct stream *stream = source_add_stream(grouping->ctf->source, &wanted);

	if (!stream) {
		free(wanted.reader_state);
		return error_set(err, NO_OFFSET, "there are more streams than the limit of %d", MAX_STREAMS);
	}
	vec_push(grouping->ctf->streams, stream);
	vec_push(grouping->ends, (struct stream_end){ .stream = stream, .last = *first });
	return true;
}

static bool continue_stream(struct stream_end *end, const struct first_packet *first, struct error *err)
{
	/* Files that are taken together are sorted, so only one that turns up later can be out of order. */
	if (by_stream_and_time(first, &end->last) < 0)
		return error_set(err, NO_OFFSET, "%s has turned up after %s, which it should precede",
				 first->file->name, end->last.file->name);
	end->stream->stored_size += ctf_file_size(first->file);
	end->last.file->next = first->file;
	end->last = *first;
	return true;
}

static bool add_to_stream(struct ctf_grouping *grouping, const struct first_packet *first, struct error *err)
{
	const uint64_t key[] = { first->buffer, first->is_alone,
				 first->is_alone ? first->file_number : first->instance };
	uint32_t number = string_table_add(&grouping->stream_keys, (struct slice){ (const char *)key, sizeof(key) });

	if (number < grouping->ends.count)
		return continue_stream(&grouping->ends.at[number], first, err);
	return begin_stream(grouping, first, err);
}

bool ctf_add_streams(struct ctf *ctf, struct error *err)
{
	struct ctf_grouping *grouping = ctf->grouping;

	vec_sort(grouping->first_packets, by_stream_and_time);
	vec_each(first, grouping->first_packets)
		if (!add_to_stream(grouping, first, err))
			return false;
	vec_free(grouping->first_packets);
	return true;
}

void ctf_add_failure_rows(struct ctf *ctf, const struct error *failures, size_t count)
{
	struct stream wanted = { .buffer = ctf->grouping->buffers.at[0], .cpu = CPU_UNKNOWN };
	struct stream *stream = count ? source_add_stream(ctf->source, &wanted) : NULL;

	for (size_t i = 0; i < count; i++) {
		if (stream)
			stream_end_damaged(stream, &failures[i]);
		else
			source_add_damage(ctf->source, &failures[i]);
	}
}
