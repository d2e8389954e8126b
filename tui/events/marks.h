/* Rows that the user has marked, with a letter or a note or both. tui/keeper.h saves them and restores them. */
#pragma once

#include "model/notes/recalled.h"

struct user_mark {
	char letter; /* or NO_LETTER, which is a character to show too */
	struct position position;
	int64_t time; /* the row's own */
	char *note;   /* NULL if it has none */

	uint64_t serial;	    /* unlike its place in the list, this never changes */
	struct recalled_mark saved; /* the mark as the store or the recording has it */
	bool is_changed;	    /* since then */
};

struct marks {
	VEC(struct user_mark) all; /* in time order */
	char active;		   /* the letter from which time is measured and the range runs, or NUL */

	VEC(struct recalled_mark) strays;  /* kept marks whose rows were not found */
	VEC(struct recalled_mark) deleted; /* those that the store has yet to forget */
	bool needs_saving, are_restored;
	struct error fault; /* why the kept marks are not those that are shown */
	uint64_t last_serial;
};

void marks_free(struct marks *marks);

/* Adds a mark with no note on the row. This and the next two move the other marks in memory. */
struct user_mark *marks_add(struct marks *marks, struct trace *trace, const struct position *position, char letter);
void marks_delete(struct marks *marks, const struct user_mark *mark);

/*
 * Puts the letter on the row, and makes that mark active. A mark that had the letter is deleted, unless it has a note.
 * Then it gets another letter, which is returned; otherwise the result is NUL.
 */
char marks_set(struct marks *marks, struct trace *trace, const struct position *position, char letter);

/* An empty @note takes it away. */
void marks_set_note(struct marks *marks, struct user_mark *mark, struct slice note);
void marks_delete_stray(struct marks *marks, size_t index);

/* Call it when the positions' times have been renewed. */
void marks_renew(struct marks *marks);

/* Returns NO_LETTER if all are taken. */
char marks_free_letter(const struct marks *marks);

/* These return NULL if there is none. Of the marks on one row, marks_at() prefers one with a note. */
struct user_mark *marks_find(const struct marks *marks, char letter);
struct user_mark *marks_find_serial(const struct marks *marks, uint64_t serial);
const struct user_mark *marks_active(const struct marks *marks);
const struct user_mark *marks_at(const struct marks *marks, const struct position *position);

/* Returns the letter of a mark on this row, or NUL. */
char marks_letter_at(const struct marks *marks, const struct position *position);

/* The range runs from the active mark to @cursor, both included, or is just the cursor. @to is past its last row. */
void marks_range(const struct marks *marks, const struct position *cursor, struct position *from, struct position *to);
