/*
 * The parts of the CTF reader share this state. What decoding reads of it does not change after opening, so any thread
 * may read it. growth.h tells how that holds for a folder that is followed.
 *
 * Opening parses the metadata into field classes (metadata.h), binds each use of a class to a node (nodes.h), and
 * compiles each event class to a recipe (payload.h). Decoding a block follows those recipes through its packets.
 */
#pragma once

#include "loader/ctf/payload.h"
#include "loader/kernel/lttng_names.h"
#include "loader/reader.h"

/*
 * This says how to decode the events of one class, and which fields tell the task, CPU and stack. Any field may be
 * NULL.
 */
struct ctf_event_plan {
	struct ctf_recipe recipe;
	const struct event_type *type;
	const struct field *task, *cpu, *process, *ip, *period;
	const struct field *previous_task, *next_task; /* of a sched_switch, if only switches tell the task */
	const struct field *chain, *kernel_stack, *user_stack;
	bool is_recorders; /* perf's side band, which it puts on CPU 0 wherever it happened */
};

struct ctf_stream_plan {
	const struct ctf_stream_class *class;
	const struct ctf_node *packet_context, *event_header;
	const struct ctf_clock *clock; /* NULL if it has no times */
	int64_t zero_time;	       /* the time at a clock value of -@early_cycles */
	uint64_t early_cycles;
	struct idmap event_ids; /* indexes @events */
	VEC(struct ctf_event_plan) events;
	uint32_t block_size;	   /* small enough that a block cannot hold too many events */
	uint8_t most_padding_bits; /* fewer bits than a byte, and than any event */
	bool follows_switches;
};

/* LTTng's rotated chunks and snapshots of one trace lie in several folders, but share one of these. */
struct ctf_trace {
	struct ctf_metadata metadata;
	uint32_t number;
	const char *folder; /* of the metadata, within the directory: empty, or with a final slash */
	const struct ctf_node *packet_header;
	struct idmap stream_ids; /* indexes @streams */
	VEC(struct ctf_stream_plan) streams;
	bool is_of_kernel;
	struct lttng_dialect dialect;
};

struct ctf_file {
	const char *path;
	const char *name; /* the end of the path, within the directory */
	struct stat status;
	const char *absence; /* why it has no bytes, such as "is missing", if only its index lists packets */
	const struct ctf_trace *trace;
	const struct ctf_stream_plan *plan; /* NULL if it has no valid packet */
	const struct ctf_file *next;	    /* in its stream */
	bool may_grow;			    /* more packets may come, so the next file's must wait */
	bool follows_overwritten; /* it is the first of its stream only because earlier ones were overwritten */
};

struct ctf {
	struct source *source;
	struct arena arena, paths;
	VEC(struct ctf_trace *) traces;
	VEC(struct ctf_file *) files;
	VEC(struct stream *) streams;
	struct ctf_grouping *grouping;
	struct ctf_growth *growth;	/* NULL unless the folder is followed */
	struct string_table signatures; /* indexes @types, so that traces share types that are alike */
	VEC(const struct event_type *) types;
	uint64_t binding_work;
	struct mappings *mappings; /* NULL until they are needed */
};

/* This is where a packet lies, up to the next one. The bytes there may turn out to be damaged. */
struct ctf_place {
	uint64_t offset, extent;
};

/*
 * A large packet is split into segments of one block each. This is where the first event of a segment begins, and the
 * clock's value there. Only decoding the previous segment can tell.
 */
struct ctf_segment_start {
	_Atomic(uint64_t) at; /* in bits; 0 until it is known */
	_Atomic(uint64_t) clock;
};

/*
 * This is a block's reader_data: some whole packets of one file, or one large packet that several blocks share. With no
 * packets, it stands for those that the file lacks at its end.
 */
struct ctf_block {
	const struct ctf_file *file, *previous_file;
	struct ctf_place previous; /* the packet before the first */
	const struct ctf_place *packets;
	uint32_t packet_count;
	struct ctf_segment_start
		*segment_starts; /* one for each segment of the packet, and one more; NULL for whole packets */
	uint64_t missing_until;	 /* with no packets: when the last of those that are missing ended */
};

/*
 * Makes the trace's event types, and the plans for decoding its streams. A class that cannot be decoded is left out,
 * and added to the metadata's faults. Returns false if no stream is left.
 */
bool ctf_plan_trace(struct ctf *ctf, struct ctf_trace *trace, struct error *err);
void ctf_trace_free(struct ctf_trace *trace);

#define CTF_NAMESPACE_TASK CTF_CONTEXT_PREFIX "vtid"

/*
 * Finds or adds the type of the event whose scopes @binder holds, and fills in @plan. @is_distinct says that no other
 * class of the same name records the same events.
 */
bool ctf_type_event(struct ctf *ctf, const struct ctf_trace *trace, struct ctf_binder *binder,
		    const struct ctf_event_class *class, bool is_distinct, struct ctf_event_plan *plan,
		    struct error *err);

/* Appends the bytes of a metadata file. The first one that is read stays open as the source's main file. */
bool ctf_read_metadata(struct source *source, const char *path, struct text *out, struct error *err);

/* Notes the declarations that had to be left out as damage. */
void ctf_report_faults(struct ctf *ctf, struct ctf_trace *trace);

/* Has the packet an event whose class the metadata lacks? This decodes the whole packet. */
bool ctf_packet_lacks_class(const struct ctf_file *file, struct ctf_place place);

/* This is the decode() of reader_ops. */
void ctf_decode(const struct block *block, struct events *out);
