#include "loader/perfetto/reader.h"

#include "loader/io/inflow.h"
#include "loader/perfetto/decode.h"
#include "loader/perfetto/scan.h"

enum { SLOW_TO_OPEN = 16 << 20, FIRST_BATCH = 2 << 20, LONGEST_BATCH = 32 << 20 };

bool perfetto_spool(struct perfetto *perfetto, struct slice bytes, uint64_t *offset, struct error *err)
{
	pthread_mutex_lock(&perfetto->spool_lock);
	bool is_open = perfetto->spool.file.fd >= 0 || spool_open(&perfetto->spool, err);

	pthread_mutex_unlock(&perfetto->spool_lock);
	return is_open && spool_append(&perfetto->spool, bytes, offset, err);
}

static bool needs_declaration(const struct perfetto *perfetto)
{
	return cpu_lanes_need_buffers(&perfetto->lanes) || perfetto->types.is_behind || perfetto->facts.is_behind ||
	       perfetto->lanes.cpu_count > perfetto->source->cpu_count || made_rows_need_buffers(&perfetto->made_rows);
}

static void declare_batch(struct intake *intake)
{
	struct perfetto *perfetto = intake->source->reader_state;

	cpu_lanes_declare_buffers(perfetto);
	trace_facts_declare(perfetto);
	made_rows_declare_buffers(perfetto);
	types_declare(&perfetto->types, &intake->fault);
}

static void declare_end(struct intake *intake)
{
	struct perfetto *perfetto = intake->source->reader_state;
	struct cpu_lanes *lanes = &perfetto->lanes;

	trace_facts_declare(perfetto);
	trace_facts_conclude(perfetto);
	own_parts_declare(perfetto);
	lanes->has_wrapped = trace_facts_buffer_figure(&perfetto->facts, BUFFER_STATS_OVERWRITTEN);
	intake->changes_blocks = lanes->has_wrapped && lanes->may_have_wrapped;
}

/* Takes the packets up to about the offset @enough. */
static void take_batch(struct intake *intake, uint64_t enough)
{
	struct perfetto *perfetto = intake->source->reader_state;
	struct packet_cutter *cutter = &perfetto->cutter;

	cutter->end = intake->source->file.size;
	/* A packet that is unfinished when the user stops the reception is no damage. */
	cutter->may_grow = intake->reception != RECEPTION_ENDED;
	scan_packets(perfetto, enough, &intake->fault);
	intake->has_more = cutter->offset >= enough && cutter->offset < cutter->end;
	bool is_last = !intake->has_more && intake->reception != RECEPTION_GOES_ON;

	if (is_last && !intake->fault.is_set)
		cpu_lanes_end(perfetto, trace_facts_buffer_figure(&perfetto->facts, BUFFER_STATS_DISCARDED));
	if (!intake->fault.is_set && (!needs_declaration(perfetto) || intake->declare(intake, declare_batch)) &&
	    !intake->fault.is_set && cpu_lanes_add_blocks(perfetto, &intake->fault) &&
	    made_rows_add_blocks(perfetto, &intake->fault))
		trace_facts_save_names(perfetto);
	if (is_last || intake->fault.is_set)
		intake->declare(intake, declare_end);
}

/* Each batch is as long as all before it, up to a limit, so that the first rows come at once. */
static void take(struct intake *intake)
{
	uint64_t taken = ((const struct perfetto *)intake->source->reader_state)->cutter.offset;

	take_batch(intake, taken + CLAMP(taken, FIRST_BATCH, LONGEST_BATCH));
}

/* An export is whole from the start, and its cut record is believed only if all its events are there. */
static bool can_grow(const struct source *source)
{
	return !source->is_unpacked && !own_parts_begin(text_slice(&source->head));
}

static bool open_perfetto(struct source *source, struct error *err)
{
	static const struct growth_ops ops = { .receive = inflow_receive, .take = take };
	const struct open_options *options = &source->options;
	struct intake intake = intake_for_opening(source);
	struct perfetto *perfetto = NEW(struct perfetto);

	*perfetto = (struct perfetto){ .source = source,
				       .cutter.file = &source->file,
				       .spool.file.fd = -1,
				       .spool_lock = PTHREAD_MUTEX_INITIALIZER,
				       .types.source = source };
	source->reader_state = perfetto;
	source->description = "Perfetto";
	property_list_add(&source->header, 0, "Format", "Perfetto trace");
	if (source->file.is_pipe || options->follows == FOLLOWS_ALL ||
	    (options->opens_in_parts && source->file.size > SLOW_TO_OPEN)) {
		if (!inflow_open(source, &ops, err))
			return false;
		source->recording->catalog.is_open_ended = true;
		take(&intake);
	} else {
		intake.reception = RECEPTION_ENDED;
		take_batch(&intake, UINT64_MAX);
	}
	return !intake.fault.is_set || error_set(err, intake.fault.offset, "%s", intake.fault.text);
}

static void decode(const struct block *block, struct events *out)
{
	const struct perfetto *perfetto = block->stream->source->reader_state;

	if (block->stream->cpu == CPU_UNKNOWN && made_rows_have_buffer(&perfetto->made_rows, block->stream->buffer))
		made_block_decode(block, out);
	else
		bundle_block_decode(block, out);
}

static void describe_scan(struct source *source, struct property_list *properties)
{
	const struct perfetto *perfetto = source->reader_state;

	property_list_append(properties, &perfetto->facts.packets, 0);
}

static bool load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	const struct perfetto *perfetto = source->reader_state;

	(void)number, (void)err;
	trace_facts_list_threads(&perfetto->facts, out);
	return true;
}

static void close_perfetto(struct source *source)
{
	struct perfetto *perfetto = source->reader_state;

	if (!perfetto)
		return;
	trace_facts_free(&perfetto->facts);
	own_parts_free(&perfetto->own_parts);
	tracks_free(&perfetto->tracks);
	frame_names_free(&perfetto->frame_names);
	made_rows_free(&perfetto->made_rows);
	cpu_lanes_free(&perfetto->lanes);
	sequences_free(&perfetto->sequences);
	clocks_free(&perfetto->clocks);
	types_free(&perfetto->types);
	packet_cutter_free(&perfetto->cutter);
	spool_close(&perfetto->spool);
	arena_free(&perfetto->arena);
	free(perfetto);
}

const struct reader_ops perfetto_reader = {
	.name = "Perfetto trace",
	.recognise = packets_recognise,
	.can_grow = can_grow,
	.open = open_perfetto,
	.decode = decode,
	.describe_scan = describe_scan,
	.load_text = load_text,
	.close = close_perfetto,
};
