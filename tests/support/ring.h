/* One CPU's ring-buffer pages, written as the kernel writes them. */
#pragma once

#include "tests/support/kernel.h"

struct made_ring {
	const struct layout *layouts;
	uint32_t cpu, page_size;
	struct text pages; /* always whole pages */

	/* The ring's own. */
	bool has_open_page;
	size_t used;
	uint64_t time, lost;
	uint32_t commit_flags;
	struct text payload;
};

/* Adds a page, or a record that extends the time, where one is needed. */
void ring_add_payload(struct made_ring *ring, uint64_t time, struct slice payload);
void ring_add(struct made_ring *ring, uint64_t time, enum kernel_event event, int32_t task, struct data data);
/* Begin a page, which is empty until something is added. */
void ring_new_page(struct made_ring *ring, uint64_t time);
/* Begin a page that tells of lost events; 0 is a count that was not stored. */
void ring_new_page_after_loss(struct made_ring *ring, uint64_t time, uint64_t lost);
/* A record of two words in the open page, whatever they say. Later deltas count as if it were not there. */
void ring_add_record(struct made_ring *ring, unsigned type_len, uint32_t delta, uint32_t word);
void ring_free(struct made_ring *ring);
