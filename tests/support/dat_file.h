/* Writes a trace.dat of the pretended kernel, in any version, byte order and compression. */
#pragma once

#include "base/containers/vec.h"
#include "base/io/codec.h"
#include "tests/support/ring.h"

struct made_buffer {
	const char *name, *clock;
	uint32_t page_size;
	const char *text; /* a latency tracer's, instead of rings */
	VEC(struct made_ring *) rings;
};

/* Set what matters, and leave the rest as zeros: that is a plain version 7 file from a 64-bit little-endian kernel. */
struct dat_file {
	unsigned version;
	enum codec codec;
	struct machine machine;
	uint32_t page_size, pages_per_chunk, cpu_count;
	bool size_omits_chunk_count; /* as trace-cmd wrote before 3.2 */
	const char *saved_names, *header_page;

	/* The builder's own. */
	struct layout layouts[EV_COUNT];
	VEC(struct made_buffer *) buffers;
	struct text options;
};

/* The buffer of this name, added if it is new; "" is the top one. Set its page size before adding rings. */
struct made_buffer *dat_file_buffer(struct dat_file *file, const char *name);
/* Likewise for one of its CPUs. Version 7 lists them in the order in which they are added. */
struct made_ring *dat_file_ring(struct dat_file *file, const char *buffer, uint32_t cpu);
void dat_file_option(struct dat_file *file, unsigned id, struct slice payload);
void dat_file_text_option(struct dat_file *file, unsigned id, const char *text);
/* The whole file; @out must be empty. */
void dat_file_bytes(struct dat_file *file, struct text *out);
void dat_file_free(struct dat_file *file);
