/* Taking the cursor somewhere that has to be looked for. One jump is under way at most, and a new one replaces it. */
#pragma once

#include "tui/events/viewport.h"

struct browser;

enum jump_kind {
	JUMP_NONE,
	JUMP_EDGE,    /* the first row from @from in @direction; failing that, the first the other way */
	JUMP_RELATED, /* the nearest row that @selection picks */
	JUMP_MATCH,   /* the same, going round the end */
	JUMP_NUMBER,  /* the event with this @number, from 1 */
	JUMP_PERCENT, /* this @percent of the way through the events */
};

struct jump {
	enum jump_kind kind;
	struct selection *selection;
	struct position from;
	int direction;
	uint64_t number;
	double percent;
	const char *wanted_row; /* for a message, as "event of this task" */
	bool is_a_step;		/* so it leaves no trail, and stops quietly at the ends */

	/* The jump's own. */
	struct filter *own_filter;
	struct merge merge;
	bool owns_selection, has_turned;
};

void jump_start(struct browser *browser, struct jump jump);
void jump_to_edge(struct browser *browser, struct position from, int direction);

/* To the nearest other row that the rule picks from those shown. It takes over @filter, which may be NULL. */
void jump_to_related(struct browser *browser, struct filter *filter, enum gap_row_policy gap_rows, int direction,
		     const char *wanted_row);

/* Where a search from the cursor begins. */
struct position jump_origin(const struct browser *browser, int direction);

void jump_cancel(struct jump *jump);
enum pace jump_work(struct browser *browser, int64_t deadline);

void notify_wrapped(struct browser *browser, int direction);
