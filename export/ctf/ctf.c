/* The CTF 1.8 writer. It makes a folder with the metadata, and a file of packets for each CPU of each buffer. */
#include <inttypes.h>
#include <stdio.h>

#include "export/ctf/metadata.h"
#include "export/ctf/used_symbols.h"
#include "export/cut.h"
#include "export/encoded_events.h"
#include "export/notes.h"
#include "export/profile_parts.h"
#include "loader/ctf/reader.h"

enum { LARGEST_PACKET = 256 << 10 };

struct lane {
	char file_name[48];
	const struct buffer *buffer;
	struct ctf_packet_header header; /* of the open packet, or the next */
	struct text packet;		 /* empty while none is open */
};

struct writing {
	struct written_trace ctf;
	size_t packet_size;
	struct used_symbols *symbols;
	VEC(struct lane) lanes;
	struct cut cut;
};

static void writing_free(struct writing *writing)
{
	vec_each(lane, writing->lanes)
		text_free(&lane->packet);
	vec_free(writing->lanes);
	cut_free(&writing->cut);
	used_symbols_free(writing->symbols);
	ctf_classes_free(&writing->ctf.classes);
	free(writing->ctf.events_of_type);
}

/* Time must not step back in CTF, so this takes the time by which the rows are ordered, which never does. */
static int64_t time_of(const struct written_trace *ctf, const struct row *row)
{
	if (UNLIKELY(row->position.time == NO_TIME) && row->gap_row)
		return NO_TIME;
	bool has_time = !row->stream->buffer->has_no_time && row->position.time != NO_TIME;

	return has_time ? MAX(row->position.time, ctf->clock_zero) : ctf->clock_zero;
}

static void count_changes(const struct row *row, const struct encoded_event *encoded_event, struct omissions *omissions)
{
	if (row->type->is_side_band)
		return;
	if (UNLIKELY(row->event->cpu == CPU_UNKNOWN))
		omit(omissions, OMITTED_CPU_AS_ZERO);
	if (UNLIKELY(row->event->time != encoded_event->time))
		omit(omissions, row->event->time == NO_TIME ? OMITTED_TIME_MADE_UP : OMITTED_STEP_BACK);
	if (UNLIKELY(row->stream->buffer->is_in_ticks))
		omit(omissions, OMITTED_TICKS);
}

static uint64_t timestamp_of(const struct written_trace *ctf, const struct encoded_event *encoded_event)
{
	return (uint64_t)encoded_event->time - (uint64_t)ctf->clock_zero;
}

static bool encode(const void *context, struct formatter *formatter, const struct row *row,
		   struct encoded_event *encoded_event, struct text *out)
{
	const struct written_trace *ctf = &((const struct writing *)context)->ctf;
	const struct written_class *class = &ctf->classes.by_type[row->type->number];
	struct omissions *omissions = &ctf->export->omissions;

	encoded_event->time = time_of(ctf, row);
	/* The side band all goes on CPU 0, as in perf's conversion. */
	if (UNLIKELY(encoded_event->cpu == CPU_UNKNOWN || row->type->is_side_band))
		encoded_event->cpu = 0;
	if (UNLIKELY(row->gap_row)) {
		if (row->gap_row->damage)
			omit(omissions, OMITTED_DAMAGE);
		return true;
	}
	if (UNLIKELY(!class->name))
		return omit(omissions, OMITTED_SIDE_BAND);
	struct ctf_event_header header = { .id = row->type->number, .timestamp = timestamp_of(ctf, encoded_event) };

	text_add(out, (struct slice){ (const char *)&header, sizeof(header) });
	if (UNLIKELY(!ctf_encode_fields(&ctf->classes.context, formatter, row, omissions, out) ||
		     !ctf_encode_fields(class, formatter, row, omissions, out)))
		return omit(omissions, OMITTED_MISFIT);
	count_changes(row, encoded_event, omissions);
	note_lost_profile_parts(omissions, row, KEEPS_ADDRESSES);
	used_symbols_add(((const struct writing *)context)->symbols, formatter, row);
	return true;
}

