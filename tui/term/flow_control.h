/*
 * Keeps frames from queueing up on a slow link. Such a link hides in the buffers of sshd and TCP, where no system call
 * sees it. So after a frame the terminal is asked for its status, and its answer proves that all the earlier output has
 * arrived. At most one request is awaited at a time. The quickest answer so far is taken as the link's round trip, and
 * an answer that takes clearly longer means that output is queueing.
 *
 * This file only keeps the account; terminal.c does the reading and writing. Times are those of clock_now().
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STATUS_REQUEST "\033[5n"
#define STATUS_ANSWER "\033[0n"

struct flow_control {
	int64_t asked_at, awaited_until;
	int64_t round_trip;    /* the shortest so far; 0 if the terminal has never answered */
	uint64_t late_answers; /* a bit for each of the last 64 answers */
	unsigned timeouts;
	bool is_awaiting;	/* the last request has had no answer */
	bool has_unasked_frame; /* a frame has gone out since that request */
};

/* Call these after each frame and each answer. Both return true if a request is to be sent now. */
bool flow_control_note_frame(struct flow_control *flow, int64_t now);
bool flow_control_note_answer(struct flow_control *flow, int64_t now);

/* Returns the nanoseconds for which an answer is still expected, or 0 if none is. */
int64_t flow_control_wait_left(const struct flow_control *flow, int64_t now);

/* Returns true if another frame would only queue up behind the last. A terminal that never answers is never behind. */
bool flow_control_is_behind(const struct flow_control *flow, int64_t now);
