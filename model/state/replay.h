/* The machines of all a recording's sources, at one position, and two ways to take them further. */
#pragma once

#include "model/state/machine.h"
#include "model/state/vocabulary.h"

/* After the fact has been applied. */
typedef void fact_listener(void *context, struct machine_state *machine, const struct fact *fact);

struct replay {
	struct vocabulary *vocabulary;
	struct machine_state *machines; /* by source */
	struct position position;	/* all facts before it have been applied */
	int64_t next_hole;		/* the time of the first that is not passed, or earlier */
	fact_listener *listener;	/* may be NULL */
	void *context;
	bool is_halted;	       /* a listener sets it to end replay_advance() just after that fact */
	struct replay *anchor; /* a little earlier, for chronicle_seek() to step back from; may be NULL */
};

/* At the start of the recording. */
struct replay replay_new(struct vocabulary *vocabulary);
void replay_free(struct replay *replay);

/* After its machines and its position have been restored. */
void replay_resume(struct replay *replay);

/*
 * For the first pass with a vocabulary, which no other thread may use meanwhile: its machines add the gaps that they
 * find to the coverage. After the last fact, replay_finish() adds those that reach to the end.
 */
void replay_start_learning(struct replay *replay);
void replay_finish(struct replay *replay);

/* Takes the holes that are earlier than @time. False if the listener has halted it. */
bool replay_pass_holes(struct replay *replay, int64_t time);

/* A tied hole is taken both before and after each fact of its time. */
void replay_take_tied_holes(struct machine_state *machine, int64_t time);

/* False if the listener has halted it at a hole before the fact. */
static inline bool replay_apply(struct replay *replay, const struct fact *fact)
{
	struct machine_state *machine = &replay->machines[fact->source];
	bool meets_holes = fact->position.time >= replay->next_hole;

	if (UNLIKELY(meets_holes)) {
		if (!replay_pass_holes(replay, fact->position.time))
			return false;
		replay_take_tied_holes(machine, fact->position.time);
	}
	machine_apply(machine, fact);
	if (UNLIKELY(meets_holes))
		replay_take_tied_holes(machine, fact->position.time);
	if (replay->listener)
		replay->listener(replay->context, machine, fact);
	return true;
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
