/* Places that the user has marked with a letter. */
#pragma once

#include "base/containers/vec.h"
#include "model/order/position.h"

struct user_mark {
	char letter;
	struct position position;
	int64_t time; /* the row's own */
	char *note;   /* NULL if it has none */
};

struct marks {
	VEC(struct user_mark) all;
	char active; /* the letter from which time is measured and the range runs, or NUL */
};

void marks_free(struct marks *marks);

/* Replaces any mark of the same letter, and makes the new one active. */
void marks_set(struct marks *marks, struct user_mark mark);

/* Both return NULL if there is none. */
struct user_mark *marks_find(const struct marks *marks, char letter);
const struct user_mark *marks_active(const struct marks *marks);

/* Returns the letter of a mark on this row, or NUL. */
char marks_letter_at(const struct marks *marks, const struct position *position);

/* The range runs from the active mark to @cursor, both included, or is just the cursor. @to is past its last row. */
void marks_range(const struct marks *marks, const struct position *cursor, struct position *from, struct position *to);
