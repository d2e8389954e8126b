/* This module reads stream files and the headers of their packets. A file is open only while it is being read. */
#pragma once

#include "loader/ctf/ctf.h"

/* A window buffers some bytes of one file. ctf_window_on() points it at a file, and reuses its memory. */
struct ctf_window {
	const struct ctf_file *of;
	struct file file;
	bool is_open;
	uint64_t offset;
	struct text bytes;
};

void ctf_window_on(struct ctf_window *window, const struct ctf_file *file);
void ctf_window_close(struct ctf_window *window);
void ctf_window_free(struct ctf_window *window);

/* Reads @size bytes, or as many as the file has there, unless the window already holds them. */
bool ctf_window_cover(struct ctf_window *window, uint64_t offset, uint64_t size, struct error *err);

/* Points the cursor at what the window holds of the packet at @offset, up to bit @end, and clears its fault. */
void ctf_window_lend(const struct ctf_window *window, uint64_t offset, uint64_t end, struct ctf_cursor *cursor);

struct ctf_packet {
	const struct ctf_stream_plan *plan;
	uint64_t size;		  /* in bytes, as it claims; they may not all be there */
	uint64_t content_end;	  /* in bits */
	struct ctf_cursor cursor; /* at its first event, with the roles of its header */
};

static inline bool ctf_packet_has(const struct ctf_packet *packet, enum ctf_role role)
{
	return packet->cursor.role_bits[role];
}

bool ctf_packet_read(struct ctf_window *window, uint64_t offset, struct ctf_packet *packet, struct error *err);

/* Searches for the magic number. Returns the offset of the first valid packet in [@from, @until), or else @until. */
uint64_t ctf_packet_find(struct ctf_window *window, uint64_t from, uint64_t until);

static inline uint64_t ctf_file_size(const struct ctf_file *file)
{
	return (uint64_t)file->status.st_size;
}
