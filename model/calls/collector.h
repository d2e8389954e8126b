/* A collector turns the stacks of rows into nodes of a tree. Each thread of a pass has one, and the trees are merged.
 */
#pragma once

#include "model/calls/tree.h"
#include "model/formatter.h"

enum { CACHED_NAMES = 1 << 13, CACHED_ROOTS = 1 << 8, CACHED_STATES = 1 << 8 };

/* A symbol's text never moves, so its address stands for it. */
struct cached_name {
	const char *text, *object;
	uint64_t offset; /* from the module, where there is no symbol */
	uint32_t name;
};

struct cached_root {
	const struct event_type *type;
	struct task_name task;
	uint32_t node;
};

/* What a process had mapped stays the same between these two moments. */
struct cached_state {
	const struct mappings *mappings;
	int32_t process;
	int64_t from, to;
	uint64_t state;
};

struct collector {
	struct call_tree tree;

	/* The rest is private. */
	const char *profile;
	VEC(uint32_t) frames; /* innermost first */
	struct idmap chains;  /* indexes @chain_nodes by a hash of a parent and a stack's addresses */
	VEC(uint32_t) chain_nodes;
	struct text text;
	struct cached_name names[CACHED_NAMES];
	struct cached_root roots[CACHED_ROOTS];
	struct cached_state states[CACHED_STATES];
};

/* All stacks go into one @profile. If that is NULL, each type of sample has its own, and stack events share one. */
struct collector *collector_new(const char *profile);
void collector_free(struct collector *collector);

/* Returns the node of the row's task. */
uint32_t collector_task(struct collector *collector, struct formatter *formatter, const struct row *row);

/* Is it a stack event, or a sample with a call chain or at least an address? */
static inline bool row_has_frames(const struct row *row)
{
	return type_is_stack(row->type) || row_has_chain(row) ||
	       (row->type->has_frames && row->type->role == ROLE_SAMPLE);
}

/* Returns the node of the row's innermost frame, with its outermost under @parent. The row must have frames. */
uint32_t collector_stack(struct collector *collector, struct formatter *formatter, uint32_t parent,
			 const struct row *row);
