#include "loader/tracefs/blocks.h"

#include "loader/tracecmd/pages.h"
#include "loader/tracefs/formats.h"

static uint32_t commit_of(const struct dat *dat, const char *page)
{
	return (uint32_t)load_unsigned(page + dat->commit.offset, dat->commit.size, dat->swap);
}

static size_t trimmed_size(const struct dat *dat, const char *page)
{
	uint32_t commit = commit_of(dat, page);
	size_t size = dat->page_header_size + (commit & RING_LENGTH_MASK);

	if (commit & RING_LOST_COUNT_STORED)
		size += dat->commit.size;
	return MIN(size, dat->page_size);
}

uint32_t tracefs_trim_pages(const struct dat *dat, struct text *pages)
{
	const char *end = pages->at + pages->len;
	uint32_t count = 0;

	pages->len = 0;
	for (const char *page = pages->at; page < end; page += dat->page_size) {
		size_t size = trimmed_size(dat, page);

		if (!(commit_of(dat, page) & (RING_LENGTH_MASK | RING_EVENTS_LOST)))
			continue;
		memmove(pages->at + pages->len, page, size);
		pages->len += size;
		count++;
	}
	return count;
}

/* The trimmed pages are read into the end of @out. Each then moves forward, and so never overwrites the next. */
static bool load_pages(const struct block *block, struct text *out, struct error *err)
{
	const struct source *source = block->stream->source;
	const struct dat *dat = source->reader_state;
	char *first = text_room(out, block->plain_size), *end = first + block->plain_size;
	char *trimmed = end - block->stored_size;

	if (!file_read(&source->file, block->offset, block->stored_size, trimmed, err))
		return false;
	for (char *page = first; page < end; page += dat->page_size) {
		size_t size = MIN(trimmed_size(dat, trimmed), (size_t)(end - trimmed));

		memmove(page, trimmed, size);
		memset(page + size, 0, dat->page_size - size);
		trimmed += size;
	}
	out->len += block->plain_size;
	return true;
}

/* A block must decode the same before and after the next one has come. */
static size_t peek_at_nothing(const struct block *block, uint64_t times[PAGES_AHEAD])
{
	(void)block;
	times[0] = 0;
	return 0;
}

static bool decode_pages(const struct block *block, struct events *out, struct error *err)
{
	struct page_decoder decoder = {
		.block = block, .out = out, .peek_at_next_block = peek_at_nothing, .is_unpacked = true
	};

	if (!load_pages(block, &out->data, err))
		return false;
	pages_decode(&decoder, 0, block->plain_size, block->offset);
	formats_settle_rows(tracefs_of(block->stream->source), block, out);
	return true;
}

void tracefs_decode(const struct block *block, struct events *out)
{
	struct error fault = { 0 };

	out->is_in_order = true;
	if (!decode_pages(block, out, &fault))
		events_add_damage(out, block->stream->cpu, NO_TIME, &fault);
	corrections_apply(&tracefs_of(block->stream->source)->dat.corrections, block->stream->cpu, out);
}

bool tracefs_read_pages(const struct block *block, struct text *out, struct error *err)
{
	SCOPED(events) events = { 0 };

	if (!formats_have_aliases(tracefs_of(block->stream->source)))
		return load_pages(block, out, err);
	if (!decode_pages(block, &events, err))
		return false;
	text_add(out, text_slice(&events.data));
	return true;
}
