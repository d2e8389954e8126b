/* Events to the kernel's ring-buffer pages, for one CPU. */
#pragma once

#include "loader/kernel/tracing_data.h"

/* Set the first three members; the rest starts as zeros. */
struct ring {
	const struct page_layout *layout;
	uint32_t page_size;
	bool swap;
	struct text pages; /* the last is unfinished while @is_open */

	bool is_open, has_events;
	size_t page_start;
	uint64_t time, loss_time;
	int64_t lost; /* before the open page, or the next; 0 for none */
};

bool ring_can_hold(const struct page_layout *layout, uint32_t page_size, size_t payload_size);

/* Does the event go on the open page? If not, ring_close_page() before adding it. */
bool ring_has_room(const struct ring *ring, uint64_t time, size_t payload_size);
void ring_add_event(struct ring *ring, uint64_t time, struct slice payload);

/* With no page open. Returns false if the count is too large for the kernel's long, and so is left out. */
bool ring_add_loss(struct ring *ring, uint64_t time, int64_t lost);

/* Afterwards @pages is whole, and may be taken. */
void ring_close_page(struct ring *ring);
