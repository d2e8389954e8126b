#include "loader/perfetto/packets.h"

#include <inttypes.h>

#include "base/io/unpacker.h"
#include "base/text/number.h"

enum {
	RUN_SIZE = 256 << 10,
	SHORTEST_RUN = 256,
	MOST_READS_IN_VAIN = 64,
	SEARCH_SIZE = 1 << 20,
	TELLING_PART = 256,
	LARGEST_PACKET = 256 << 20,
	LONGEST_FRAMING = 1 + LONGEST_VARINT,
	MOST_FIELDS = 64, /* which also keeps the search for a packet linear */
	/* These stop decompression bombs. */
	LARGEST_RATIO = 1000,
	SIZE_AT_ANY_RATIO = 64 << 10,
};

/* Takes the framing off the front. Returns false if there is none. */
static bool take_framing(struct wire *wire, uint64_t *size)
{
	if (wire->at == wire->end || *wire->at++ != WIRE_TAG(TRACE_PACKET, WIRE_BYTES))
		return false;
	*size = wire_varint(wire);
	return !wire->has_failed && *size <= LARGEST_PACKET;
}

bool packet_take(struct slice *rest, struct slice *bytes)
{
	struct wire wire = wire_of(*rest);
	uint64_t size;

	if (!take_framing(&wire, &size))
		return false;
	*bytes = wire_take(&wire, size);
	if (!wire.has_failed)
		*rest = (struct slice){ .at = wire.at, .len = (size_t)(wire.end - wire.at) };
	return !wire.has_failed;
}

/* Returns false if the field is not one of the numbers that any packet may have. */
static bool take_common_number(struct packet *packet, const struct wire_field *field)
{
	switch (field->number) {
	case PACKET_TIMESTAMP:
		packet->timestamp = field->value;
		packet->has_timestamp = true;
		return true;
	case PACKET_SEQUENCE:
		packet->sequence = (uint32_t)field->value;
		return true;
	case PACKET_CLOCK:
		packet->clock = (uint32_t)field->value;
		return true;
	case PACKET_MACHINE:
		packet->machine = (uint32_t)field->value;
		return true;
	case PACKET_FLAGS:
		packet->clears_state |= field->value & SEQUENCE_CLEARS_STATE;
		packet->needs_state = field->value & SEQUENCE_NEEDS_STATE;
		return true;
	case PACKET_STATE_CLEARED:
		packet->clears_state |= !!field->value;
		return true;
	case PACKET_PREVIOUS_DROPPED:
		packet->follows_drop = field->value;
		return true;
	case PACKET_IS_FIRST:
		packet->is_first = field->value;
		return true;
	case PACKET_IS_FOR_PERFETTO:
		packet->is_for_perfetto = field->value;
		return true;
	default:
		return field->number == PACKET_UID || field->number == PACKET_PID;
	}
}

/* Returns false if no packet has such a field. A later version may add numbers, but only high ones are free. */
static bool take_field(struct packet *packet, const struct wire_field *field)
{
	if (take_common_number(packet, field))
		return field->type == WIRE_VARINT;
	if (field->type != WIRE_BYTES)
		return field->number > PACKET_MACHINE;
	if (field->number == PACKET_INTERNED) {
		packet->interned = field->bytes;
	} else if (field->number == PACKET_DEFAULTS) {
		packet->defaults = field->bytes;
		packet->has_defaults = true;
	} else if (!packet->kind || !packet_kind_name(packet->kind)) {
		packet->kind = field->number;
		packet->data = field->bytes;
	}
	return true;
}

bool packet_parse(struct slice bytes, struct packet *packet)
{
	struct wire wire = wire_of(bytes);
	struct wire_field field;

	*packet = (struct packet){ .bytes = bytes };
	for (int count = 0; wire_next(&wire, &field); count++)
		if (count == MOST_FIELDS || !take_field(packet, &field))
			return false;
	return !wire.has_failed;
}

/* A packet need not be of any kind: it may only give names or defaults to the later packets of its sequence. */
static bool is_known_content(uint32_t number)
{
	return packet_kind_name(number) || number == PACKET_INTERNED || number == PACKET_DEFAULTS;
}

