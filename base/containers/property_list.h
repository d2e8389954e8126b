/*
 * A property list is an outline of labelled values, which the panes and the subcommands both show. All its text is safe
 * to display.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "base/text/text.h"

enum tone { TONE_PLAIN, TONE_HEADING, TONE_QUIET, TONE_TROUBLE };

/* A link says what a row leads to. Whoever makes the list defines what the row's @number means. */
enum link_kind { LINK_NONE, LINK_TEXT, LINK_CPU, LINK_BUFFER, LINK_FIELD, LINK_EVENT, LINK_FINDING };

struct property {
	unsigned depth;
	enum tone tone;
	const char *label; /* empty in a row that is only text */
	const char *value;
	enum link_kind link;
	uint32_t number;
	bool is_prose; /* a view wraps it, though it has no label */
};

struct property_list {
	VEC(struct property) rows;
	struct arena arena;
};

/* The returned row is valid until the next one is added. */
struct property *property_list_add(struct property_list *properties, unsigned depth, const char *label,
				   const char *format, ...) PRINTF_LIKE(4);

/* Adds a row for each line of @text that is not blank. */
void property_list_add_lines(struct property_list *properties, unsigned depth, struct slice text);

/* Appends the rows of @more, indented by @depth. Their text is not copied, so @more must outlive them. */
void property_list_append(struct property_list *properties, const struct property_list *more, unsigned depth);

static inline struct property *property_list_toned(struct property *row, enum tone tone)
{
	row->tone = tone;
	return row;
}

static inline void property_list_link(struct property *row, enum link_kind link, size_t number)
{
	row->link = link;
	row->number = (uint32_t)number;
}

/* Returns the width that lines up the value of row @index with those of its neighbours at the same depth. */
int property_list_label_width(const struct property_list *properties, size_t index);

void property_list_print(const struct property_list *properties, struct text *out);
void property_list_free(struct property_list *properties);
