/* The pass that leaves a state history, with one event map. history_maker.c decides how far it goes, and with which. */
#pragma once

#include "model/state/state_history.h"

struct history_options {
	uint64_t interval;    /* the least number of rows between checkpoints, or 0 for the usual */
	struct period period; /* of the task_stats */
	bool wants_bins;
};

struct history_pass;

/* It takes over @event_map. */
struct history_pass *history_pass_new(struct event_map *event_map, const struct history_options *options);
void history_pass_free(struct history_pass *pass);

struct replay *history_pass_replay(struct history_pass *pass);

/*
 * Goes on to the end of the event map, but after about @rows more it brings that end forward and stops there. Returns
 * false if @progress stopped it or the map was refuted; it cannot go on after either.
 */
bool history_pass_run(struct history_pass *pass, uint64_t rows, const struct progress *progress);

/* Is each source's first time still the one that the pass began with? */
bool history_pass_has_true_start(const struct history_pass *pass);

/*
 * Both return the history as if the recording ended where the pass has got to. They take over @truth, which must have
 * confirmed the pass's event map, or be that map. The second also frees the pass.
 */
struct state_history *history_pass_snapshot(const struct history_pass *pass, struct event_map *truth);
struct state_history *history_pass_finish(struct history_pass *pass, struct event_map *truth);