/* Could the bytes be the start of a packet of that size? Its fields must lead up to one with known content. */
static bool may_begin_packet(struct slice bytes, uint64_t size)
{
	struct wire wire = wire_of(bytes);
	struct packet packet = { 0 };

	while (wire.at < wire.end) {
		struct wire ahead = wire;
		struct wire_field field = { 0 };

		if (wire_next(&wire, &field)) {
			if (!take_field(&packet, &field))
				return false;
		} else if (field.type == WIRE_BYTES) {
			wire_varint(&ahead);
			return is_known_content(field.number) && wire_varint(&ahead) < size;
		}
	}
	return packet_kind_name(packet.kind) || packet.interned.len || packet.has_defaults;
}

bool packets_recognise(struct slice head)
{
	struct slice bytes;
	struct packet packet;
	uint64_t size;
	int count = 0;

	/* Three packets are proof enough, or one that is plainly a recorder's, and damage may follow. */
	for (; count < 3 && packet_take(&head, &bytes); count++) {
		if (!packet_parse(bytes, &packet))
			return false;
		if (packet.sequence && packet_kind_name(packet.kind))
			return true;
	}
	struct wire wire = wire_of(head);

	if (count)
		return count == 3 || !head.len || head.at[0] == WIRE_TAG(TRACE_PACKET, WIRE_BYTES);
	/* A text may begin with a newline too, so a little of a packet proves nothing. */
	return head.len >= TELLING_PART && take_framing(&wire, &size) &&
	       may_begin_packet(slice_from(head, (size_t)(wire.at - head.at)), size);
}

bool packet_unpack(const struct packet *packet, struct text *out, struct error *err)
{
	struct unpacker *unpacker = unpacker_new(packet->data) ?: unpacker_new_zlib();
	uint64_t most = MIN(SIZE_AT_ANY_RATIO + (uint64_t)packet->data.len * LARGEST_RATIO, LARGEST_PACKET);
	bool is_whole = unpacker_all(unpacker, packet->data, most, out, err);

	unpacker_free(unpacker);
	return is_whole;
}

const char *packet_kind_name(uint32_t kind)
{
	// clang-format off
	static const char *const names[] = {
		[1] = "ftrace events", [2] = "process tree", [4] = "inode map", [5] = "Chrome events",
		[6] = "clock snapshot", [7] = "system counters", [9] = "process counters", [11] = "track event",
		[33] = "configuration", [34] = "ftrace statistics", [35] = "trace statistics", [36] = "sync marker",
		[37] = "heap profile", [38] = "battery counters", [39] = "Android log", [40] = "power rails",
		[43] = "process descriptor", [44] = "thread descriptor", [45] = "system info", [46] = "trigger",
		[47] = "package list", [49] = "metatrace", [50] = "zlib packets", [51] = "Chrome metadata",
		[52] = "GPU counters", [53] = "GPU render stage", [54] = "streaming profile", [56] = "heap graph",
		[57] = "graphics frame", [60] = "track descriptor", [61] = "module symbols", [64] = "deobfuscation map",
		[66] = "stack sample", [67] = "CPU info", [68] = "smaps", [69] = "service event", [70] = "display state",
		[71] = "GPU memory", [72] = "extension descriptor", [73] = "memory snapshot", [76] = "frame timeline",
		[77] = "energy estimate", [78] = "UI state", [83] = "game interventions", [84] = "statsd atom",
		[86] = "Android properties", [88] = "network packet", [89] = "trace UUID", [91] = "state residency",
		[92] = "network packets", [95] = "ETW events", [107] = "remote clock sync", [115] = "kernel wakelocks",
		[117] = "generic task state", [118] = "generic CPU frequency", [120] = "generic task rename",
		[122] = "generic process tree", [124] = "provenance", [126] = "attributes", [132] = "journald event",
		[133] = "zstd packets", [135] = "generic stack sample",
	};
	// clang-format on

	if (kind == OWN_MESSAGE)
		return "trnav's additions";
	return kind < COUNT_OF(names) ? names[kind] : NULL;
}

static bool read_ahead(const struct packet_cutter *cutter, uint64_t size, struct text *out, struct error *fault)
{
	out->len = 0;
	return file_append(cutter->file, cutter->offset, MIN(size, cutter->end - cutter->offset), out, fault);
}

/* Messages inside a packet have the same framing, so this wants two packets in a row, or one that ends the bytes. */
static bool is_place_to_resume(struct slice rest)
{
	struct slice bytes;
	struct packet packet;

	for (int count = 0; count < 2 && rest.len; count++)
		if (!packet_take(&rest, &bytes) || !packet_parse(bytes, &packet) ||
		    !(packet.sequence || packet_is_compressed(&packet) ||
		      (packet_kind_name(packet.kind) && bytes.len > 64)))
			return false;
	return true;
}

