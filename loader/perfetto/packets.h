/*
 * The framing of a Perfetto trace: packets end to end, of which some hold others, compressed. This module knows nothing
 * of the reader's state, so that a writer can use it to go through a source's own packets.
 */
#pragma once

#include "base/io/file.h"
#include "loader/perfetto/own_form.h"
#include "loader/perfetto/schema.h"
#include "loader/perfetto/wire.h"

/* What any packet says. The slices point into its bytes. */
struct packet {
	struct slice bytes; /* all of it, without its framing */
	uint32_t kind;	    /* the number of the field that holds @data; 0 if there is none */
	struct slice data, interned, defaults;
	uint64_t timestamp;
	uint32_t sequence, clock, machine;
	bool has_timestamp, has_defaults;
	bool clears_state, needs_state; /* its sequence's interned data and defaults */
	bool follows_drop;		/* packets were lost before it, unless it is the first of its sequence */
	bool is_first;
	bool is_for_perfetto; /* see own_form.h */
};

/* Do a file's first bytes look like packets? */
bool packets_recognise(struct slice head);

/* Takes one packet's bytes off the front. Returns false, and takes nothing, unless a whole one is there. */
bool packet_take(struct slice *rest, struct slice *bytes);

/* Returns false if the bytes are not a packet's. */
bool packet_parse(struct slice bytes, struct packet *packet);

static inline bool packet_is_compressed(const struct packet *packet)
{
	return packet->kind == PACKET_ZLIB || packet->kind == PACKET_ZSTD;
}

static inline uint32_t packet_default_clock(const struct packet *packet)
{
	return (uint32_t)wire_number(packet->defaults, DEFAULTS_CLOCK);
}

static inline uint64_t packet_default_track(const struct packet *packet)
{
	return wire_number(wire_bytes(packet->defaults, DEFAULTS_TRACK_EVENT), TRACK_EVENT_TRACK);
}

/* Puts the packets that a compressed one holds, with their framing, into an empty @out. */
bool packet_unpack(const struct packet *packet, struct text *out, struct error *err);

/* Returns what such a packet holds, in a few words, or NULL if that is not known. */
const char *packet_kind_name(uint32_t kind);

/* A cutter cuts a file into runs of whole packets, and finds the next packet after damage. */
struct packet_cutter {
	const struct file *file;
	uint64_t offset, end;
	bool may_grow; /* so a packet that reaches past @end is waited for */

	/* The rest starts as zeros, and serves after damage. */
	bool is_lost; /* no packet has been found since */
	struct text window;
	uint64_t window_offset, run_size, read_in_vain;
};

enum cut_result { CUT_PACKETS, CUT_DAMAGE, CUT_NOTHING, CUT_FAILED };

/* Replaces @out with the run that begins at cutter->offset, and moves that on. @fault tells of damage or failure. */
enum cut_result packet_cutter_next(struct packet_cutter *cutter, struct text *out, struct error *fault);
void packet_cutter_free(struct packet_cutter *cutter);
