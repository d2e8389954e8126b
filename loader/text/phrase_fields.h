/* This makes the fields that an event's template has shown to be in its phrases. */
#pragma once

#include "loader/text/shapes.h"

enum { MOST_PHRASE_FIELDS = 64 };

/* This is a type's fields and fixed words, chosen but not yet made. It borrows from the template. */
struct phrase_fields {
	const struct template *template;
	const struct template_word *words[MOST_PHRASE_FIELDS]; /* in the order of the line */
	unsigned count;
	uint64_t signature; /* it changes if the fields would be found or typed otherwise */
};

void phrase_fields_choose(const struct template *template, struct phrase_fields *chosen);

/* Appends them to @fields, which are those of @type, unless it has their names already. */
void phrase_fields_add(const struct phrase_fields *chosen, const struct known_event *known, struct catalog *catalog,
		       struct event_type *type, struct field *fields);
