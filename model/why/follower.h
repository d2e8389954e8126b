/* One task's states, at any position and from one to the next. */
#pragma once

#include "model/state/state_history.h"

/* Set the first four members. */
struct follower {
	const struct state_history *history;
	uint16_t source;
	int32_t id;
	const struct progress *progress; /* once that stops it, it finds no next state */
	struct replay replay;
	/* Hears every state event of the source on the way to the next state, so that none is skipped. May be NULL. */
	state_listener *listener;
	void *context;
	/* The follower's own. */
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

/* Each of these is valid until the follower next moves. */
const struct task_state *follower_task(struct follower *follower);
const struct task_state *follower_seek(struct follower *follower, const struct position *position);

/* Just after the state event that changes its state; NULL if none before @limit does. */
const struct task_state *follower_next(struct follower *follower, const struct position *limit);
