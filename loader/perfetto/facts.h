/* What a trace says besides its events: the system, its processes, the configuration and the statistics. */
#pragma once

#include "loader/perfetto/packets.h"
#include "loader/recording.h"

struct perfetto;

struct known_thread {
	int32_t id, process;
	int32_t parent; /* of a process; -1 if it is not told */
	char *command;	/* of a process; NULL if it is not told */
	struct task_name name;
	bool has_own_name; /* and not only that of its program */
};

struct packet_tally {
	uint32_t kind;
	uint64_t count, bytes;
};

/* Why a packet that should have made a row has not. */
enum omission { OMITTED_FOR_MACHINE, OMITTED_FOR_STATE, OMITTED_FOR_TIME, OMITTED_FOR_KIND, OMISSION_COUNT };

struct facts {
	/* Each is the latest such packet's data. */
	struct text system, config, ftrace_stats, trace_stats;
	bool is_behind; /* the system has changed since the last declaration */

	struct idmap thread_ids;
	VEC(struct known_thread) threads;
	VEC(uint32_t) renamed; /* those whose names are yet to be saved */

	struct idmap kinds;
	VEC(struct packet_tally) tallies;
	uint64_t omissions[OMISSION_COUNT];

	struct property_list packets; /* for the Buffers pane; it is made when the trace has ended */
};

/* Counts the packet, and keeps what it says if it is one of those above. */
void trace_facts_take(struct perfetto *perfetto, const struct packet *packet);
void trace_facts_take_thread(struct perfetto *perfetto, int32_t id, int32_t process, struct slice name);
void trace_facts_take_name(struct perfetto *perfetto, int32_t id, struct slice name);

/* Gives the source the names of the threads so far. */
void trace_facts_save_names(struct perfetto *perfetto);

/* These two are for a declaration. The second is for the last one. */
void trace_facts_declare(struct perfetto *perfetto);
void trace_facts_conclude(struct perfetto *perfetto);

/* Returns one figure of the statistics of the buffer that ftrace's events went to. */
uint64_t trace_facts_buffer_figure(const struct facts *facts, uint32_t field);

void trace_facts_list_threads(const struct facts *facts, struct text *out);
void trace_facts_free(struct facts *facts);
