/*
 * How far the terminal is behind. A slow link hides in the buffers of sshd and TCP, where no system call sees it, so we
 * ask the terminal for its status after a frame: the answer is a receipt for all that was sent before. This file only
 * keeps the account. Times are those of clock_now().
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STATUS_REQUEST "\033[5n"
#define STATUS_ANSWER "\033[0n"

struct flow_control {
	int64_t asked_at, awaited_until;
	int64_t round_trip; /* the shortest so far; 0 if the terminal has never answered */
	uint64_t late;	    /* a bit for each of the last receipts */
	unsigned missed;
	bool is_open;  /* the last request has had no answer */
	bool has_more; /* a frame has gone out since that request */
};

/* Both return whether to send a request now. */
bool flow_control_note_frame(struct flow_control *flow_control, int64_t now);
bool flow_control_note_answer(struct flow_control *flow_control, int64_t now);

/* Nanoseconds for which an answer is still expected; 0 if none is. */
int64_t flow_control_wait_left(const struct flow_control *flow_control, int64_t now);

/* Whether another frame would only queue up behind the last. Never so on a terminal that does not answer. */
bool flow_control_is_behind(const struct flow_control *flow_control, int64_t now);
