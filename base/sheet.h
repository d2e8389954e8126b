/* An outline of labelled facts, as the panes and the subcommands both show them. All its text is safe to display. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vec.h"

enum tone { TONE_PLAIN, TONE_HEADING, TONE_QUIET, TONE_TROUBLE };

/* What lies behind a row. The sheet's maker says what @number is. */
enum link_kind { LINK_NONE, LINK_TEXT, LINK_CPU, LINK_BUFFER, LINK_FIELD, LINK_EVENT };

struct sheet_row {
	unsigned depth;
	enum tone tone;
	const char *label; /* empty in a row that is one piece of text */
	const char *value;
	enum link_kind link;
	uint32_t number;
};

struct sheet {
	VEC(struct sheet_row) rows;
	struct arena arena;
};

/* The row is valid until the next is added. */
struct sheet_row *sheet_add(struct sheet *sheet, unsigned depth, const char *label, const char *format, ...)
	PRINTF_LIKE(4);

/* A row for each line of @text that is not blank. */
void sheet_add_lines(struct sheet *sheet, unsigned depth, struct span text);

/* The rows of @more, which must outlive them, further in by @depth. */
void sheet_append(struct sheet *sheet, const struct sheet *more, unsigned depth);

static inline struct sheet_row *sheet_toned(struct sheet_row *row, enum tone tone)
{
	row->tone = tone;
	return row;
}

static inline void sheet_link(struct sheet_row *row, enum link_kind link, size_t number)
{
	row->link = link;
	row->number = (uint32_t)number;
}

/* The width that lines up the value of row @index with those of its neighbours at the same depth. */
int sheet_label_width(const struct sheet *sheet, size_t index);

void sheet_print(const struct sheet *sheet, struct text *out);
void sheet_free(struct sheet *sheet);
