#include "loader/perfetto/scan.h"

#include "base/threads/ordered_queue.h"
#include "loader/perfetto/counters.h"
#include "loader/perfetto/samples.h"

enum { BYTES_PER_THREAD = 512 << 10 };

struct scan {
	struct perfetto *perfetto;
	struct error *err;
	VEC(struct packet_run *) runs;
	size_t runs_taken; /* and freed */
};

bool packet_kind_makes_rows(uint32_t kind)
{
	return kind == PACKET_TRACK_EVENT || kind == PACKET_SAMPLE || kind == PACKET_SYSTEM_COUNTERS ||
	       kind == PACKET_PROCESS_COUNTERS || kind == PACKET_BATTERY;
}

bool scan_reads_kind(uint32_t kind)
{
	static const uint32_t others[] = { 0,
					   PACKET_FTRACE_BUNDLE,
					   PACKET_PROCESS_TREE,
					   PACKET_CLOCK_SNAPSHOT,
					   PACKET_CONFIG,
					   PACKET_FTRACE_STATS,
					   PACKET_TRACE_STATS,
					   PACKET_SYSTEM_INFO,
					   PACKET_THREAD_DESCRIPTOR,
					   PACKET_TRACK_DESCRIPTOR,
					   OWN_MESSAGE,
					   PACKET_ZLIB,
					   PACKET_ZSTD };

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (kind == others[i])
			return true;
	return packet_kind_makes_rows(kind);
}

static void take_bundle(struct perfetto *perfetto, struct sequence *sequence, const struct scanned_packet *scanned)
{
	const struct bundle_summary *bundle = &scanned->bundle;

	for (unsigned shape = SWITCH_WITH_ALL; bundle->has_compact_switches && shape <= SWITCH_WITH_NONE; shape++)
		types_take_compact(&perfetto->types, shape);
	if (bundle->has_compact_wakings)
		types_take_compact(&perfetto->types,
				   bundle->head.has_waking_flags ? WAKING_WITH_FLAGS : WAKING_WITHOUT_FLAGS);
	cpu_lanes_take_bundle(perfetto, sequence, sequence_pointers(perfetto, sequence), scanned);
}

/* Counters are whole in themselves, so a loss among them makes no answer wrong, and needs no row. */
static void make_rows(struct perfetto *perfetto, struct sequence *sequence, const struct packet *packet,
		      const struct row_origin *origin)
{
	if (packet->kind != PACKET_TRACK_EVENT && packet->kind != PACKET_SAMPLE) {
		counters_take(perfetto, packet, origin);
		return;
	}
	if (sequence->has_untold_loss)
		made_rows_add_loss(perfetto, packet->kind == PACKET_SAMPLE ? FAMILY_SAMPLES : FAMILY_TRACKS, origin,
				   COUNT_UNKNOWN);
	sequence->has_untold_loss = false;
	if (packet->kind == PACKET_SAMPLE)
		samples_take(perfetto, sequence, packet, *origin);
	else if (!tracks_take_event(perfetto, sequence, packet, *origin))
		perfetto->facts.omissions[OMITTED_FOR_KIND]++;
}

static void take_packet(struct perfetto *perfetto, const struct scanned_packet *scanned)
{
	const struct packet *packet = &scanned->packet;
	uint64_t *omissions = perfetto->facts.omissions;

	trace_facts_take(perfetto, packet);
	omissions[OMITTED_FOR_MACHINE] += packet->machine != 0;
	if (packet->machine || packet_is_compressed(packet))
		return;
	struct sequence *sequence = sequences_take(perfetto, packet);
	struct row_origin origin = { .offset = scanned->offset, .task = TASK_UNKNOWN, .cpu = CPU_UNKNOWN };

	if (packet->kind == PACKET_CLOCK_SNAPSHOT) {
		clocks_take_snapshot(&perfetto->clocks, packet);
		return;
	}
	/* On a clock that counts differences, the time of every packet adds up. */
	bool has_time = packet->has_timestamp && clocks_convert(&perfetto->clocks, packet,
								packet->clock ?: sequence->default_clock, &origin.time);

	if (packet->kind == PACKET_FTRACE_BUNDLE)
		take_bundle(perfetto, sequence, scanned);
	else if (packet->kind == OWN_MESSAGE)
		own_parts_take(perfetto, packet->data);
	else if (packet->kind == PACKET_TRACK_DESCRIPTOR)
		tracks_take_descriptor(perfetto, packet);
	else if (packet->kind == PACKET_THREAD_DESCRIPTOR)
		tracks_take_thread_of_sequence(perfetto, sequence, packet);
	else if (packet->is_for_perfetto)
		return;
	else if (packet_kind_makes_rows(packet->kind) && packet->needs_state && !sequence->has_state)
		omissions[OMITTED_FOR_STATE]++;
	else if (packet_kind_makes_rows(packet->kind) && !has_time)
		omissions[OMITTED_FOR_TIME]++;
	else if (packet_kind_makes_rows(packet->kind))
		make_rows(perfetto, sequence, packet, &origin);
}

