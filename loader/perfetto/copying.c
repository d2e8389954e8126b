#include "loader/perfetto/copying.h"

#include "loader/perfetto/perfetto.h"
#include "loader/perfetto/reader.h"
#include "loader/perfetto/scan.h"

struct walk {
	const struct perfetto *perfetto;
	bool (*visit)(void *context, const struct timed_packet *timed);
	void *context;
	struct packet_cutter cutter;
	struct clocks clocks;
	struct idmap sequence_ids;
	VEC(struct defaults {
		uint32_t clock;
		uint64_t track;
	}) defaults;
};

static void walk_free(struct walk *walk)
{
	packet_cutter_free(&walk->cutter);
	clocks_free(&walk->clocks);
	idmap_free(&walk->sequence_ids);
	vec_free(walk->defaults);
}

bool source_is_perfetto(const struct source *source)
{
	return source->reader == &perfetto_reader;
}

bool perfetto_buffer_is_of_packets(const struct buffer *buffer)
{
	for (size_t i = 0; source_is_perfetto(buffer->source) && i < FAMILY_COUNT; i++)
		if (strcmp(buffer->name, family_names[i]) == 0)
			return true;
	return false;
}

struct slice perfetto_system_info(const struct source *source)
{
	return text_slice(&((const struct perfetto *)source->reader_state)->facts.system);
}

bool perfetto_shows_boot_times(const struct source *source)
{
	uint32_t primary = ((const struct perfetto *)source->reader_state)->clocks.primary;

	return !source->added_time && (!primary || primary == PERFETTO_BOOTTIME);
}

static struct defaults defaults_for(struct walk *walk, const struct packet *packet)
{
	uint32_t number = idmap_add(&walk->sequence_ids, packet->sequence);

	if (number == walk->defaults.count)
		vec_push(walk->defaults, (struct defaults){ 0 });
	if (packet->clears_state || packet->has_defaults)
		walk->defaults.at[number] = (struct defaults){ .clock = packet_default_clock(packet),
							       .track = packet_default_track(packet) };
	return walk->defaults.at[number];
}

static bool is_summand(const struct tracks *tracks, const struct packet *packet, uint64_t default_track)
{
	if (packet->kind != PACKET_TRACK_EVENT)
		return false;
	struct wire_field uuid = wire_find(packet->data, TRACK_EVENT_TRACK);
	uint32_t number = idmap_find(&tracks->uuids, uuid.number ? uuid.value : default_track);

	return number != IDMAP_ABSENT && tracks->all.at[number].is_incremental;
}

static bool has_unread_content(const struct packet *packet)
{
	enum { SYNC_MARKER = 36, SERVICE_EVENT = 69, TRACE_UUID = 89 };

	if (!packet->kind || packet->kind == SYNC_MARKER || packet->kind == SERVICE_EVENT || packet->kind == TRACE_UUID)
		return false;
	return packet->machine || !scan_reads_kind(packet->kind);
}

static bool visit_packet(struct walk *walk, const struct packet *packet)
{
	struct defaults defaults = defaults_for(walk, packet);
	uint32_t clock = packet->clock ?: defaults.clock;
	struct timed_packet timed = { .packet = *packet,
				      .time = NO_TIME,
				      .makes_rows = !packet->machine && packet_kind_makes_rows(packet->kind),
				      .is_summand = is_summand(&walk->perfetto->tracks, packet, defaults.track),
				      .is_time_summand = packet->has_timestamp && clock >= PERFETTO_FIRST_PRIVATE_CLOCK,
				      .has_unread_content = has_unread_content(packet),
				      .progress = (double)walk->cutter.offset / (double)walk->cutter.end };
	int64_t time;

	if (!packet->machine && packet->kind == PACKET_CLOCK_SNAPSHOT)
		clocks_take_snapshot(&walk->clocks, packet);
	else if (!packet->machine && packet->has_timestamp && clocks_convert(&walk->clocks, packet, clock, &time))
		timed.time = perfetto_shown_time(walk->perfetto, time);
	return walk->visit(walk->context, &timed);
}

/* The reader has already told of any damage, so here it is only skipped. */
static bool visit_run(struct walk *walk, struct slice run)
{
	SCOPED(text) plain = { 0 };
	struct packet packet;
	struct slice bytes;

	while (packet_take(&run, &bytes) && packet_parse(bytes, &packet)) {
		if (!packet_is_compressed(&packet)) {
			if (!visit_packet(walk, &packet))
				return false;
			continue;
		}
		plain.len = 0;
		if (!packet_unpack(&packet, &plain, &(struct error){ 0 }))
			continue;
		for (struct slice rest = text_slice(&plain);
		     packet_take(&rest, &bytes) && packet_parse(bytes, &packet);)
			if (!packet_is_compressed(&packet) && !visit_packet(walk, &packet))
				return false;
	}
	return true;
}

bool perfetto_visit_packets(const struct source *source, bool (*visit)(void *context, const struct timed_packet *timed),
			    void *context, struct error *err)
{
	SCOPED(walk) walk = { .perfetto = source->reader_state,
			      .visit = visit,
			      .context = context,
			      .cutter = { .file = &source->file, .end = source->file.size } };
	SCOPED(text) run = { 0 };

	for (;;) {
		struct error fault = { 0 };
		enum cut_result result = packet_cutter_next(&walk.cutter, &run, &fault);

		if (result == CUT_FAILED)
			return error_set(err, fault.offset, "%s", fault.text);
		if (result == CUT_NOTHING)
			return true;
		if (result == CUT_PACKETS && !visit_run(&walk, text_slice(&run)))
			return false;
	}
}
