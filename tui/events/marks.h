/* Places that the user has marked with a letter, and the trail of those left by a jump. */
#pragma once

#include "base/containers/vec.h"
#include "tui/filtering.h"

struct browser;

struct user_mark {
	char letter;
	struct position position;
	int64_t time; /* the row's own */
};

struct footprint {
	struct position position;
	unsigned tab;	       /* the numbered view that covered the list, if any did */
	bool has_filtered;     /* that view added a filter, which going back takes away with all changes since */
	size_t filter_changes; /* before that one */
	char active_mark;      /* likewise */
};

struct marks {
	VEC(struct user_mark) all;
	char active; /* the letter from which time is measured and the range runs, or NUL */
	VEC(struct footprint) trail;
};

void marks_free(struct marks *marks);

void marks_set(struct browser *browser, char letter);
void marks_go(struct browser *browser, char letter);

/* Bring the list to the front with the cursor on this event, looking past the filters if they hide it. */
void marks_show_event(struct browser *browser, const struct position *position);

/* From a numbered view: show the list with one more filter, in a way that going back undoes. */
void marks_show_filtered(struct browser *browser, struct choice choice);

/* Before the cursor jumps to @destination. */
void marks_leave_trail(struct browser *browser, const struct position *destination);
void marks_go_back(struct browser *browser);

/* NULL if there is none. */
const struct user_mark *marks_active(const struct marks *marks);

/* The letter of a mark on this row, or NUL. */
char marks_letter_at(const struct marks *marks, const struct position *position);

/* From the active mark to @cursor, both included; just the cursor if there is no mark. @to is past the last row. */
void marks_range(const struct marks *marks, const struct position *cursor, struct position *from, struct position *to);
