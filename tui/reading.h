/* The browser takes in a trace that grows, stops reading on request, and guards what is unsaved. */
#pragma once

#include "model/live/live.h"
#include "tui/browser.h"
#include "tui/term/line.h"

struct browser;

/* All zeros is for a trace that has never grown. */
struct reading {
	struct live *live;
	const char *stop_on;
	bool has_told_of_stop, has_told_of_end, has_told_of_fault;
	uint32_t blocks_seen;
	uint32_t blocks_saved; /* the recording had so many when all of it was last exported */
	bool has_asked;	       /* whether to quit */
};

bool reading_start(struct browser *browser, const struct browser_options *options, struct error *err);
void reading_free(struct reading *reading);

/* Takes in what has come. Returns true if there is news. */
bool reading_work(struct browser *browser);

/* Returns a descriptor that is readable when there is work, or -1. */
int reading_descriptor(const struct browser *browser);

/* Is more being received, so that it could be stopped? */
bool reading_goes_on(const struct browser *browser);

/* Is there more to take in, but with an end that can be waited for? */
bool reading_is_ending(const struct browser *browser);

/* Call it for each Ctrl-C, whatever else that does, as it may have ended a pipe's writer. */
void reading_note_interrupt(struct browser *browser);

/* Returns why the reading stopped by itself before its source's end, or NULL. */
const char *reading_cause_of_stop(const struct browser *browser);

/* Returns false if there was nothing to stop. */
bool reading_stop(struct browser *browser);

/* Stops the reading, and waits until all that came is taken in. No saving may be under way. */
void reading_finish(struct browser *browser);

/* Did the events come from the kernel, or from a pipe that has not ended by itself? */
bool reading_has_only_copy(const struct browser *browser);

/* Returns false, after asking the user, if quitting would lose events that exist nowhere else. It asks only once. */
bool reading_lets_quit(struct browser *browser);

/* Writes what the reading is doing, if it goes on. */
void reading_describe(const struct browser *browser, struct line *out);

/* Adds what --stop-on is waiting for, while it is. */
void reading_describe_condition(const struct browser *browser, struct line *out);
