#include "loader/ctf/blocks.h"

#include "loader/ctf/index.h"
#include "loader/ctf/packet.h"

enum { PAGE = 4096, SCANNED_PER_STEP = 512 };

/* Blocks of a file that grows refer to a copy of its description, so that they always decode the same way. */
struct file_view {
	struct ctf_file file;
	const struct ctf_file *original;
	struct file_view *earlier;
};

struct lister {
	const struct ctf_file *file; /* NULL at the end */
	uint64_t offset;	     /* of its next packet */
	VEC(struct ctf_place) found; /* those from @taken on are in no block yet */
	size_t taken;
	const struct ctf_file *previous_file;
	struct ctf_place previous;
	bool may_repeat;
	bool is_cut_off;      /* the file's index lists more packets than it has */
	uint64_t indexed_end; /* when the last packet in the index ends */
	struct arena arena;

	/* These serve a folder that is followed. */
	const struct ctf_file *original; /* of @file */
	struct file_view *latest_view;
	uint64_t earlier_bytes; /* in the files before it */
};

void *ctf_lister_new(const struct ctf_file *first)
{
	return memory_copy(&(struct lister){ .file = first, .original = first }, 1, sizeof(struct lister));
}

void ctf_lister_release(struct stream *stream)
{
	struct lister *lister = stream->reader_state;

	vec_free(lister->found);
	arena_free(&lister->arena);
}

/* Takes the packets' places from the index file, but only if they fill the stream file exactly. */
static void read_index(struct lister *lister)
{
	uint64_t offset = 0, size = ctf_file_size(lister->file);
	SCOPED(ctf_index) index = ctf_index_load(lister->file);

	if (!index.count)
		return;
	lister->indexed_end = ctf_index_entry(&index, index.count - 1).end;
	for (size_t i = 0; i < index.count; i++) {
		struct ctf_place place = ctf_index_entry(&index, i).place;

		lister->is_cut_off = offset == size && place.offset == offset && place.extent;
		if (place.offset != offset || !place.extent || place.extent > size - offset)
			break;
		vec_push(lister->found, place);
		offset += place.extent;
	}
	if (offset == size)
		lister->offset = size;
	else
		lister->found.count = 0;
}

static bool begins_packet(struct ctf_window *window, uint64_t offset)
{
	struct ctf_packet packet;

	return offset < ctf_file_size(window->of) && ctf_packet_read(window, offset, &packet, &(struct error){ 0 });
}

/*
 * Returns where the next packet begins. The claimed size is checked, as a wrong one would hide the packets that follow.
 */
static uint64_t end_of_packet(struct ctf_window *window, uint64_t offset)
{
	uint64_t file_end = ctf_file_size(window->of);
	struct ctf_packet packet;

	if (!ctf_packet_read(window, offset, &packet, &(struct error){ 0 }))
		return ctf_packet_find(window, offset + 1, file_end);
	uint64_t end = offset + packet.size, content_end = offset + (packet.content_end + 7) / 8;
	uint64_t padded = (content_end + PAGE - 1) / PAGE * PAGE;

	if (padded < end && ctf_packet_has(&packet, CTF_MAGIC) && begins_packet(window, padded))
		return padded;
	if (end == file_end || begins_packet(window, end))
		return end;
	uint64_t next = ctf_packet_find(window, content_end <= file_end ? content_end : offset + 1, file_end);

	return MIN(next, end);
}

static void scan(struct lister *lister, struct ctf_window *window)
{
	while (lister->found.count < SCANNED_PER_STEP && lister->offset < ctf_file_size(lister->file)) {
		uint64_t end = end_of_packet(window, lister->offset);

		vec_push(lister->found, (struct ctf_place){ lister->offset, end - lister->offset });
		lister->offset = end;
	}
}

/* Snapshots of one session overlap, so a file may begin with packets that the one before had. */
static void skip_repeats(struct lister *lister, struct ctf_window *window)
{
	SCOPED(ctf_window) before = { 0 };
	struct ctf_packet last, packet;
	struct error ignored = { 0 };

	ctf_window_on(&before, lister->previous_file);
	lister->may_repeat = ctf_packet_read(&before, lister->previous.offset, &last, &ignored) &&
			     ctf_packet_has(&last, CTF_SEQUENCE_NUMBER);
	while (lister->may_repeat && lister->taken < lister->found.count) {
		lister->may_repeat =
			ctf_packet_read(window, lister->found.at[lister->taken].offset, &packet, &ignored) &&
			packet.cursor.roles[CTF_SEQUENCE_NUMBER] <= last.cursor.roles[CTF_SEQUENCE_NUMBER] &&
			packet.cursor.roles[CTF_TIME] <= last.cursor.roles[CTF_TIME];
		lister->taken += lister->may_repeat;
	}
}

