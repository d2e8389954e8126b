/* The kernel's ring-buffer pages, to rows with uncorrected times. A bad page costs only what follows its fault. */
#pragma once

#include "loader/tracecmd/dat.h"

enum { PAGES_AHEAD = 2 };

struct page_decoder {
	const struct block *block;
	struct events *out; /* its data holds all the pages of the block */
	bool is_unpacked;   /* so a page has no file offset of its own */
	/* The base times of the first pages that follow the block; returns how many there are. */
	size_t (*peek_at_next_block)(const struct block *block, uint64_t times[PAGES_AHEAD]);
	/* The decoder's own. */
	bool has_previous;
	uint64_t previous_time; /* at the end of the last sound page */
};

/* Decode the pages in the @size bytes from @start of the data. The last may be cut short. */
void pages_decode(struct page_decoder *decoder, size_t start, size_t size, uint64_t file_offset);

/* The base times of up to @wanted pages that are not empty; returns how many there are. */
size_t pages_base_times(const struct stream *stream, struct slice pages, uint64_t *times, size_t wanted);
