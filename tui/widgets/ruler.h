/* The timeline's axis: round times, the cursor, and the user's marks with their notes. */
#pragma once

#include "tui/term/line.h"
#include "tui/widgets/zoom.h"

struct ruler_mark {
	int64_t time;
	char letter;
	const char *note; /* may be NULL */
};

struct ruler {
	const struct zoom *zoom;
	bool is_in_ticks;
	size_t here; /* the column of the cursor, or the scale's count */
	VEC(struct ruler_mark) marks;
};

void ruler_free(struct ruler *ruler);

/* The cursor and the marks come first, and the times go where those leave room. No tick is without its time. */
void ruler_format(const struct ruler *ruler, struct line *out);

/* Each note begins under its mark, or as near as there is room. This sorts the marks. */
void ruler_format_notes(struct ruler *ruler, struct line *out);
