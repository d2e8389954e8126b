/* One source's state at one position, as it is to be shown: what a gap puts in doubt is unknown. */
#pragma once

#include "base/containers/property_list.h"
#include "model/state/state_history.h"

struct snapshot_cpu {
	const struct task_state *running; /* NULL if that is not known */
	int32_t idle_state;
	uint32_t frequency;
	bool is_in_gap, is_offline;
	VEC(const struct task_state *) waiting; /* the longest first */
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

/* It borrows from @replay, which must stay where it is. The tasks are by id only if it @sorts. */
struct snapshot snapshot_take(const struct state_history *history, struct replay *replay, const struct source *source,
			      bool sorts);
void snapshot_free(struct snapshot *snapshot);

/* Its name at that moment, not escaped; NULL if that is not known. Valid as long as @answer. */
const char *snapshot_task_name(const struct snapshot *snapshot, const struct task_state *task,
			       struct name_answer *answer);

/* The events that a property list's rows link to. */
struct causes {
	VEC(struct position) all;
};

/* @cause may be NULL, or before a cut, and there is then no link. */
void causes_link(struct causes *causes, struct property *row, const struct position *cause);

/*
 * With an @only task, it has that one in full and just the uninterruptible ones of the rest. Durations run up to @now.
 * LINK_EVENT rows have a number in @causes.
 */
void snapshot_describe(const struct snapshot *snapshot, int64_t now, const int32_t *only, struct causes *causes,
		       struct property_list *properties);

/* Just that CPU; or with CPU_UNKNOWN just the task, if it has been seen. */
void snapshot_describe_one(const struct snapshot *snapshot, int64_t now, uint16_t cpu, int32_t id,
			   struct causes *causes, struct property_list *properties);
