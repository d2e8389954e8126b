/* This groups stream files into the recording's buffers and streams, by the first packet of each file. */
#include "loader/ctf/ctf.h"

#include <fnmatch.h>

#include "loader/ctf/blocks.h"
#include "loader/ctf/index.h"
#include "loader/ctf/packet.h"

enum { LONGEST_SEARCH = 64 << 20 };

/* This is what a file's first valid packet tells. */
struct first_packet {
	struct ctf_file *file;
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

struct grouping {
	struct ctf *ctf;
	VEC(struct first_packet) first_packets;
	struct string_table keys; /* indexes @channels */
	VEC(struct channel) channels;
};

static void grouping_free(struct grouping *grouping)
{
	vec_free(grouping->first_packets);
	string_table_free(&grouping->keys);
	vec_free(grouping->channels);
}

static uint32_t channel_of(struct grouping *grouping, const struct ctf_file *file, struct slice given_name)
{
	const void *plan = file->plan ? (const void *)file->plan : file->trace->streams.at;
	SCOPED(text) key = { 0 };

	text_varint(&key, (uintptr_t)plan);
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
static struct first_packet first_packet_in_index(struct grouping *grouping, struct ctf_file *file)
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

static struct first_packet first_packet_of(struct grouping *grouping, struct ctf_window *window, struct ctf_file *file)
{
	uint64_t until = MIN(ctf_file_size(file), (uint64_t)LONGEST_SEARCH);
	struct ctf_packet packet;

	if (file->absence)
		return first_packet_in_index(grouping, file);
	ctf_window_on(window, file);
	if (!ctf_packet_read(window, 0, &packet, &(struct error){ 0 }) &&
	    !ctf_packet_read(window, ctf_packet_find(window, 1, until), &packet, &(struct error){ 0 }))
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

static int by_stream_and_time(const void *left, const void *right)
{
	const struct first_packet *a = left, *b = right;
	const uint64_t ours[] = {
		a->buffer, a->is_alone, a->instance, a->time, a->sequence_number, (uintptr_t)a->file
	};
	const uint64_t theirs[] = {
		b->buffer, b->is_alone, b->instance, b->time, b->sequence_number, (uintptr_t)b->file
	};

	for (size_t i = 0; i < COUNT_OF(ours); i++)
		if (ours[i] != theirs[i])
			return ours[i] < theirs[i] ? -1 : 1;
	return 0;
}

static void name_buffer(const struct grouping *grouping, const struct channel *channel, struct text *out)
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

static void add_buffer(const struct grouping *grouping, const struct channel *channel)
{
	struct source *source = grouping->ctf->source;
	const struct ctf_file *file = channel->first;
	const struct ctf_clock *clock = (file->plan ? file->plan : file->trace->streams.at)->clock;
	SCOPED(text) name = { 0 };

	name_buffer(grouping, channel, &name);
	struct buffer *buffer = source_add_buffer(source, text_slice(&name));

	buffer->kind = "CTF packets";
	buffer->clock = catalog_name(&source->recording->catalog, slice_of(clock ? clock->name : "none"));
	buffer->has_no_time = !clock;
	buffer->is_in_ticks = counts_ticks(channel);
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

static bool add_stream(struct ctf *ctf, const struct buffer *buffer, const struct first_packet *first, size_t count,
		       struct error *err)
{
	struct stream wanted = { .buffer = buffer, .cpu = first->cpu, .reader_state = ctf_lister_new(first->file) };

	for (size_t i = 0; i < count; i++) {
		wanted.stored_size += ctf_file_size(first[i].file);
		first[i].file->next = i + 1 < count ? first[i + 1].file : NULL;
	}
	first->file->follows_overwritten = follows_overwritten(first);
	struct stream *stream = source_add_stream(ctf->source, &wanted);

	if (!stream) {
		free(wanted.reader_state);
		return error_set(err, NO_OFFSET, "there are more streams than the limit of %d", MAX_STREAMS);
	}
	vec_push(ctf->streams, stream);
	if (first->cpu != CPU_UNKNOWN)
		ctf->source->cpu_count = MAX(ctf->source->cpu_count, first->cpu + 1U);
	return true;
}

static bool is_same_stream(const struct first_packet *a, const struct first_packet *b)
{
	return a->buffer == b->buffer && !a->is_alone && !b->is_alone && a->instance == b->instance;
}

bool ctf_add_streams(struct ctf *ctf, struct error *err)
{
	const struct recording *recording = ctf->source->recording;
	size_t first_buffer = recording->buffers.count;
	SCOPED(grouping) grouping = { .ctf = ctf };
	SCOPED(ctf_window) window = { 0 };

	vec_each(file, ctf->files)
		vec_push(grouping.first_packets, first_packet_of(&grouping, &window, file));
	vec_each(channel, grouping.channels)
		add_buffer(&grouping, channel);
	if (!grouping.first_packets.count) {
		source_add_buffer(ctf->source, slice_of(""))->kind = "CTF packets";
		return true;
	}
	const struct first_packet *first_packets = grouping.first_packets.at;

	qsort(grouping.first_packets.at, grouping.first_packets.count, sizeof(*first_packets), by_stream_and_time);
	for (size_t first = 0, end = 1; first < grouping.first_packets.count; first = end++) {
		while (end < grouping.first_packets.count && is_same_stream(&first_packets[first], &first_packets[end]))
			end++;
		if (!add_stream(ctf, recording->buffers.at[first_buffer + first_packets[first].buffer],
				&first_packets[first], end - first, err))
			return false;
	}
	return true;
}
