#include "loader/ctf/growing_file.h"

#include "loader/ctf/packet.h"
#include "loader/ctf/streams.h"

enum {
	HEAD_SIZE = 256, /* has the first packet's times, which no other file shares */
	/* The metadata lags only a little, so a long file need not be decoded from its start to see if it does. */
	MOST_BYTES_TRIED = 16 << 20,
};

static bool has_changed(const struct stat *now, const struct stat *then)
{
	return now->st_size != then->st_size || now->st_mtim.tv_sec != then->st_mtim.tv_sec ||
	       now->st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

/* A file that is written anew may be longer than before by the time of the next look. */
static bool keeps_head(struct growing_file *growing)
{
	SCOPED(text) head = { 0 };
	struct error ignored = { 0 };
	struct file file;

	/* A file that cannot be read at all shows as damage. */
	if (!file_open(&file, growing->file->path, &ignored))
		return true;
	file_append(&file, 0, MIN(file.size, HEAD_SIZE), &head, &ignored);
	file_close(&file);
	if (head.len < growing->head_size ||
	    (growing->head_size && slice_hash((struct slice){ head.at, growing->head_size }) != growing->head_hash))
		return false;
	growing->head_size = head.len;
	growing->head_hash = slice_hash(text_slice(&head));
	return true;
}

static bool disown(struct ctf_file *file, const char *what, struct error *err)
{
	/* No file has this inode, so whatever is at the path now will not be read for the old one. */
	file->status.st_ino = 0;
	return error_set(err, NO_OFFSET, "%s was %s, so what it held is gone", file->name, what);
}

static bool measure(struct growing_file *growing, struct error *err)
{
	struct ctf_file *file = growing->file;
	struct stat now;

	if (lstat(file->path, &now) < 0 || !S_ISREG(now.st_mode) || now.st_ino != file->status.st_ino ||
	    now.st_dev != file->status.st_dev)
		return disown(file, "replaced or removed", err);
	if (!has_changed(&now, &growing->written))
		return true;
	if (now.st_size < growing->written.st_size)
		return disown(file, "truncated", err);
	if (!keeps_head(growing))
		return disown(file, "truncated or replaced", err);
	if (!file->may_grow && now.st_size > growing->written.st_size)
		return error_set(err, NO_OFFSET, "%s has grown after the next file of its stream was begun",
				 file->name);
	growing->written = now;
	growing->has_news = true;
	return true;
}

bool growing_file_look(struct growing_file *growing, struct error *err)
{
	if (growing->is_taken)
		return measure(growing, err);
	/* Nothing has been read from this one, so it may go, or be replaced. */
	if (!measure(growing, &(struct error){ 0 })) {
		*growing = (struct growing_file){ .file = growing->file, .folder = growing->folder };
		if (lstat(growing->file->path, &growing->file->status) == 0)
			measure(growing, &(struct error){ 0 });
	}
	return true;
}

/* Is the packet at @offset cut off by the end of the file, with no other after it to show that its size is wrong? */
static bool is_unfinished(const struct ctf_file *file, uint64_t offset)
{
	uint64_t size = ctf_file_size(file);
	SCOPED(ctf_window) window = { 0 };
	struct ctf_packet packet = { 0 };

	ctf_window_on(&window, file);
	if (!ctf_packet_read(&window, offset, &packet, &(struct error){ 0 }))
		return packet.cursor.fault == CTF_OVERRUN;
	return packet.size > size - offset && ctf_packet_find(&window, offset + 1, size) == size;
}

void growing_file_take(struct growing_file *growing, struct ctf *ctf, bool is_last)
{
	struct ctf_file *file = growing->file;

	file->status.st_size = growing->written.st_size;
	growing->is_taken = ctf_file_has_packet(file) || (is_last && !is_unfinished(file, 0));
	if (growing->is_taken)
		ctf_take_file(ctf, file);
	file->status.st_size = 0;
}

/*
 * Moves @offset past the packets that can be listed. Returns false if it is the metadata that the next one waits for.
 */
static bool pass_packets(const struct ctf_file *file, uint64_t *offset, bool awaits_metadata)
{
	uint64_t size = ctf_file_size(file);
	SCOPED(ctf_window) window = { 0 };
	struct ctf_packet packet;

	ctf_window_on(&window, file);
	while (*offset < size) {
		uint64_t left = size - *offset;

		/* Bytes that begin no packet are damage, once a packet follows them. */
		if (!ctf_packet_read(&window, *offset, &packet, &(struct error){ 0 })) {
			uint64_t next = ctf_packet_find(&window, *offset + 1, size);

			if (next == size)
				break;
			*offset = next;
			continue;
		}
		/* A packet that tells no size lasts as long as its file. */
		if (packet.size > left ||
		    !(ctf_packet_has(&packet, CTF_PACKET_SIZE) || ctf_packet_has(&packet, CTF_CONTENT_SIZE)))
			break;
		if (awaits_metadata && left <= MOST_BYTES_TRIED &&
		    ctf_packet_lacks_class(file, (struct ctf_place){ .offset = *offset, .extent = packet.size }))
			return false;
		*offset += packet.size;
	}
	return true;
}

void growing_file_advance(struct growing_file *growing, bool is_last)
{
	struct ctf_file *file = growing->file, written = *file;
	uint64_t offset = ctf_file_size(file);

	written.status.st_size = growing->written.st_size;
	bool has_all_classes = pass_packets(&written, &offset, !is_last);

	/* A tracer finishes each file of a stream before it begins the next. */
	if (has_all_classes && (file->next || (is_last && !is_unfinished(&written, offset)))) {
		offset = ctf_file_size(&written);
		file->may_grow = false;
	}
	file->status.st_size = (off_t)offset;
}
