/* Searching the event list for a regular expression over each line as it is shown, or for a filter. */
#pragma once

#include "tui/filtering.h"

struct query {
	struct filter *filter; /* NULL if there is none */
	bool is_expression;
};

struct search {
	char *text; /* the latest; it outlasts Esc, for the next n */
	struct query query;
	struct query typed;	     /* highlighted while the prompt is open */
	struct error as_expression;  /* why what is typed is not a filter */
	struct selection *selection; /* made when first needed */
	enum counting counting;
};

void search_free(struct search *search);

void search_open_prompt(struct browser *browser);
void search_next(struct browser *browser, int direction);

/* Stop highlighting. False if nothing was. */
bool search_clear(struct browser *browser);

/* When the lines have begun or ceased to show times as recorded. */
void search_renew(struct browser *browser);

/* Before the selection that is shown changes. */
void search_let_go(struct search *search);

enum pace search_work(struct browser *browser);

static inline const struct query *search_highlighted(const struct search *search)
{
	return search->typed.filter ? &search->typed : &search->query;
}
