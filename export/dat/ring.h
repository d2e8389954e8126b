/* Packs the events of one CPU into pages, in the layout of the kernel's ring buffer. */
#pragma once

#include "loader/kernel/tracing_data.h"

/* The caller sets the first three members, and the rest starts as zeros. */
struct ring {
	const struct page_layout *layout;
	uint32_t page_size;
	bool swap;
	struct text pages; /* the last is unfinished while @is_open */

	bool is_open, has_events;
	size_t page_start;
	uint64_t time, loss_time;
	int64_t lost; /* the events lost before the open page; 0 for none, or COUNT_UNKNOWN */
};

/* Says whether such a payload fits on an empty page. */
bool ring_can_hold(const struct page_layout *layout, uint32_t page_size, size_t payload_size);

/* Says whether the event fits on the open page. If it does not, call ring_close_page() before adding it. */
bool ring_has_room(const struct ring *ring, uint64_t time, size_t payload_size);
void ring_add_event(struct ring *ring, uint64_t time, struct slice payload);

/*
 * Opens a page that tells of a loss; no page may be open yet. Returns false if the count is too large for the kernel's
 * long, and so is left out.
 */
bool ring_add_loss(struct ring *ring, uint64_t time, int64_t lost);

/* Afterwards @pages holds only whole pages, and the caller may take them. */
void ring_close_page(struct ring *ring);
