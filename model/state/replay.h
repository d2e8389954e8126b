/* The machines of all a recording's sources, at one position, and two ways to take them further. */
#pragma once

#include "model/state/machine.h"

/* After the fact has been applied. */
typedef void fact_listener(void *context, struct machine_state *machine, const struct fact *fact);

struct replay {
	struct vocabulary *vocabulary;
	struct machine_state *machines; /* by source */
	struct position position;	/* all facts before it have been applied */
	fact_listener *listener;	/* may be NULL */
	void *context;
	bool is_halted;	       /* a listener sets it to end replay_advance() just after that fact */
	struct replay *anchor; /* a little earlier, for chronicle_seek() to step back from; may be NULL */
};

/* At the start of the recording. */
struct replay replay_new(struct vocabulary *vocabulary);
void replay_free(struct replay *replay);

static inline void replay_apply(struct replay *replay, const struct fact *fact)
{
	struct machine_state *machine = &replay->machines[fact->source];

	machine_apply(machine, fact);
	if (replay->listener)
		replay->listener(replay->context, machine, fact);
}

/* On this thread, for a short way. */
void replay_advance(struct replay *replay, const struct position *to);

/* A long pass tells how far it is, from 0 to 1, between facts. Returning false stops it. */
struct progress {
	bool (*report)(void *context, double progress);
	void *context;
	bool is_background; /* any other work goes first */
};

/* To the end: the pool reads the facts, and this thread applies them. False if it was stopped. */
bool replay_pass(struct replay *replay, const struct progress *progress);
bool replay_pass_until(struct replay *replay, const struct position *to, const struct progress *progress);
