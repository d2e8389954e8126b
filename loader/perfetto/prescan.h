/* The work on a run of packets that needs no other run: it unpacks them, and checks and sums up each bundle. */
#pragma once

#include "loader/perfetto/packets.h"
#include "loader/perfetto/running.h"
#include "loader/perfetto/types.h"

struct perfetto;

/* What the scan needs to know of a bundle. */
struct bundle_summary {
	struct bundle_head head;
	uint64_t offset; /* of its bytes, in the file or in the spool */
	uint32_t size, event_count;
	int64_t earliest, latest;
	struct running_task after;
	bool is_spooled, has_errors, has_compact_switches, has_compact_wakings;
};

struct scanned_packet {
	struct packet packet;
	uint64_t offset; /* in the file; of the compressed packet, if it was inside one */
	struct bundle_summary bundle;
	struct error *damage; /* if it is set, the packet cannot be used */
};

struct packet_run {
	uint64_t offset;
	struct error damage; /* if it is set, the run is bytes that hold no packet */
	VEC(struct scanned_packet) packets;
	VEC(struct text) unpacked;
	struct idmap keys;
	VEC(struct sighting) sightings;
};

/* Any thread may call it. The run then points into @bytes. @err is set only for a failure that is not damage. */
void prescan_packets(struct perfetto *perfetto, struct packet_run *run, struct slice bytes, struct error *err);

void packet_run_free(struct packet_run *run);
