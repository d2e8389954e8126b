/* A directory of CTF traces, once it is open. Nothing here changes after that, so any thread may read it. */
#pragma once

#include "loader/ctf/payload.h"
#include "loader/kernel/lttng_names.h"
#include "loader/reader.h"

/* How to decode the events of one class, and where they tell what. Any of the fields may be NULL. */
struct ctf_event_plan {
	struct ctf_recipe recipe;
	const struct event_type *type;
	const struct field *task, *cpu, *process, *ip, *period;
	const struct field *previous_task, *next_task; /* of a switch that must be followed */
	const struct field *chain, *kernel_stack, *user_stack;
	bool is_recorders; /* perf's side band, which it puts on CPU 0 wherever it was */
};

struct ctf_stream_plan {
	const struct ctf_stream_class *class;
	const struct ctf_node *packet_context, *event_header;
	const struct ctf_clock *clock; /* NULL if it has no times */
	int64_t zero_time;	       /* for a clock value of -@early_cycles */
	uint64_t early_cycles;
	struct idmap event_ids; /* numbers @events */
	VEC(struct ctf_event_plan) events;
	uint32_t block_size;  /* so many bytes cannot hold too many events */
	uint8_t most_filling; /* so many bits are less than a byte, and than any event */
	bool follows_switches;
};

/* The chunks and snapshots of one trace lie in several folders, and are one of these. */
struct ctf_trace {
	struct ctf_metadata metadata;
	const char *folder; /* of the metadata, within the directory: empty, or with a final slash */
	const struct ctf_node *packet_header;
	struct idmap stream_ids; /* numbers @streams */
	VEC(struct ctf_stream_plan) streams;
	bool is_of_kernel;
	struct lttng_dialect dialect;
};

struct ctf_file {
	const char *path;
	const char *name; /* the end of the path, within the directory */
	struct stat status;
	const char *absence; /* why it has no bytes, as "is missing", if only its index tells of its packets */
	const struct ctf_trace *trace;
	const struct ctf_stream_plan *plan; /* NULL if it has no sound packet */
	const struct ctf_file *next;	    /* in its stream */
	bool follows_overwritten;	    /* it is the first of its stream only because those before are gone */
};

struct ctf {
	struct source *source;
	struct arena arena, paths;
	VEC(struct ctf_trace *) traces;
	VEC(struct ctf_file) files;
	VEC(struct stream *) streams;
	struct string_table signatures; /* numbers @types, so that traces share those that are alike */
	VEC(const struct event_type *) types;
	uint64_t binding_work;
};

/* Where a packet is, up to the next one. It may turn out to be no packet. */
struct ctf_place {
	uint64_t offset, extent;
};

/* Where the first event of a segment begins. Only decoding the segment before can tell. */
struct ctf_cut {
	_Atomic(uint64_t) at; /* in bits; 0 until it is known */
	_Atomic(uint64_t) clock;
};

/*
 * What a block is: some whole packets of one file, or the events that begin in one segment of a large packet. With no
 * packets, it stands for those that the file lacks at its end.
 */
struct ctf_piece {
	const struct ctf_file *file, *previous_file;
	struct ctf_place previous; /* the packet before the first */
	const struct ctf_place *packets;
	uint32_t packet_count;
	struct ctf_cut *cuts;	/* one for each segment of the packet, and one more; NULL for whole packets */
	uint64_t missing_until; /* with no packets: when the last of those that are missing ended */
};
