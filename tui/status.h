/* The rows round the views: the title above; the status and the hints below. */
#pragma once

#include "tui/events/viewport.h"
#include "tui/term/canvas.h"

struct browser;

struct status_row {
	struct line notice;
	/* The number of the cursor's event, which can take some finding. */
	bool knows_rank;
	struct position ranked;
	uint64_t rank;
};

static inline void status_forget_rank(struct status_row *status)
{
	status->knows_rank = false;
}

enum pace status_work(struct browser *browser, int64_t deadline);

/* "311 of 3,267,850 events", or how far the counting has got. */
void status_describe_count(struct browser *browser, struct line *out);

void status_draw_title(struct browser *browser, const struct rect *area);

/* On two rows. */
void status_draw(struct browser *browser, const struct rect *area);
