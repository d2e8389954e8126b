/*
 * A function graph's lines as entries and exits. A brace does not say what it closes, nor a line whose task it is, so
 * those are remembered from earlier lines. A chunk is handed what it needs of that, and then decodes by itself.
 */
#pragma once

#include "loader/text/chunks.h"
#include "loader/text/graph.h"
#include "loader/text/statement.h"

/* All zeros is an empty one. */
struct call_memory {
	const struct string_table *functions; /* NULL during the survey, which remembers nothing */
	struct chunk *heir;		      /* if set, it is left whatever it recalls from earlier chunks */

	struct idmap keys;
	VEC(struct remembered) values;
	struct text wording;
};

void call_memory_inherit(struct call_memory *memory, const struct chunk *chunk);
void call_memory_free(struct call_memory *memory);

/* Give it every line that is a loss, a change of task or of a graph. It fills in the task of the last. */
void calls_follow(struct call_memory *memory, struct text_line *line);

/* Valid until the next call. */
void calls_state(struct call_memory *memory, const struct text_line *line, const struct graph_line *graph,
		 bool is_entry, struct statement *statement);
