/* The TSDL text that describes a CTF trace, and the packet header that it promises. */
#pragma once

#include "export/ctf/classes.h"

struct ctf_packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t stream_id;
	uint64_t stream_instance_id;
	uint64_t timestamp_begin, timestamp_end, content_size, packet_size, packet_seq_num, events_discarded;
	uint32_t cpu_id;
	/* Where there are several buffers, the name of this one follows. */
} __attribute__((packed));

struct ctf_event_header {
	uint32_t id;
	uint64_t timestamp;
} __attribute__((packed));

struct written_trace {
	struct export *export;
	struct ctf_classes classes;
	uint64_t *events_of_type;
	uint8_t uuid[16];
	int64_t clock_zero; /* the time that a timestamp of 0 stands for; none can be negative */
};

static inline bool ctf_names_buffers(const struct written_trace *ctf)
{
	return ctf->export->trace->recording->buffers.count > 1;
}

/* Appends the metadata. It declares only the types that have events, so it is written last. */
void ctf_metadata(const struct written_trace *ctf, struct text *out);
