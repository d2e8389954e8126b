/* Follows one task through its changes of status: it goes to any position, and from there to the next change. */
#pragma once

#include "model/state/state_history.h"

/* Set the first four members; the rest starts as zeros. */
struct follower {
	const struct state_history *history;
	uint16_t source;
	int32_t id;
	const struct progress *progress; /* once that stops it, it finds no next state */
	struct replay replay;
	/* If this is set, it is told of every state event of the source on the way, so no checkpoints are skipped. */
	state_listener *listener;
	void *context;
	/* Only follower.c uses these. */
	struct position since;
	uint8_t status;
	unsigned events;
	bool is_stopped;
};

void follower_free(struct follower *follower);

static inline struct system_state *follower_system(const struct follower *follower)
{
	return &follower->replay.systems[follower->source];
}

/* Both return the task's state, which is valid until the follower next moves. */
const struct task_state *follower_task(struct follower *follower);
const struct task_state *follower_seek(struct follower *follower, const struct position *position);

/* Moves to just after the event that next changes the task's status. Returns NULL if none does before @limit. */
const struct task_state *follower_next(struct follower *follower, const struct position *limit);
