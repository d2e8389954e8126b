/* What path.c and sleeps.c share as they walk along a path. Nothing else includes it. */
#pragma once

#include "model/times.h"
#include "model/why/path_sums.h"

struct walk {
	struct schedule *schedule;
	const struct schedule_subject *subject;
	struct path_sums sums;
	unsigned depth;
};

/* A stretch of the range that is still to be explained, and the sleeper that waits through it. */
struct window {
	int64_t from, to;
	uint32_t via;
};

/* Each of these adds the pieces that tile the window. The last two are for a window that lies within @stretch. */
void follow_task(struct walk *walk, int32_t task, struct window window);
void follow_sleep(struct walk *walk, const struct stretch *stretch, struct window window);
void follow_unknown(struct walk *walk, const struct stretch *stretch, struct window window);

static inline struct window within(struct window window, int64_t from, int64_t to)
{
	window.from = MAX(window.from, from);
	window.to = MIN(window.to, to);
	return window;
}

static inline bool is_empty(struct window window)
{
	return window.to <= window.from;
}

static inline int64_t length_of(struct window window)
{
	return is_empty(window) ? 0 : time_difference(window.to, window.from);
}

static inline const char *text_of(const struct walk *walk, uint32_t label)
{
	return labels_text(walk->subject->labels, label);
}

static inline struct path_piece piece_of(const struct stretch *stretch, enum cause cause)
{
	return (struct path_piece){ .evidence = stretch->since,
				    .task = stretch->task,
				    .priority = stretch->priority,
				    .culprit_priority = NO_PRIORITY,
				    .cpu = stretch->cpu,
				    .cause = cause };
}

static inline void add_piece(struct walk *walk, struct path_piece piece, struct window window)
{
	piece.begin = window.from;
	piece.end = window.to;
	piece.via = window.via;
	path_sums_add(&walk->sums, &piece);
}