/* Small packets are joined into one block. A packet that is larger than a block is split into segments. */
static void add_blocks(struct stream *stream, struct lister *lister)
{
	const struct ctf_place *first = &lister->found.at[lister->taken];
	uint64_t block_size = lister->file->plan ? lister->file->plan->block_size : UINT32_MAX, size = first->extent;
	size_t count = 1, most = MIN(lister->found.count - lister->taken, (size_t)CTF_MOST_PACKETS_IN_BLOCK);
	struct ctf_block *ctf_block = ARENA_NEW(&lister->arena, struct ctf_block);

	while (count < most && size + first[count].extent <= block_size)
		size += first[count++].extent;
	*ctf_block = (struct ctf_block){ .file = lister->file,
					 .previous_file = lister->previous_file,
					 .previous = lister->previous,
					 .packets = arena_copy(&lister->arena, first, count * sizeof(*first)),
					 .packet_count = (uint32_t)count };
	if (size > block_size && lister->file->plan)
		ctf_block->segment_starts =
			arena_alloc(&lister->arena, (size / block_size + 2) * sizeof(struct ctf_segment_start));
	for (uint64_t done = 0; done < size && (!done || ctf_block->segment_starts); done += block_size) {
		uint32_t part = (uint32_t)MIN(size - done, block_size);

		stream_add_described_block(stream, ctf_block, first->offset + done, part, part);
	}
	lister->previous_file = lister->file;
	lister->previous = first[count - 1];
	lister->taken += count;
}

/* This block becomes a gap row, at the end of the time that the missing packets covered. */
static void add_missing_packets(struct stream *stream, struct lister *lister)
{
	struct ctf_block *ctf_block = ARENA_NEW(&lister->arena, struct ctf_block);

	*ctf_block = (struct ctf_block){ .file = lister->file, .missing_until = lister->indexed_end };
	stream_add_described_block(stream, ctf_block, lister->offset, 0, 0);
}

static void list_some(struct stream *stream, struct lister *lister)
{
	SCOPED(ctf_window) window = { 0 };

	ctf_window_on(&window, lister->file);
	scan(lister, &window);
	if (lister->may_repeat && lister->previous_file)
		skip_repeats(lister, &window);
	while (lister->taken < lister->found.count)
		add_blocks(stream, lister);
	vec_free(lister->found);
	lister->taken = 0;
}

void ctf_extend(struct stream *stream)
{
	struct lister *lister = stream->reader_state;

	if (!lister->offset)
		read_index(lister);
	list_some(stream, lister);
	if (lister->offset < ctf_file_size(lister->file))
		return;
	if (lister->is_cut_off || lister->file->absence)
		add_missing_packets(stream, lister);
	lister->is_cut_off = false;
	lister->file = lister->file->next;
	lister->offset = 0;
	lister->may_repeat = true;
	stream->is_complete = !lister->file;
}

static const struct ctf_file *add_view(struct lister *lister)
{
	struct file_view *view = ARENA_NEW(&lister->arena, struct file_view);

	*view = (struct file_view){ .file = *lister->original,
				    .original = lister->original,
				    .earlier = lister->latest_view };
	view->file.next = NULL;
	lister->latest_view = view;
	return &view->file;
}

void ctf_list_new_packets(struct stream *stream)
{
	struct lister *lister = stream->reader_state;

	for (;;) {
		uint64_t size = ctf_file_size(lister->original);

		if (lister->offset < size)
			lister->file = add_view(lister);
		while (lister->offset < size)
			list_some(stream, lister);
		stream->stored_size = lister->earlier_bytes + size;
		if (lister->original->may_grow || !lister->original->next)
			return;
		lister->earlier_bytes += size;
		lister->original = lister->original->next;
		lister->offset = 0;
		lister->may_repeat = true;
	}
}

static void forget_segment_start(const struct block *block)
{
	const struct ctf_block *ctf_block = block->reader_data;

	if (ctf_block->segment_starts)
		ctf_block
			->segment_starts[(block->offset - ctf_block->packets[0].offset) /
						 ctf_block->file->plan->block_size +
					 1]
			.at = 0;
}

void ctf_renew_blocks(struct stream *stream, bool is_final)
{
	const struct lister *lister = stream->reader_state;

	for (struct file_view *view = lister->latest_view; view; view = view->earlier) {
		const struct ctf_file *original = view->original;

		view->file.status.st_ino = original->status.st_ino;
		/* The blocks were cut to the old plan's size. */
		if (original->plan && original->plan->block_size == view->file.plan->block_size) {
			view->file.trace = original->trace;
			view->file.plan = original->plan;
		}
		if (is_final) {
			view->file.status.st_size = original->status.st_size;
			view->file.next = original->next;
		}
	}
	for (uint32_t i = 0; i < stream->block_count + stream->staged_count; i++)
		forget_segment_start(stream_block(stream, i));
}
