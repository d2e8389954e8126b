/* Searching the event list for a regular expression over each line as it is shown, or for a filter. */
#pragma once

#include "tui/events/navigation.h"
#include "tui/events/strip.h"
#include "tui/widgets/prompt.h"

struct query {
	struct filter *filter; /* NULL if there is none */
	bool is_expression;
};

struct search {
	struct document *document;
	struct navigation *navigation;
	struct strip *strip; /* it counts the matches, so it must stop before they go */
	bool skips_times;    /* the list does not show times as recorded */

	char *text; /* the latest; it outlasts Esc, for the next n */
	struct query query;
	struct query typed;	     /* highlighted while the prompt is open */
	struct error as_expression;  /* why what is typed is not a filter */
	struct selection *selection; /* made when first needed */
	enum counting counting;
};

void search_free(struct search *search);

void search_open_prompt(struct search *search, struct prompt *prompt);
void search_next(struct search *search, int direction);

/* Stops highlighting. Returns false if nothing was highlighted. */
bool search_clear(struct search *search);

void search_skip_times(struct search *search, bool skips_times);

/* Frees the matches. Call it before the selection that is shown changes. */
void search_drop_selection(struct search *search);

/* Parses the search again, after a declaration. The matches must have been dropped. */
void search_take_types(struct search *search);

enum pace search_work(struct search *search);

static inline const struct query *search_highlighted(const struct search *search)
{
	return search->typed.filter ? &search->typed : &search->query;
}