static void add_lane(struct writing *writing, const struct encoded_event *encoded_event)
{
	const struct buffer *buffer = writing->ctf.export->trace->recording->buffers.at[encoded_event->buffer];
	/* Readers break ties in time by the instance id. */
	struct lane lane = { .buffer = buffer,
			     .header = { .magic = CTF_PACKET_MAGIC,
					 .stream_instance_id = (uint64_t)buffer->number * MAX_CPUS + encoded_event->cpu,
					 .cpu_id = encoded_event->cpu } };
	const char *stem = ctf_converts_as_perf(buffer->source) ? "perf_stream" : "cpu";

	memcpy(lane.header.uuid, writing->ctf.uuid, sizeof(lane.header.uuid));
	if (buffer->number)
		snprintf(lane.file_name, sizeof(lane.file_name), "buffer%" PRIu32 "_%s_%u", buffer->number, stem,
			 encoded_event->cpu);
	else
		snprintf(lane.file_name, sizeof(lane.file_name), "%s_%u", stem, encoded_event->cpu);
	vec_push(writing->lanes, lane);
}

static struct lane *lane_of(struct writing *writing, uint32_t number, const struct encoded_event *encoded_event)
{
	if (UNLIKELY(number == writing->lanes.count))
		add_lane(writing, encoded_event);
	return &writing->lanes.at[number];
}

static void open_packet(const struct writing *writing, struct lane *lane, uint64_t timestamp)
{
	text_repeat(&lane->packet, 0, sizeof(lane->header));
	if (ctf_names_buffers(&writing->ctf)) {
		buffer_full_title(lane->buffer, &lane->packet);
		text_char(&lane->packet, '\0');
	}
	lane->header.timestamp_begin = lane->header.timestamp_end = timestamp;
}

static bool close_packet(const struct writing *writing, struct lane *lane)
{
	struct export *export = writing->ctf.export;
	struct slice packet = text_slice(&lane->packet);

	if (!packet.len)
		return true;
	lane->header.content_size = lane->header.packet_size = 8 * (uint64_t)packet.len;
	memcpy(lane->packet.at, &lane->header, sizeof(lane->header));
	lane->header.packet_seq_num++;
	lane->packet.len = 0;
	return staged_folder_append(&export->output, lane->file_name, packet, &export->fault);
}

static bool take_event(void *context, uint32_t number, const struct encoded_event *encoded_event, struct slice bytes)
{
	struct writing *writing = context;
	struct lane *lane = lane_of(writing, number, encoded_event);

	if (UNLIKELY(lane->packet.len + bytes.len > writing->packet_size) && !close_packet(writing, lane))
		return false;
	if (UNLIKELY(!lane->packet.len))
		open_packet(writing, lane, timestamp_of(&writing->ctf, encoded_event));
	lane->header.timestamp_end = timestamp_of(&writing->ctf, encoded_event);
	text_add(&lane->packet, bytes);
	writing->ctf.events_of_type[encoded_event->type]++;
	return true;
}

/*
 * Readers learn of a loss from the difference between two packets, so it gets an empty one of its own, and one before
 * that if it comes first. A loss of unknown size is a gap in the packets' numbers.
 */
static bool take_loss(void *context, uint32_t number, const struct encoded_event *encoded_event, int64_t lost)
{
	struct writing *writing = context;
	struct lane *lane = lane_of(writing, number, encoded_event);

	if (!lane->packet.len && !lane->header.packet_seq_num)
		open_packet(writing, lane, timestamp_of(&writing->ctf, encoded_event));
	if (!close_packet(writing, lane))
		return false;
	if (lost == COUNT_UNKNOWN)
		lane->header.packet_seq_num++;
	else
		lane->header.events_discarded += (uint64_t)lost;
	open_packet(writing, lane, timestamp_of(&writing->ctf, encoded_event));
	return close_packet(writing, lane);
}

