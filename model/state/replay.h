/* The system states of all a recording's sources, at one position, and two ways to take them further. */
#pragma once

#include "model/state/event_map.h"
#include "model/state/system_state.h"

/* A listener is called after each state event has been applied. */
typedef void state_listener(void *context, struct system_state *system, const struct state_event *event);

struct replay {
	struct event_map *event_map;
	struct system_state *systems; /* by source */
	struct position position;     /* all state events before it have been applied */
	int64_t next_hole;	      /* the time of the first hole that is not passed, or earlier */
	state_listener *listener;     /* may be NULL */
	void *context;
	bool is_halted;	       /* a listener sets it to end replay_advance() just after that state event */
	struct replay *anchor; /* a little earlier, for state_history_seek() to step back from; may be NULL */

	/* This is how far the passes have come, which may be well past the last state event. */
	struct {
		struct position end; /* the next pass begins here */
		int64_t time;	     /* a pass that is under way has applied no later event */
		uint64_t rows, stored_size;
		bool has_all; /* no stream had a later row */
	} passed;
};

/* The new replay is at the start of the recording. */
struct replay replay_new(struct event_map *event_map);
void replay_free(struct replay *replay);

/* Call this after its system states and its position have been restored. */
void replay_resume(struct replay *replay);

/*
 * Call this before the first pass with an event map, which no other thread may use meanwhile. The system states then
 * add the gaps that they find to the coverage. After the last state event, replay_finish() adds those that reach to the
 * end.
 */
void replay_start_learning(struct replay *replay);
void replay_finish(struct replay *replay);

/* Takes the holes that are earlier than @time. Returns false if the listener has halted the replay. */
bool replay_pass_holes(struct replay *replay, int64_t time);

/* Nothing tells where a tied hole lies among the events of its time, so it is taken before and after each of them. */
void replay_take_tied_holes(struct system_state *system, int64_t time);

/* Returns false, with the event not applied, if the listener has halted the replay at a hole before it. */
static inline bool replay_apply(struct replay *replay, const struct state_event *event)
{
	struct system_state *system = &replay->systems[event->source];
	bool meets_holes = event->position.time >= replay->next_hole;

	if (UNLIKELY(meets_holes)) {
		if (!replay_pass_holes(replay, event->position.time))
			return false;
		replay_take_tied_holes(system, event->position.time);
	}
	system_state_apply(system, event);
	if (UNLIKELY(meets_holes))
		replay_take_tied_holes(system, event->position.time);
	if (replay->listener)
		replay->listener(replay->context, system, event);
	return true;
}

/* Applies the state events before @wanted. It works on this thread, so it is for short distances. */
void replay_advance(struct replay *replay, const struct position *wanted);

/*
 * These are for long distances: the pool reads the state events, and this thread applies them. They return false if
 * @progress stopped them, or a loss has refuted their event map. Like replay_advance(), they stop at that map's end,
 * which @progress may bring forward. The replay must be from replay_new().
 */
bool replay_pass(struct replay *replay, const struct progress *progress);
bool replay_pass_until(struct replay *replay, const struct position *to, const struct progress *progress);
