/* Filters written for the user, in the same language that they type. */
#pragma once

#include "model/census.h"
#include "model/scribe.h"

/* Events that have any of the @values, which are as in a census. */
void phrase_facet(const struct recording *recording, enum facet facet, const int32_t *values, size_t count,
		  struct text *out);

/* Events whose field has the value that it has in @row. */
void phrase_field(struct scribe *scribe, const struct row *row, const struct field *field, struct text *out);

/* To put before a term: "FILE == ... && ", or nothing if there is only one. */
void phrase_source(const struct source *source, struct text *out);
