/*
 * Keeps a trace up with a source that grows; loader/live.h has the rules. Two threads receive and take. The thread that
 * started them does the rest in live_serve(): it alone publishes and declares, so it never sees a half-made change.
 */
#pragma once

#include "loader/live.h"
#include "model/live/stop_condition.h"

/* Between these two calls the types and streams change. All that was built on them must go, and all work must stop. */
struct live_listener {
	void (*drop_types)(void *context);
	void (*take_types)(void *context);
	void *context;
};

struct live;

/* The trace must grow. It takes over @condition, which may be NULL. Returns NULL on failure. */
struct live *live_start(struct trace *trace, struct stop_condition *condition, struct live_listener listener,
			struct error *err);

/* Accepts NULL. */
void live_free(struct live *live);

/* This descriptor is readable when live_serve() has something to do. */
int live_descriptor(const struct live *live);

/* Never waits. Returns true if there are new rows, trace_known_until() has moved, or the outcome has changed. */
bool live_serve(struct live *live);

/* Takes all rows as settled, for an export. Do not serve until that is done. */
void live_settle_all(struct live *live);

/* Stops the reception. What has come is still taken, and the trace then grows no more. A signal handler may call it. */
void live_stop(struct live *live);

/*
 * Ctrl-C reaches a pipe's writer too. So a pipe that ends about then counts as stopped, and the live_stop() that
 * follows first lets the writer send what it still holds. A signal handler may call it.
 */
void live_note_interrupt(struct live *live);

struct live_outcome {
	enum reception reception;
	const char *cause;	      /* if it stopped by itself; else NULL */
	const struct position *match; /* of the stop condition, once that is met; else NULL */
	const char *condition_fault;  /* see stop_condition_fault() */
	bool is_interrupted;	      /* the pipe's writer has ended on Ctrl-C */
	bool is_over;		      /* all is published, and the condition has been tried on it */
};

struct live_outcome live_outcome(const struct live *live);

/* Returns the share of the received bytes that are published. */
double live_progress(const struct live *live);