static bool finish(struct writing *writing, struct time_map times)
{
	struct written_trace *ctf = &writing->ctf;
	struct export *export = ctf->export;
	SCOPED(text) metadata = { 0 };

	vec_each(lane, writing->lanes)
		if (!close_packet(writing, lane))
			return false;
	for (size_t i = 0; i < ctf->classes.count; i++) {
		export->events += ctf->events_of_type[i];
		if (ctf->classes.by_type[i].drops_sample_parts)
			export->omissions.counts[OMITTED_SAMPLE_PARTS] += ctf->events_of_type[i];
	}
	ctf_metadata(ctf, &metadata);
	cut_write_filter(&writing->cut, CTF_COMMENT_PREFIX, &metadata);
	cut_write_record(&writing->cut, CTF_COMMENT_PREFIX, &metadata);
	export_write_note_comments(export, times, CTF_COMMENT_PREFIX, &metadata);
	used_symbols_write(writing->symbols, &metadata);
	return staged_folder_append(&export->output, CTF_METADATA_FILE, text_slice(&metadata), &export->fault);
}

static bool check_ctf(struct export *export)
{
	const struct recording *recording = export->trace->recording;

	/* Readers make sense of LTTng's names only in a trace that says that it is LTTng's. */
	export->options.uses_lttng_names |= !!recording->sources.at[0]->provenance.lttng_version;
	if (export->options.uses_time_of_day && recording_has_several(recording))
		return error_set(&export->fault, NO_OFFSET, "--tod takes the time of day from one file, not several");
	if (export->options.uses_time_of_day && !recording->sources.at[0]->provenance.knows_time_of_day)
		return error_set(&export->fault, NO_OFFSET,
				 "%s does not tell the time of day, as one of `perf record -k mono` would",
				 recording->name);
	return true;
}

static bool write_ctf(struct export *export)
{
	const struct recording *recording = export->trace->recording;
	SCOPED(writing) writing = {
		.ctf = { .export = export,
			 .classes = ctf_classes_for(recording, export->options.uses_lttng_names),
			 .events_of_type = NEW_ARRAY(uint64_t, recording->catalog.types.count),
			 .clock_zero = MIN(trace_first_time(export->trace), 0) },
		.packet_size = encoding_lane_budget(export, LARGEST_PACKET),
		.symbols = used_symbols_new(recording),
	};
	uint8_t *uuid = writing.ctf.uuid;

	arc4random_buf(uuid, sizeof(writing.ctf.uuid));
	/* These bits mark it as a random UUID, of version 4. */
	uuid[6] = (uuid[6] & 0x0f) | 0x40;
	uuid[8] = (uuid[8] & 0x3f) | 0x80;
	struct time_map times = { .shift = export->options.uses_time_of_day
						   ? recording->sources.at[0]->provenance.time_of_day_offset
						   : 0 };

	if (cut_is_needed(export) && !cut_make(export, times, 0.3, &writing.cut))
		return false;
	export_begin_stage(export, 1);
	return encoding_pass_run(&(struct encoding_pass){ .export = export,
							  .context = &writing,
							  .style = PRINT_ONE_LINE,
							  .encode = encode,
							  .take_event = take_event,
							  .take_loss = take_loss }) &&
	       finish(&writing, times);
}

/* LTTng's events have no common fields. */
static bool drops_context_flags(const struct export_options *options)
{
	return options->uses_lttng_names;
}

/* CTF can hold any recording. */
static enum writer_fit fit_for_cut(const struct recording *recording, const char *path)
{
	(void)path;
	(void)recording;
	return FIT_FALLBACK;
}

static const struct folder_kind ctf_folder = {
	.name = "a CTF trace",
	.main_member = CTF_METADATA_FILE,
	.recognise = ctf_is_trace_file,
};

const struct writer ctf_writer = {
	.name = "ctf",
	.traits = WRITER_TAKES_NAMES,
	.folder = &ctf_folder,
	.drops_context_flags = drops_context_flags,
	.fit_for_cut = fit_for_cut,
	.check = check_ctf,
	.write = write_ctf,
};
