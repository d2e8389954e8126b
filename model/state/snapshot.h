/* One source's state at one position, as it is to be shown: what a gap puts in doubt is unknown. */
#pragma once

#include "model/state/state_history.h"

struct snapshot_cpu {
	const struct task_state *running; /* NULL if that is not known */
	int32_t idle_state;
	uint32_t frequency;
	bool is_in_gap, is_offline;
	VEC(const struct task_state *) waiting; /* the one that has waited longest comes first */
};

struct snapshot {
	struct event_map *event_map;
	const struct source *source;
	struct position position;
	VEC(struct snapshot_cpu) cpus;
	VEC(const struct task_state *) tasks; /* without the idle ones */
	struct arena arena;
	bool is_outside; /* before the source's first event, or after its last */
};

/* The snapshot borrows from @replay, which must stay where it is. With @sorts, its tasks are in order of id. */
struct snapshot snapshot_take(const struct state_history *history, struct replay *replay, const struct source *source,
			      bool sorts);
void snapshot_free(struct snapshot *snapshot);

/* Returns the task's name at that moment, not escaped, or NULL if that is not known. The text lies in @answer. */
const char *snapshot_task_name(const struct snapshot *snapshot, const struct task_state *task,
			       struct name_answer *answer);

/* Returns where the task's name is taken from: its id may be another task's once it is dead. */
const struct position *snapshot_naming_position(const struct snapshot *snapshot, const struct task_state *task);