static void prescan_item(void *context, struct ordered_queue_item *item)
{
	const struct scan *scan = context;

	prescan_packets(scan->perfetto, item->subject, text_slice(&item->input), &item->fault);
}

static bool take_item(void *context, struct ordered_queue_item *item)
{
	struct scan *scan = context;
	struct perfetto *perfetto = scan->perfetto;
	struct packet_run *run = item->subject;

	if (item->fault.is_set)
		return error_set(scan->err, item->fault.offset, "%s", item->fault.text);
	if (run->damage.is_set)
		cpu_lanes_take_damage(perfetto, &run->damage);
	vec_each(sighting, run->sightings)
		types_take_sighting(&perfetto->types, sighting);
	vec_each(scanned, run->packets) {
		if (scanned->damage)
			cpu_lanes_take_damage(perfetto, scanned->damage);
		else
			take_packet(perfetto, scanned);
	}
	packet_run_free(run);
	scan->runs_taken++;
	if (perfetto->own_parts.version > OWN_VERSION)
		return error_set(scan->err, NO_OFFSET,
				 "a later trnav has written it, in a form that this one cannot read");
	return perfetto->types.shapes.count < MAX_TYPES ||
	       error_set(scan->err, NO_OFFSET, "there are more kinds of event than the limit of %d", MAX_TYPES);
}

/* Returns false when there is no more to put, or on a failure. */
static bool put_next_run(struct scan *scan, struct ordered_queue *queue, struct text *bytes)
{
	struct packet_cutter *cutter = &scan->perfetto->cutter;
	struct error fault = { 0 };
	enum cut_result result = packet_cutter_next(cutter, bytes, &fault);

	if (result == CUT_FAILED)
		return error_set(scan->err, fault.offset, "%s", fault.text);
	if (result == CUT_NOTHING)
		return false;
	struct packet_run *run = NEW(struct packet_run);

	if (result == CUT_DAMAGE)
		bytes->len = 0;
	*run = (struct packet_run){ .offset = cutter->offset - bytes->len, .damage = fault };
	vec_push(scan->runs, run);
	return ordered_queue_put(queue, run, bytes);
}

bool scan_packets(struct perfetto *perfetto, uint64_t enough, struct error *err)
{
	struct source *source = perfetto->source;
	struct packet_cutter *cutter = &perfetto->cutter;
	uint64_t wanted = (MIN(enough, cutter->end) - cutter->offset) / BYTES_PER_THREAD + 1;
	unsigned threads = source->options.threads ?: pool_default_threads();
	struct scan scan = { .perfetto = perfetto, .err = err };
	struct ordered_queue queue = { .pool = pool_new((unsigned)MIN(wanted, threads), source->recording->is_staging),
				       .context = &scan,
				       .work = prescan_item,
				       .finish = take_item };
	SCOPED(text) bytes = { 0 };

	while (cutter->offset < enough && source_goes_on(source, "reading packets", cutter->offset, cutter->end, err) &&
	       put_next_run(&scan, &queue, &bytes))
		continue;
	if (!err->is_set)
		ordered_queue_drain(&queue);
	ordered_queue_free(&queue);
	pool_free(queue.pool);
	for (size_t i = scan.runs_taken; i < scan.runs.count; i++)
		packet_run_free(scan.runs.at[i]);
	vec_free(scan.runs);
	return !err->is_set;
}
