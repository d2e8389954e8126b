/*
 * A notebook is what is kept of a recording: marks with their notes, and places where the user left off. The user's
 * state files and the exports all hold one, as JSON (docs/notes.md). Its texts are safe to display.
 */
#pragma once

#include "model/notes/bookmark.h"

enum { NO_LETTER = '*' };

/* A mark has no identity but its value. So one that another browser has changed is no longer the one that we knew. */
struct kept_mark {
	struct bookmark at;
	char letter;
	const char *note; /* NULL if it has none */
};

struct kept_filter {
	const char *text;
	bool is_inverted, is_off;
};

struct kept_place {
	const char *file; /* the fingerprint of the row's source */
	struct bookmark at;
	const struct kept_filter *filters;
	size_t filter_count;
};

struct kept_marks {
	VEC(struct kept_mark) list;
};

/* All zeros is an empty one. What is parsed is in @arena, and what is added is borrowed. */
struct notebook {
	struct kept_marks marks;       /* the latest is last */
	struct kept_marks dismissed;   /* marks that the recording carries, and that the user has changed or deleted */
	VEC(struct kept_place) places; /* the latest is first */
	struct arena arena;
};

void notebook_free(struct notebook *notebook);

/* Takes all of @json or nothing. It fails on damage, and on a later version. */
bool notebook_parse(struct notebook *notebook, struct slice json, struct error *err);
void notebook_print(const struct notebook *notebook, struct text *out);

bool letter_names_mark(char letter);
bool kept_mark_equal(const struct kept_mark *a, const struct kept_mark *b);
bool kept_marks_have(const struct kept_marks *marks, const struct kept_mark *mark);
void kept_marks_remove(struct kept_marks *marks, const struct kept_mark *mark);

/* Puts @mark last, in place of any that is equal. */
void kept_marks_add(struct kept_marks *marks, const struct kept_mark *mark);
