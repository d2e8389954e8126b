#include "export/dat/ring.h"

#include "loader/tracecmd/layout.h"

enum { WORD = 4, TIME_EXTEND_SIZE = 2 * WORD };

static size_t padded(size_t payload_size)
{
	return (payload_size + WORD - 1) / WORD * WORD;
}

static bool is_short(size_t payload_size)
{
	return payload_size <= (size_t)RING_LONGEST_SHORT_EVENT * WORD;
}

static size_t record_size(size_t payload_size)
{
	return (is_short(payload_size) ? WORD : 2 * WORD) + padded(payload_size);
}

bool ring_can_hold(const struct page_layout *layout, uint32_t page_size, size_t payload_size)
{
	return layout->header_size + record_size(payload_size) <= page_size;
}

/* A delta cannot hold a step back in time or a very long step, so those begin a new page, which has a full time. */
bool ring_has_room(const struct ring *ring, uint64_t time, size_t payload_size)
{
	uint64_t delta = ring->has_events ? time - ring->time : 0;
	size_t needed = record_size(payload_size) + (delta >> RING_DELTA_BITS ? TIME_EXTEND_SIZE : 0) +
			(ring->lost ? ring->layout->commit.size + DAT_CUT_LOSS_TIME_SIZE : 0);

	return ring->is_open && !(delta >> RING_STAMP_BITS) &&
	       ring->pages.len - ring->page_start + needed <= ring->page_size;
}

static void set_in_page(struct ring *ring, size_t offset, uint64_t value, unsigned size)
{
	char bytes[sizeof(value)];

	store_unsigned(bytes, value, size, ring->swap);
	memcpy(ring->pages.at + ring->page_start + offset, bytes, size);
}

static void open_page(struct ring *ring, uint64_t time)
{
	ring->is_open = true;
	ring->page_start = ring->pages.len;
	text_repeat(&ring->pages, 0, ring->layout->header_size);
	set_in_page(ring, 0, time, sizeof(time));
}

/* The kernel declares the two as bit fields, so their order in the word follows the byte order. */
static void put_head(struct ring *ring, uint32_t type_len, uint64_t delta)
{
	uint32_t low_bits = (uint32_t)delta & ((1U << RING_DELTA_BITS) - 1);
	bool is_big_endian = ring->swap != HOST_IS_BIG_ENDIAN;

	text_binary(&ring->pages,
		    is_big_endian ? type_len << RING_DELTA_BITS | low_bits
				  : low_bits << (32 - RING_DELTA_BITS) | type_len,
		    WORD, ring->swap);
}

void ring_add_event(struct ring *ring, uint64_t time, struct slice payload)
{
	size_t size = padded(payload.len);

	if (!ring->is_open)
		open_page(ring, time);
	/* trace-cmd overlooks a loss on a page that begins with a time extension. */
	if (!ring->has_events)
		set_in_page(ring, 0, ring->time = time, sizeof(time));
	uint64_t delta = time - ring->time;

	if (delta >> RING_DELTA_BITS) {
		put_head(ring, RING_TIME_EXTEND, delta);
		text_binary(&ring->pages, delta >> RING_DELTA_BITS, WORD, ring->swap);
		delta = 0;
	}
	put_head(ring, is_short(size) ? (uint32_t)size / WORD : 0, delta);
	if (!is_short(size))
		text_binary(&ring->pages, size + WORD, WORD, ring->swap);
	text_add(&ring->pages, payload);
	text_repeat(&ring->pages, 0, (ptrdiff_t)(size - payload.len));
	ring->time = time;
	ring->has_events = true;
}

bool ring_add_loss(struct ring *ring, uint64_t time, int64_t lost)
{
	bool fits = lost <= INT32_MAX || ring->layout->commit.size == sizeof(uint64_t);

	open_page(ring, time);
	ring->loss_time = time;
	ring->lost = fits && lost > 0 ? lost : COUNT_UNKNOWN;
	return fits;
}

void ring_close_page(struct ring *ring)
{
	const struct field *commit = &ring->layout->commit;

	if (!ring->is_open)
		return;
	set_in_page(ring, commit->offset,
		    (ring->pages.len - ring->page_start - ring->layout->header_size) |
			    (ring->lost ? RING_EVENTS_LOST : 0) | (ring->lost > 0 ? RING_LOST_COUNT_STORED : 0),
		    commit->size);
	if (ring->lost > 0)
		text_binary(&ring->pages, (uint64_t)ring->lost, commit->size, ring->swap);
	text_repeat(&ring->pages, 0, (ptrdiff_t)(ring->page_start + ring->page_size - ring->pages.len));
	if (ring->lost)
		set_in_page(ring, ring->page_size - DAT_CUT_LOSS_TIME_SIZE, ring->loss_time, DAT_CUT_LOSS_TIME_SIZE);
	ring->is_open = ring->has_events = false;
	ring->lost = 0;
}
