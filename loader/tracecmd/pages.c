#include "loader/tracecmd/pages.h"

#include <inttypes.h>

/* A page this far ahead of both its successors has a damaged time. A clock that steps back does so by far less. */
#define STRAY_DISTANCE UINT64_C(1000000000)

enum { SMALLEST_RECORD = 8, SHORTEST_PAYLOAD = 8 };

struct page {
	size_t start, size; /* in the block's data; the size is what is there */
	uint64_t file_offset;
	uint64_t time;
	uint32_t commit;
};

static uint32_t commit_of(const struct dat *dat, struct slice page)
{
	uint64_t commit = 0;

	field_integer(&dat->commit, page, &commit);
	return (uint32_t)commit;
}

size_t pages_base_times(const struct stream *stream, struct slice pages, uint64_t *times, size_t wanted)
{
	const struct dat *dat = stream->source->reader_state;
	size_t count = 0;

	for (; count < wanted && pages.len >= dat->page_header_size;
	     pages = slice_from(pages, stream->buffer->page_size))
		if (commit_of(dat, pages) & RING_LENGTH_MASK)
			times[count++] = load_u64(pages.at, dat->swap);
	return count;
}

/* A time stamp record has only the low 59 bits. The others come from the running time, with a carry if it wrapped. */
static uint64_t absolute_time(uint64_t running, uint64_t stamp)
{
	uint64_t top_bits = running >> RING_STAMP_BITS << RING_STAMP_BITS;

	stamp |= top_bits;
	return top_bits && stamp < running ? stamp + (UINT64_C(1) << RING_STAMP_BITS) : stamp;
}

/*
 * Every event passes through this loop, which is compiled once for each byte order. It returns where it stopped:
 * before @end, that is a record that makes no sense. Reading a word past @end is safe, as the data has slack.
 */
static inline __attribute__((always_inline)) size_t walk_records(const struct dat *dat, struct events *out,
								 uint16_t cpu, size_t at, size_t end,
								 uint64_t *page_time, bool swap)
{
	const bool is_big_endian = swap != HOST_IS_BIG_ENDIAN;
	const char *data = out->data.at;
	const uint16_t *type_of_id = dat->type_of_id;
	const uint16_t unknown_type = dat->unknown_type;
	const size_t task_offset = dat->task_offset;
	struct event *row = out->rows.at + out->rows.count;
	uint64_t time = *page_time;

	while (at < end) {
		uint32_t head = load_u32(data + at, swap);
		uint32_t type_len = is_big_endian ? head >> RING_DELTA_BITS : head & 31;
		uint32_t delta = is_big_endian ? head & ((1U << RING_DELTA_BITS) - 1) : head >> 5;
		size_t payload = at + 4;
		uint64_t size = (uint64_t)type_len * 4;
		uint64_t next = payload + size;

		/* 0 wraps round, so one test catches long events, padding, time extends and time stamps. */
		if (UNLIKELY(type_len - 1 >= RING_LONGEST_SHORT_EVENT)) {
			uint64_t word = load_u32(data + at + 4, swap);

			if (type_len == RING_PADDING && !delta) {
				at = end;
				break;
			}
			next = payload + (type_len >= RING_TIME_EXTEND ? 4 : (word + 3) & ~UINT64_C(3));
			if (type_len) {
				/* The filler at the end of a page may reach past the committed length. */
				if (next < at + SMALLEST_RECORD || (next > end && type_len != RING_PADDING))
					break;
				uint64_t before = time;

				if (type_len == RING_TIME_STAMP)
					time = absolute_time(time, word << RING_DELTA_BITS | delta);
				else
					time += delta + (type_len == RING_TIME_EXTEND ? word << RING_DELTA_BITS : 0);
				out->is_in_order &= (int64_t)time >= (int64_t)before;
				at = (size_t)MIN(next, end);
				continue;
			}
			payload += 4;
			size = MAX(word, 4) - 4;
		}
		if (UNLIKELY(next > end || size < task_offset + 4))
			break;
		uint16_t type = type_of_id[load_u16(data + payload, swap)];

		time += delta;
		*row++ = (struct event){ .time = (int64_t)time,
					 .offset = (uint32_t)payload,
					 .size = (uint32_t)size,
					 .task = (int32_t)load_u32(data + payload + task_offset, swap),
					 .type = type ? type : unknown_type,
					 .cpu = cpu };
		at = (size_t)next;
	}
	out->rows.count = (size_t)(row - out->rows.at);
	*page_time = time;
	return at;
}

/* Is the page far ahead of those after it, while they follow on from those before it? */
static bool is_stray(const struct page_decoder *decoder, const struct page *page, uint64_t *true_time)
{
	const struct stream *stream = decoder->block->stream;
	uint64_t times[2 * PAGES_AHEAD];

	if (decoder->has_previous && page->time - decoder->previous_time < STRAY_DISTANCE)
		return false;
	size_t count = pages_base_times(stream, slice_from(text_slice(&decoder->out->data), page->start + page->size),
					times, PAGES_AHEAD);

	if (!count || (count < PAGES_AHEAD && times[0] < page->time))
		count += decoder->peek_at_next_block(decoder->block, times + count);
	for (size_t i = 0; i < MIN(count, PAGES_AHEAD); i++)
		if (times[i] > page->time || page->time - times[i] < STRAY_DISTANCE)
			return false;
	*true_time = count ? times[0] : 0;
	return count && (!decoder->has_previous || decoder->previous_time <= times[0]);
}

