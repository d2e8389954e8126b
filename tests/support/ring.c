#include "tests/support/ring.h"

#include <assert.h>

#include "loader/tracecmd/layout.h"

static size_t header_size(const struct made_ring *ring)
{
	return 8 + ring->layouts->machine.long_size;
}

static char *open_page(const struct made_ring *ring)
{
	return ring->pages.at + ring->pages.len - ring->page_size;
}

static size_t room_left(const struct made_ring *ring)
{
	return ring->page_size - header_size(ring) - ring->used - (ring->lost ? ring->layouts->machine.long_size : 0);
}

/* Append to the open page, and keep its commit word and its count of lost events right. */
static void commit(struct made_ring *ring, struct slice bytes)
{
	struct machine machine = ring->layouts->machine;
	char *data = open_page(ring) + header_size(ring);

	assert(bytes.len <= room_left(ring));
	memcpy(data + ring->used, bytes.at, bytes.len);
	ring->used += bytes.len;
	/* The kernel's flag is an int, so it spreads through the top of a long. */
	patch_integer(open_page(ring) + 8, machine, (uint64_t)(int32_t)ring->commit_flags | ring->used,
		      machine.long_size);
	if (ring->lost)
		patch_integer(data + ring->used, machine, ring->lost, machine.long_size);
}

static void commit_word(struct made_ring *ring, uint32_t word)
{
	char bytes[4];

	patch_integer(bytes, ring->layouts->machine, word, 4);
	commit(ring, (struct slice){ bytes, 4 });
}

static void commit_head(struct made_ring *ring, unsigned type_len, uint32_t delta)
{
	commit_word(ring,
		    ring->layouts->machine.is_big_endian ? type_len << RING_DELTA_BITS | delta : delta << 5 | type_len);
}

void ring_new_page(struct made_ring *ring, uint64_t time)
{
	text_repeat(&ring->pages, 0, ring->page_size);
	patch_integer(open_page(ring), ring->layouts->machine, time, 8);
	ring->has_open_page = true;
	ring->time = time;
	ring->used = ring->lost = ring->commit_flags = 0;
}

void ring_new_page_after_loss(struct made_ring *ring, uint64_t time, uint64_t lost)
{
	ring_new_page(ring, time);
	ring->lost = lost;
	ring->commit_flags = RING_EVENTS_LOST | (lost ? RING_LOST_COUNT_STORED : 0);
	commit(ring, slice_of(""));
}

void ring_add_record(struct made_ring *ring, unsigned type_len, uint32_t delta, uint32_t word)
{
	commit_head(ring, type_len, delta);
	commit_word(ring, word);
}

void ring_add_payload(struct made_ring *ring, uint64_t time, struct slice payload)
{
	if (!ring->has_open_page || time < ring->time || payload.len + 16 > room_left(ring))
		ring_new_page(ring, time);
	uint64_t delta = time - ring->time;

	if (delta >> RING_DELTA_BITS) {
		ring_add_record(ring, RING_TIME_EXTEND, delta % (1U << RING_DELTA_BITS),
				(uint32_t)(delta >> RING_DELTA_BITS));
		delta = 0;
	}
	if (payload.len / 4 > RING_LONGEST_SHORT_EVENT)
		ring_add_record(ring, 0, (uint32_t)delta, (uint32_t)payload.len + 4);
	else
		commit_head(ring, (unsigned)payload.len / 4, (uint32_t)delta);
	commit(ring, payload);
	ring->time = time;
}

void ring_add(struct made_ring *ring, uint64_t time, enum kernel_event event, int32_t task, struct data data)
{
	ring->payload.len = 0;
	layout_payload(&ring->layouts[event], task, data, &ring->payload);
	ring_add_payload(ring, time, text_slice(&ring->payload));
}

void ring_free(struct made_ring *ring)
{
	text_free(&ring->pages);
	text_free(&ring->payload);
}
