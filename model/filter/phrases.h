/* Filters written for the user, in the same language that they type. */
#pragma once

#include "model/formatter.h"
#include "model/stats/event_counts.h"

/* Events that have any of the @values, which are as in a census. */
void phrase_dimension(const struct recording *recording, enum dimension dimension, const int32_t *values, size_t count,
		      struct text *out);

/* Events whose field has the value that it has in @row. */
void phrase_field(struct formatter *formatter, const struct row *row, const struct field *field, struct text *out);

/* To put before a term: "FILE == ... && ", or nothing if there is only one. */
void phrase_source(const struct source *source, struct text *out);
