/* The Buffers pane: each buffer, and what the index says of each of its CPUs. */
#pragma once

#include "model/trace.h"

/* While indexing, the counts are those so far. A row links to a buffer or a text by its number, or by cpu_link(). */
void buffers_describe(struct trace *trace, bool is_narrow, struct property_list *properties);

static inline uint32_t cpu_link(const struct buffer *buffer, uint16_t cpu)
{
	return buffer->number << 16 | cpu;
}

static inline const struct buffer *cpu_link_buffer(const struct recording *recording, uint32_t link)
{
	return recording->buffers.at[link >> 16];
}
