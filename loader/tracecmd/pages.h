/*
 * This module decodes the kernel's ring-buffer pages into rows, with uncorrected times. A fault in a page loses only
 * the rest of that page.
 */
#pragma once

#include "loader/tracecmd/dat.h"

enum { PAGES_AHEAD = 2 };

struct page_decoder {
	const struct block *block;
	struct events *out; /* its data holds all the pages of the block */
	bool is_unpacked;   /* so a page has no file offset of its own */
	/* This gives the base times of the first pages after the block, and returns how many there are. */
	size_t (*peek_at_next_block)(const struct block *block, uint64_t times[PAGES_AHEAD]);
	/* The members below are private. */
	bool has_previous;
	uint64_t previous_time; /* at the end of the last sound page */
};

/* Decode the pages in the @size bytes from @start of the data. The last may be cut short. */
void pages_decode(struct page_decoder *decoder, size_t start, size_t size, uint64_t file_offset);

/* Gives the base times of up to @wanted pages that are not empty, and returns how many there are. */
size_t pages_base_times(const struct stream *stream, struct slice pages, uint64_t *times, size_t wanted);
