#include "loader/ctf/packet.h"

#include <inttypes.h>

enum {
	USUAL_HEADER_SIZE = 256,
	LARGEST_HEADER = 64 << 10,
	HEADER_ALLOWANCE = 4096, /* on top of one field for each byte */
	SEARCH_STEP = 256 << 10,
	MOST_FALSE_STARTS = 1000,
};

#define LARGEST_PACKET_BITS (UINT64_C(1) << 60)

void ctf_window_close(struct ctf_window *window)
{
	if (window->is_open)
		file_close(&window->file);
	window->is_open = false;
}

void ctf_window_on(struct ctf_window *window, const struct ctf_file *file)
{
	ctf_window_close(window);
	window->of = file;
	window->offset = window->bytes.len = 0;
	text_room(&window->bytes, 0);
}

void ctf_window_free(struct ctf_window *window)
{
	ctf_window_close(window);
	text_free(&window->bytes);
}

static bool open_again(struct ctf_window *window, struct error *err)
{
	const struct stat *then = &window->of->status, *now = &window->file.status;

	if (!(window->is_open = file_open(&window->file, window->of->path, err)))
		return false;
	if (now->st_ino == then->st_ino && now->st_dev == then->st_dev)
		return true;
	ctf_window_close(window);
	return error_set(err, NO_OFFSET, "the file has been replaced since it was opened");
}

bool ctf_window_cover(struct ctf_window *window, uint64_t offset, uint64_t size, struct error *err)
{
	uint64_t left = ctf_file_size(window->of) - MIN(offset, ctf_file_size(window->of));

	size = MIN(size, left);
	if (offset >= window->offset && offset + size <= window->offset + window->bytes.len)
		return true;
	window->offset = offset;
	window->bytes.len = 0;
	return (window->is_open || open_again(window, err)) &&
	       file_append(&window->file, offset, size, &window->bytes, err);
}

void ctf_window_lend(const struct ctf_window *window, uint64_t offset, uint64_t end, struct ctf_cursor *cursor)
{
	uint64_t first = MAX(offset, window->offset);

	cursor->data = window->bytes.at + (first - window->offset);
	cursor->origin = first - offset;
	cursor->end = MIN(end, (window->offset + window->bytes.len - offset) * 8);
	cursor->fault = CTF_SOUND;
}

static bool identify(const struct ctf_trace *trace, uint64_t offset, struct ctf_packet *packet, struct error *err)
{
	const struct ctf_cursor *cursor = &packet->cursor;
	uint64_t id = cursor->roles[CTF_STREAM_CLASS];
	uint32_t number = ctf_packet_has(packet, CTF_STREAM_CLASS) || trace->streams.count != 1
				  ? idmap_find(&trace->stream_ids, id)
				  : 0;

	if (ctf_packet_has(packet, CTF_MAGIC) && cursor->roles[CTF_MAGIC] != CTF_PACKET_MAGIC)
		return error_set(err, offset, "a packet lacks its signature");
	if (cursor->uuid.len && trace->metadata.has_uuid &&
	    memcmp(cursor->uuid.at, trace->metadata.uuid, CTF_UUID_SIZE) != 0)
		return error_set(err, offset, "a packet has another UUID than the metadata");
	if (number == IDMAP_ABSENT)
		return error_set(err, offset, "a packet is of stream class %" PRIu64 ", which the metadata lacks", id);
	packet->plan = &trace->streams.at[number];
	return true;
}

/* A packet that tells neither size is the rest of its file. */
static bool measure(const struct ctf_file *file, uint64_t offset, struct ctf_packet *packet, struct error *err)
{
	const uint64_t *roles = packet->cursor.roles;
	bool has_size = ctf_packet_has(packet, CTF_PACKET_SIZE), has_content = ctf_packet_has(packet, CTF_CONTENT_SIZE);
	uint64_t bits = (ctf_file_size(file) - offset) * 8;

	if (has_size || has_content)
		bits = roles[has_size ? CTF_PACKET_SIZE : CTF_CONTENT_SIZE];

	packet->content_end = has_content ? roles[CTF_CONTENT_SIZE] : bits;
	packet->size = (bits + 7) / 8;
	if (!bits || bits > LARGEST_PACKET_BITS || packet->content_end > bits ||
	    packet->content_end < packet->cursor.at)
		return error_set(err, offset, "a packet claims %" PRIu64 " bits of content in %" PRIu64,
				 packet->content_end, bits);
	if (file->plan && file->plan != packet->plan)
		return error_set(err, offset, "a packet is of another stream class than the first");
	return true;
}

bool ctf_packet_read(struct ctf_window *window, uint64_t offset, struct ctf_packet *packet, struct error *err)
{
	const struct ctf_trace *trace = window->of->trace;
	struct ctf_cursor *cursor = &packet->cursor;

	/* The header's size is not known in advance, so an overrun is tried again with more bytes. */
	for (uint64_t size = USUAL_HEADER_SIZE;; size *= 16) {
		if (!ctf_window_cover(window, offset, size, err))
			return false;
		*cursor = (struct ctf_cursor){ .allowance = HEADER_ALLOWANCE + (int64_t)size };
		ctf_window_lend(window, offset, size * 8, cursor);
		if (trace->packet_header)
			ctf_take(cursor, trace->packet_header, NULL);
		if (!cursor->fault && !identify(trace, offset, packet, err))
			return false;
		if (!cursor->fault && packet->plan->packet_context)
			ctf_take(cursor, packet->plan->packet_context, NULL);
		if (!cursor->fault)
			return measure(window->of, offset, packet, err);
		if (cursor->fault != CTF_OVERRUN)
			return ctf_describe_fault(cursor, offset, err) || error_wrap(err, "a packet's header");
		if (offset + size >= ctf_file_size(window->of))
			return error_set(err, offset, "the file is cut off in a packet's header");
		if (size == LARGEST_HEADER)
			return error_set(err, offset, "a packet's header is larger than the limit of %d bytes",
					 LARGEST_HEADER);
	}
}

uint64_t ctf_packet_find(struct ctf_window *window, uint64_t from, uint64_t until)
{
	const struct ctf_node *header = window->of->trace->packet_header;
	const struct ctf_node *first = header ? header->children : NULL;
	struct ctf_packet packet;
	char magic[sizeof(uint64_t)];

	if (!first || !(first->roles >> CTF_MAGIC & 1))
		return until;
	store_unsigned(magic, CTF_PACKET_MAGIC, 4, first->is_big_endian != HOST_IS_BIG_ENDIAN);
	for (unsigned false_starts = 0; from < until && false_starts < MOST_FALSE_STARTS;) {
		/* Steps are short after a false match, as each one reads the file again. */
		uint64_t step = MIN(until - from, false_starts ? LARGEST_HEADER / 16U : (unsigned)SEARCH_STEP);

		if (!ctf_window_cover(window, from, step + 3, &(struct error){ 0 }))
			break;
		struct slice bytes = slice_from(text_slice(&window->bytes), from - window->offset);
		const char *found = memmem(bytes.at, MIN(bytes.len, step + 3), magic, 4);

		from += found ? (uint64_t)(found - bytes.at) : step;
		if (found && ctf_packet_read(window, from, &packet, &(struct error){ 0 }))
			return from;
		from += !!found;
		false_starts += !!found;
	}
	return until;
}
