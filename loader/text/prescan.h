/*
 * The prescan is the parallel pass over a batch of lines, which for most files is all of them. It fills in the chunks,
 * and collects what the event types, the task names and the symbols are made from.
 */
#pragma once

#include "loader/text/shapes.h"

struct comm_seen {
	int32_t task;
	struct task_name name;
	uint64_t offset;
	bool is_cut;
	bool is_saved; /* among the source's saved names */
};

/* The order of the lists in here depends on the threads' timing. */
struct prescan_result {
	struct idmap shape_keys, tasks;
	VEC(struct shape) shapes;
	struct event_templates templates;
	struct known_skeletons skeletons;
	VEC(struct comm_seen) last_comms;
	struct string_table functions, buffers;
	bool has_renames, has_losses, has_ownerless_calls, is_cut;
	uint64_t events, untimed_events;
	unsigned cpu_count, heading_cpu_count; /* by its events, and by its heading */
	uint64_t overwritten;
	struct line_census census;

	/* The members below are private. */
	struct arena arena;
	struct prescan_result *next;
};

/* Makes the batch's chunks, and adds what it finds to text_trace->seen. */
bool prescan_run(struct text_trace *text_trace, struct error *err);
void prescan_result_free(struct prescan_result *result);
