/* The words that could finish a filter: events, fields, task names and symbolic values from this recording. */
#pragma once

#include "model/stats/event_counts.h"

struct completion {
	size_t start;		 /* each word replaces what was typed from this byte on */
	VEC(const char *) words; /* sorted, with no repeats; safe to display */
	struct arena arena;
};

/* @typed ends at the cursor. With a finished @event_counts, events that were never recorded are left out. */
void filter_complete(struct trace *trace, const struct event_counts *event_counts, struct slice typed,
		     struct completion *out);

/* Adds @word if it begins with what was typed from the start on, in either case. */
void completion_offer(struct completion *completion, struct slice typed, struct slice word);
/* Adds the elements of @field, if it has any. They would crowd the list, so they wait until its name is typed. */
void completion_offer_elements(struct completion *completion, struct slice typed, const struct event_type *type,
			       const struct field *field);
void completion_offer_message_fields(struct completion *completion, struct slice typed, struct trace *trace);
void completion_sort(struct completion *completion);

/* Leaves the completion empty and ready for use. */
void completion_free(struct completion *completion);
