#include "loader/perfetto/prescan.h"

#include "base/threads/per_thread.h"
#include "loader/perfetto/perfetto.h"

/* No real packet shrinks to under a byte, so a compressed one that holds far more packets than bytes is a bomb. */
enum { PACKETS_OF_ANY_SIZE = 256 };

DEFINE_PER_THREAD(thread_bundle, struct bundle, bundle_free)

static struct sighting *sighting_of(struct packet_run *run, const struct bundle *bundle,
				    const struct ftrace_event *event)
{
	uint64_t key = bundle_event_key(bundle, event);
	uint32_t place = idmap_add(&run->keys, key);

	if (UNLIKELY(place == run->sightings.count)) {
		const struct descriptor *descriptor = bundle_descriptor(bundle, event);

		vec_push(run->sightings,
			 (struct sighting){ .key = key,
					    .number = event->number,
					    .is_own = bundle->head.own.len,
					    .description = descriptor ? descriptor->bytes : event->body });
	}
	return &run->sightings.at[place];
}

/* Notes which fields the event has. Returns false if its body is not made of fields. */
static inline bool note_fields(struct sighting *sighting, struct slice body)
{
	struct wire wire = wire_of(body);
	struct wire_field field;
	uint64_t numbers = 0, strings = 0;

	while (wire_next(&wire, &field)) {
		uint64_t bit = field.number < 64 ? UINT64_C(1) << field.number : 0;

		numbers |= bit;
		strings |= field.type == WIRE_BYTES ? bit : 0;
	}
	if (UNLIKELY(wire.has_failed))
		return false;
	sighting->numbers |= numbers;
	sighting->strings |= strings;
	return true;
}

static void add_compact_times(struct bundle_summary *summary, const struct compact_events *events)
{
	if (!events->all.count)
		return;
	summary->earliest = MIN(summary->earliest, events->all.at[0].time);
	summary->latest = MAX(summary->latest, vec_last(events->all)->time);
	summary->event_count += (uint32_t)events->all.count;
}

/* Returns what is wrong with the bundle, or NULL. */
static const char *sum_up_bundle(struct packet_run *run, struct slice bytes, struct bundle_summary *summary)
{
	struct bundle *bundle = thread_bundle();
	const char *fault = bundle_parse(bundle, bytes);
	int64_t earliest = INT64_MAX, latest = 0;

	if (fault)
		return fault;
	vec_each(event, bundle->events) {
		if (event->number != EVENT_OWN_LOSS && !note_fields(sighting_of(run, bundle, event), event->body))
			return "an event's fields make no sense";
		earliest = MIN(earliest, event->time);
		latest = MAX(latest, event->time);
	}
	*summary = (struct bundle_summary){ .head = bundle->head,
					    .size = (uint32_t)bytes.len,
					    .event_count = (uint32_t)bundle->events.count,
					    .earliest = earliest,
					    .latest = latest,
					    .after = running_task_after(bundle),
					    .has_errors = bundle->error_times.count,
					    .has_compact_switches = bundle->switches.all.count,
					    .has_compact_wakings = bundle->wakings.all.count };
	add_compact_times(summary, &bundle->switches);
	add_compact_times(summary, &bundle->wakings);
	return NULL;
}

static void add_damage(struct packet_run *run, uint64_t offset, const char *what, const char *fault)
{
	struct error *damage = NEW(struct error);

	error_set(damage, offset, "%s is damaged: %s", what, fault);
	vec_push(run->packets, (struct scanned_packet){ .offset = offset, .damage = damage });
}

/* @data_offset is where the packet's data is stored. */
static void add_packet(struct packet_run *run, struct scanned_packet scanned, uint64_t data_offset, bool is_spooled)
{
	const char *fault = NULL;

	if (scanned.packet.kind == PACKET_FTRACE_BUNDLE && !scanned.packet.machine)
		fault = sum_up_bundle(run, scanned.packet.data, &scanned.bundle);
	scanned.bundle.offset = data_offset;
	scanned.bundle.is_spooled = is_spooled;
	if (fault)
		add_damage(run, scanned.offset, "a bundle of events", fault);
	else
		vec_push(run->packets, scanned);
}

static void add_compressed(struct perfetto *perfetto, struct packet_run *run, const struct scanned_packet *outer,
			   struct error *err)
{
	struct scanned_packet inner = { .offset = outer->offset };
	size_t room = PACKETS_OF_ANY_SIZE + outer->packet.data.len;
	struct error damage = { 0 };
	struct text plain = { 0 };
	struct slice bytes;
	uint64_t spooled_at;

	/* Nothing in it is believed unless its checksum holds. */
	if (!packet_unpack(&outer->packet, &plain, &damage)) {
		add_damage(run, outer->offset, "a compressed packet", damage.text);
		text_free(&plain);
		return;
	}
	vec_push(run->unpacked, plain);
	vec_push(run->packets, *outer);
	if (!perfetto_spool(perfetto, text_slice(&plain), &spooled_at, err))
		return;
	for (struct slice rest = text_slice(&plain); rest.len; room--) {
		if (!room || !packet_take(&rest, &bytes) || !packet_parse(bytes, &inner.packet) ||
		    packet_is_compressed(&inner.packet)) {
			add_damage(run, outer->offset, "a compressed packet",
				   room ? "the packets in it make no sense" : "it holds too many packets");
			return;
		}
		add_packet(run, inner, inner.packet.kind ? spooled_at + (uint64_t)(inner.packet.data.at - plain.at) : 0,
			   true);
	}
}

void prescan_packets(struct perfetto *perfetto, struct packet_run *run, struct slice bytes, struct error *err)
{
	struct scanned_packet scanned = { .offset = run->offset };
	struct slice rest = bytes, packet;

	while (!err->is_set && packet_take(&rest, &packet) && packet_parse(packet, &scanned.packet)) {
		if (packet_is_compressed(&scanned.packet))
			add_compressed(perfetto, run, &scanned, err);
		else if (packet.len)
			add_packet(run, scanned,
				   scanned.packet.kind ? run->offset + (uint64_t)(scanned.packet.data.at - bytes.at)
						       : 0,
				   false);
		scanned.offset = run->offset + (bytes.len - rest.len);
	}
}

void packet_run_free(struct packet_run *run)
{
	vec_each(scanned, run->packets)
		free(scanned->damage);
	vec_each(plain, run->unpacked)
		text_free(plain);
	vec_free(run->packets);
	vec_free(run->unpacked);
	vec_free(run->sightings);
	idmap_free(&run->keys);
	free(run);
}
