/* Which task a path was at, at each time: all that the timeline needs to mark it. */
#pragma once

#include "model/why/path.h"

struct path_step {
	int64_t begin;
	int32_t task, culprit; /* the culprit may be 0 */
	bool is_running;
};

struct path_trail {
	VEC(struct path_step) steps; /* each lasts until the next, and the last until @end */
	int64_t end;
};

void path_trail_free(struct path_trail *trail);

/* Returns the visitor that fills an empty trail. */
struct piece_visitor path_trail_filler(struct path_trail *trail);

/* Returns the step in the middle of a stretch of time, or NULL if the path has none of that time. */
const struct path_step *path_trail_step(const struct path_trail *trail, int64_t from, int64_t to);

/* Gives the path's own task, and then those of its main causes with the sleepers above them. Returns their number. */
size_t path_main_tasks(const struct path *path, int32_t *tasks, size_t most);
