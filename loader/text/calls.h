/*
 * This module turns the lines of a function graph into entry and exit events. A brace does not say what it closes, and
 * a line may not name its task, so those are remembered from earlier lines.
 *
 * A chunk must still decode by itself. So opening makes one serial pass over the chunks that have a graph, and stores
 * in each the values that it looked up from earlier chunks.
 */
#pragma once

#include "loader/text/chunks.h"
#include "loader/text/graph.h"
#include "loader/text/parsed_event.h"

/* A zeroed struct is an empty memory. */
struct call_memory {
	const struct string_table *functions; /* NULL during the prescan, which remembers nothing */
	struct chunk *current_chunk;	      /* if set, it is given what it looks up from earlier chunks */

	struct idmap keys;
	VEC(struct remembered) values;
	bool is_task_inferred; /* the present line has its task from an earlier change of task */
	struct text event_text;
};

void call_memory_load(struct call_memory *memory, const struct chunk *chunk);
void call_memory_free(struct call_memory *memory);

/* Call this for every line of a graph, change of task, loss or damage. It fills in the task of a graph's line. */
void calls_follow(struct call_memory *memory, struct text_line *line);

/* Makes the entry or exit event for a graph's line. Its text is valid until the next call. The serial pass gets none.
 */
void calls_make_event(struct call_memory *memory, const struct text_line *line, const struct graph_line *graph,
		      bool is_entry, struct parsed_event *parsed);