static void add_loss(const struct page_decoder *decoder, const struct page *page, size_t data_end)
{
	const struct dat *dat = decoder->block->stream->source->reader_state;
	size_t time_at = page->start + page->size - DAT_CUT_LOSS_TIME_SIZE;
	int64_t lost = COUNT_UNKNOWN, time = 0;

	if ((page->commit & RING_LOST_COUNT_STORED) && data_end + dat->commit.size <= page->start + page->size)
		lost = (int64_t)load_unsigned(decoder->out->data.at + data_end, dat->commit.size, dat->swap);
	if (dat->is_cut && page->size == decoder->block->stream->buffer->page_size &&
	    data_end + dat->commit.size <= time_at)
		time = (int64_t)load_u64(decoder->out->data.at + time_at, dat->swap);
	events_add_loss(decoder->out, decoder->block->stream->cpu, time ? time : NO_TIME,
			lost > 0 ? lost : COUNT_UNKNOWN, page->file_offset);
}

static struct gap_row *add_damage(const struct page_decoder *decoder, int64_t time, uint64_t offset, const char *cause)
{
	struct error fault = { 0 };

	error_set(&fault, offset, "%s", cause);
	return events_add_damage(decoder->out, decoder->block->stream->cpu, time, &fault);
}

static void decode_page(struct page_decoder *decoder, const struct page *page)
{
	const struct stream *stream = decoder->block->stream;
	const struct dat *dat = stream->source->reader_state;
	struct events *out = decoder->out;
	size_t length = page->commit & RING_LENGTH_MASK;
	size_t begin = page->start + dat->page_header_size;
	size_t end = MIN(begin + length, page->start + page->size);
	uint64_t time = page->time, true_time;

	if (length > stream->buffer->page_size - dat->page_header_size) {
		add_damage(decoder, NO_TIME, page->file_offset, "a page claims more data than it can hold");
		return;
	}
	bool has_stray_time = length && is_stray(decoder, page, &true_time);
	size_t stray_gap_row = out->gap_rows.count;

	if (has_stray_time)
		add_damage(decoder, (int64_t)true_time, page->file_offset,
			   "a page's time is far ahead of its neighbours', so its events' times are wrong");
	if (page->commit & RING_EVENTS_LOST)
		add_loss(decoder, page, begin + length);

	out->is_in_order &= !length || !out->rows.count || vec_last(out->rows)->time <= (int64_t)time;
	vec_reserve(out->rows, out->rows.count + length / (4 + SHORTEST_PAYLOAD) + 1);
	size_t stop = dat->swap ? walk_records(dat, out, stream->cpu, begin, end, &time, true)
				: walk_records(dat, out, stream->cpu, begin, end, &time, false);

	out->is_in_order &= (int64_t)time >= (int64_t)page->time;
	if (has_stray_time) {
		out->gap_rows.at[stray_gap_row].untimed_rows =
			(uint32_t)out->rows.count - out->gap_rows.at[stray_gap_row].row - 1;
	} else if (length) {
		decoder->has_previous = true;
		decoder->previous_time = time;
	}
	if (stop < begin + length)
		add_damage(decoder, NO_TIME, page->file_offset + (decoder->is_unpacked ? 0 : stop - page->start),
			   end < begin + length ? "a page is cut short"
						: "a record does not fit its page; the rest of the page is skipped");
}

void pages_decode(struct page_decoder *decoder, size_t start, size_t size, uint64_t file_offset)
{
	const struct stream *stream = decoder->block->stream;
	const struct dat *dat = stream->source->reader_state;
	bool is_in_hole = false;

	for (size_t done = 0; done < size; done += stream->buffer->page_size) {
		struct page page = { .start = start + done,
				     .size = MIN(size - done, stream->buffer->page_size),
				     .file_offset = file_offset + (decoder->is_unpacked ? 0 : done) };
		struct slice bytes = { decoder->out->data.at + page.start, page.size };

		if (page.size < dat->page_header_size) {
			add_damage(decoder, NO_TIME, page.file_offset, "a page is cut short");
			return;
		}
		page.time = load_u64(bytes.at, dat->swap);
		page.commit = commit_of(dat, bytes);
		/* A page may be empty, but then it has a time. Zeros are what a crash leaves of unwritten data. */
		if (page.time || page.commit)
			decode_page(decoder, &page);
		else if (!is_in_hole)
			add_damage(decoder, NO_TIME, page.file_offset, "pages are overwritten with zeros");
		is_in_hole = !page.time && !page.commit;
	}
}