/* Returns the bytes from the offset on, of which those past SEARCH_SIZE are only for a packet to reach into. */
static bool load_window(struct packet_cutter *cutter, struct slice *rest, struct error *fault)
{
	uint64_t wanted_end = MIN(cutter->end, cutter->window_offset + 2 * (uint64_t)SEARCH_SIZE);

	if (cutter->offset >= cutter->window_offset + SEARCH_SIZE ||
	    cutter->window_offset + cutter->window.len < wanted_end) {
		cutter->window_offset = cutter->offset;
		if (!read_ahead(cutter, 2 * (uint64_t)SEARCH_SIZE, &cutter->window, fault))
			return false;
	}
	*rest = slice_from(text_slice(&cutter->window), (size_t)(cutter->offset - cutter->window_offset));
	return true;
}

/* Moves on to the next packet, or else as far as is safe. */
static bool find_packet(struct packet_cutter *cutter, struct error *fault)
{
	struct slice rest;

	while (cutter->is_lost && cutter->offset < cutter->end) {
		if (!load_window(cutter, &rest, fault))
			return false;
		bool is_last = cutter->offset + rest.len == cutter->end;
		size_t at = 0, searched = is_last ? rest.len : rest.len - SEARCH_SIZE;

		while (at < searched && !is_place_to_resume(slice_from(rest, at)))
			at++;
		cutter->is_lost = at == searched;
		if (cutter->is_lost && is_last && cutter->may_grow)
			break;
		cutter->offset += at;
	}
	return true;
}

/* Returns the length of the whole packets at the front. After a wrong length, the next would be looked for amiss. */
static size_t length_of_run(struct slice run)
{
	struct slice rest = run, bytes;
	struct packet packet;
	size_t length = 0;

	while (packet_take(&rest, &bytes) && packet_parse(bytes, &packet))
		length = run.len - rest.len;
	return length;
}

/* Reads stay short for a while, so that a file with damage everywhere is not read many times over. */
static enum cut_result lose_track(struct packet_cutter *cutter)
{
	cutter->run_size = SHORTEST_RUN;
	cutter->offset++;
	cutter->is_lost = true;
	return CUT_DAMAGE;
}

enum cut_result packet_cutter_next(struct packet_cutter *cutter, struct text *out, struct error *fault)
{
	cutter->run_size = MIN(2 * (cutter->run_size ?: RUN_SIZE), RUN_SIZE);
	if (!find_packet(cutter, fault) || !read_ahead(cutter, cutter->run_size, out, fault))
		return CUT_FAILED;
	if (cutter->is_lost || !out->len)
		return CUT_NOTHING;
	struct wire wire = wire_of(text_slice(out));
	uint64_t left = cutter->end - cutter->offset, size = 0;
	bool is_framed = take_framing(&wire, &size);

	size += (uint64_t)(wire.at - out->at);
	if (is_framed ? size > left : wire.has_failed && left < LONGEST_FRAMING) {
		if (cutter->may_grow)
			return CUT_NOTHING;
		error_set(fault, cutter->offset, "a packet is cut off after %s byte%s", grouped(left).text,
			  plural(left));
		return lose_track(cutter);
	}
	if (!is_framed && size > LARGEST_PACKET && size <= left) {
		error_set(fault, cutter->offset, "a packet is over the limit of %d MiB", LARGEST_PACKET >> 20);
		return lose_track(cutter);
	}
	/* False lengths could each have most of the file read. So after many, a long packet is not believed. */
	bool is_worth_reading = size <= SHORTEST_RUN || cutter->read_in_vain / MOST_READS_IN_VAIN <= cutter->end;

	if (is_framed && size > out->len && is_worth_reading && !read_ahead(cutter, size, out, fault))
		return CUT_FAILED;
	size_t read = out->len;

	out->len = length_of_run(text_slice(out));
	if (!out->len) {
		cutter->read_in_vain += read;
		error_set(fault, cutter->offset,
			  is_framed ? "a packet's fields make no sense" : "no packet begins here");
		return lose_track(cutter);
	}
	cutter->offset += out->len;
	return CUT_PACKETS;
}

void packet_cutter_free(struct packet_cutter *cutter)
{
	text_free(&cutter->window);
}
